// SPDX-License-Identifier: BSD-3-Clause
Ints new_owner;
Kokkos::View<double* [3]> x, new_x;
int const other_work[] = {1, 2};
auto const process = [](int) {};
int const left = 0, right = 0;
