// SPDX-License-Identifier: BSD-3-Clause
Ints id, new_id, list, bin;
Ints::host_mirror_type host_id;
Doubles energy;
Kokkos::View<double* [3]> x, sorted_x;
Kokkos::View<int**> table;
Upsweep::OneToMany<int> candidates;
int const highest_id = n, num_bins = n;
double const edge = n;
auto const in_range = KOKKOS_LAMBDA(std::int64_t i, int j) { return x(i, 0) - x(j, 0) < edge; };
