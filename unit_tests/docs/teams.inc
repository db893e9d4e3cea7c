int const rows = n;
Kokkos::View<int**> counts, offsets;
