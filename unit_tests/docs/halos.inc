// SPDX-License-Identifier: BSD-3-Clause
Kokkos::View<double* [3]> x, v, f, ghost_x, ghost_f;
Ints id, ghost_id;
double const side = 10;
