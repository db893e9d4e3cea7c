// SPDX-License-Identifier: BSD-3-Clause
int const num_cells = n;
Doubles mass;
Kokkos::View<Block*> blocks;
