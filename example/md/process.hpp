// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Upsweep_MPI.hpp>

#include "settings.hpp"
#include "vector.hpp"

namespace Md {

/// The two places where a rank runs Upsweep's calls.
struct Process {
  explicit Process(MPI_Comm comm) : ranks(Exec(), comm, Upsweep::gpu_aware_if_supported) {}

  bool is_first() const { return ranks.rank() == 0; }

  /// The first rank reads and writes all files. If it throws `BadInput`, so do the others.
  void on_first_rank(std::function<void()> const& work) const {
    std::string fault;
    try {
      if (is_first()) work();
    } catch (BadInput const& error) {
      fault = error.what();
    }
    int has_failed = int(!fault.empty());
    MPI_Bcast(&has_failed, 1, MPI_INT, 0, ranks.comm());
    if (has_failed != 0) throw BadInput(fault);
  }

  int64_t sum(int64_t count) const {
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_SUM, ranks.comm());
    return count;
  }

  Upsweep::Ranks<Exec> ranks;                          // across all ranks
  Upsweep::Workspace<Exec> local = ranks.workspace();  // on this one alone
};

}  // namespace Md
