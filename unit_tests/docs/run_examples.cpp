// SPDX-License-Identifier: BSD-3-Clause
#include <examples.hpp>

int main(int argc, char** argv) {
#if WITH_MPI
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &Examples::rank);
#endif
  Kokkos::initialize(argc, argv);
  Examples::run_all({});
  Kokkos::finalize();
#if WITH_MPI
  MPI_Finalize();
#endif
  std::printf("%d of %d values are wrong\n", Examples::failures, Examples::checks);
  return Examples::failures == 0 && Examples::checks > 0 ? 0 : 1;
}
