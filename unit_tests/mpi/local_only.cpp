// SPDX-License-Identifier: BSD-3-Clause
// Must not compile. The other misuses cannot hold this one: a compiler gives its message only once.

#include <Upsweep_MPI.hpp>
#include <Upsweep_SparseMap.hpp>

void misuse(Upsweep::Ranks<> const& ranks, Upsweep::SparseMap<int, int>& map) {
  map.reserve(ranks, 1);
}
