// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/world.hpp>

namespace Bench {

void add_cases() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  std::string const suffix = ", ranks: " + std::to_string(size);
  add_scans(suffix);
  add_halos(suffix, size);
  if (size == 1) return;
  add_plans(suffix);
  add_runs(suffix);
  add_sorts(suffix);
}

}  // namespace Bench
