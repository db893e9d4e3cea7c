// SPDX-License-Identifier: BSD-3-Clause
double const side = n;
int const num_owned = n;
Ints order, type;
Kokkos::View<double* [3]> x, v;
Kokkos::View<double**> reach_squared;
