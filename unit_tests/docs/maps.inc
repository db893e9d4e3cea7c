// SPDX-License-Identifier: BSD-3-Clause
Kokkos::View<Block*> blocks;
