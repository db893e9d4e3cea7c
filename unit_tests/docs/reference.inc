// SPDX-License-Identifier: BSD-3-Clause
Ints leavers, fillers;
auto const has_left = KOKKOS_LAMBDA(int i) { return x(i) < 0; };
Ints begins, ends;
Kokkos::View<int**> table;
