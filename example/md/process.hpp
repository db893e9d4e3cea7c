#pragma once

#include <Upsweep_MPI.hpp>

#include "vector.hpp"

namespace Md {

/// This rank, and the two places where it runs Upsweep's calls.
struct Process {
  explicit Process(MPI_Comm communicator) : comm(communicator), ranks(Exec(), comm) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
  }

  MPI_Comm comm;
  int rank = 0;
  int size = 0;
  Upsweep::Ranks<Exec> ranks;      // across all ranks
  Upsweep::Workspace<Exec> local;  // on this one alone
};

}  // namespace Md
