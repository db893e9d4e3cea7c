// SPDX-License-Identifier: BSD-3-Clause
Kokkos::View<Kokkos::Array<double, 3>*> x, v, f, ghost_x, ghost_f;
Ints id, ghost_id;
double const side = 10;
int const num_inner = 0;
auto const compute_forces = [](int, int) {};
