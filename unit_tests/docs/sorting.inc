// SPDX-License-Identifier: BSD-3-Clause
Ints order;
Doubles charge;
Kokkos::View<double* [3]> velocity;
Ints begins, ends;
Kokkos::View<int**> table;
