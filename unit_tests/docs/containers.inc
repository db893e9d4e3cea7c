int const num_cells = n;
Doubles mass;
Kokkos::View<Block*> blocks;
