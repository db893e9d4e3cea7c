// SPDX-License-Identifier: BSD-3-Clause
#include <mpi.h>

#include <support/race.hpp>

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Kokkos::initialize(argc, argv);
  Bench::add_cases();
  int const status = Bench::run_cases(argc, argv, rank > 0);
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
