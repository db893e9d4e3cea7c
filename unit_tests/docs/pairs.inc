// SPDX-License-Identifier: BSD-3-Clause
double const side = n;
Ints id, type;
Kokkos::View<double* [3]> x;
Kokkos::View<double**> reach_squared;
