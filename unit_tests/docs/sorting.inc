Ints order;
Doubles charge;
Kokkos::View<double* [3]> velocity;
