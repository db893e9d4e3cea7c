// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A stable merge by merge path (Odeh, Green, Mwassi, Shmueli and Birk, "Merge path: parallel
// merging made simple", 2012). Each thread finds by binary search how many items of each input come
// before its chunk of the output, and merges that chunk serially.

#include <upsweep/backend/jobs/merge.hpp>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

/// How many results one thread merges; a power of two.
template <class Backend>
constexpr int64_t merge_grain(Backend) {
  return 16;
}

template <class Job>
struct MergeChunk {
  Job job;
  int64_t grain;

  KOKKOS_FUNCTION void operator()(int64_t chunk) const {
    job.merge(chunk * grain, Kokkos::min((chunk + 1) * grain, job.size()));
  }
};

template <class Backend, class Exec, class Job>
void merge_kernel(Backend backend, Context<Exec>& context, Job const& job) {
  if (context.is_dry()) return;
  int64_t const grain = merge_grain(backend);
  for_each_index("Upsweep::portable::merge", context.exec(), ceil_div(job.size(), grain),
                 MergeChunk<Job>{job, grain});
}

}  // namespace Upsweep::Impl
