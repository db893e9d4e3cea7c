// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A thread for each point.

#include <upsweep/backend/jobs/pairs.hpp>
#include <upsweep/backend/portable/for_each.hpp>

namespace Upsweep::Impl {

template <class Backend>
struct CandidateLayout : std::type_identity<CandidateRecords> {};

/// Runs a `PairJob` or a `PairCountJob`.
template <class Backend, class Exec, class Job>
void pairs_kernel(Backend, Exec const& exec, Job const& job) {
  for_each_index("Upsweep::portable pairs", exec, job.rows, job);
}

}  // namespace Upsweep::Impl
