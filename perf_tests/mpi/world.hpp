// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Upsweep_MPI.hpp>
#include <support/data.hpp>

namespace Bench {

/// This rank's view of a race of all ranks, each of whose turns lasts until the slowest is done.
struct World {
  explicit World(Race& race) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    race.largest = [](double x) {
      MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
      return x;
    };
  }

  int sum_of_lower_ranks(int own) const {
    int sum = 0;
    MPI_Exscan(&own, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return rank == 0 ? 0 : sum;
  }

  int rank = 0;
  int size = 0;
  Upsweep::Ranks<Exec> ranks{Exec(), MPI_COMM_WORLD};
  Upsweep::Workspace<Exec> local{Exec()};
};

/// `suffix` ends each name.
void add_scans(std::string const& suffix);
void add_halos(std::string const& suffix, int ranks);
void add_plans(std::string const& suffix);
void add_runs(std::string const& suffix);
void add_sorts(std::string const& suffix);

}  // namespace Bench
