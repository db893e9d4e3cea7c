#include <mpi/world.hpp>

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int status = 0;
  {
    Kokkos::ScopeGuard const kokkos(argc, argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    std::string const suffix = ", ranks: " + std::to_string(size);
    Bench::add_scans(suffix);
    if (size > 1) {
      Bench::add_runs(suffix);
      Bench::add_sorts(suffix);
    }
    status = Bench::run_cases(argc, argv, rank > 0);
  }
  MPI_Finalize();
  return status;
}
