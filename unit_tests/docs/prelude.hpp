// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What every page's snippets may use without declaring it.

#include <Upsweep.hpp>
#if WITH_MPI
#include <Upsweep_MPI.hpp>
#define MPI_NAMES , Upsweep::Ranks<> ranks, MPI_Comm comm
#else
#define MPI_NAMES
#endif

using Exec = Kokkos::DefaultExecutionSpace;
using Team = Kokkos::TeamPolicy<>::member_type;
using Ints = Kokkos::View<int*>;
using Doubles = Kokkos::View<double*>;

// A kernel's template arguments may not be local types.
struct Block {
  double mass[8];
  int flags, hits;
};

// Parameters, since a kernel cannot capture a global.
#define COMMON_NAMES                                                                         \
  Exec exec, Upsweep::Workspace<> ws, Team const &team, int n, Ints in, Ints out, Ints keys, \
      Ints counts, Ints offsets, Doubles values, Doubles x MPI_NAMES
