// SPDX-License-Identifier: BSD-3-Clause
int const rows = n;
Kokkos::View<int**> counts, offsets;
