// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Calls a function for each result of each item, where items have different counts of results. Each
// thread takes an even share of the work, found by a search in the scanned sums of groups of
// counts. So an item with many results is spread over many threads.

#include <upsweep/backend/jobs/expand.hpp>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

template <class Backend, class Exec, class Counts>
void sum_groups(Backend, Exec const& exec, GroupSums<Counts> const& job) {
  for_each_index("Upsweep::portable::sum counts", exec, ceil_div(job.n, expand_group), job);
}

template <class Job>
struct ExpandThread {
  Job job;
  int64_t workers;

  KOKKOS_FUNCTION void operator()(int64_t worker) const {
    Share const share = job.share(worker, workers);
    int64_t const first = share.group * expand_group;
    job.emit_serially(share, first, Kokkos::min(share.last * expand_group, job.n) - first,
                      job.starts[share.group]);
  }
};

template <class Backend, class Exec, class Job>
void expand_kernel(Backend, Context<Exec>& context, Job const& job) {
  if (context.is_dry()) return;
  int64_t const workers = Kokkos::max<int64_t>(job.groups(), context.exec().concurrency());
  for_each_index("Upsweep::portable::expand", context.exec(), workers,
                 ExpandThread<Job>{job, workers});
}

}  // namespace Upsweep::Impl
