// SPDX-License-Identifier: BSD-3-Clause
Ints first_id, new_owner, id;
Doubles atoms, out;
Kokkos::View<double* [3]> x;
std::int64_t all = 0, first = 0;
auto const is_hot = KOKKOS_LAMBDA(double speed) { return speed > 1; };
int const other_work[] = {1, 2};
auto const process = [](int) {};
int const left = 0, right = 0;
