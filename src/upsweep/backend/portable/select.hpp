// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Selection by an exclusive scan of flags, 1 for each kept item and 0 for any other, which gives
// each kept item its place in the output. The flags are computed when they are read, and never
// stored.

#include <upsweep/backend/jobs/select.hpp>
#include <upsweep/backend/portable/map.hpp>
#include <upsweep/backend/portable/scan.hpp>

namespace Upsweep::Impl {

/// The source and the sink of that scan.
template <class Job>
struct KeepFlags {
  using value_type = int64_t;
  Job job;

  KOKKOS_FUNCTION int64_t operator()(int64_t i) const { return job.keeps(i) ? 1 : 0; }

  KOKKOS_FUNCTION void operator()(int64_t i, int64_t rank) const {
    job.place(i, job.in(i), job.keeps(i), rank);
  }
};

template <class Backend, class Exec, class Job>
void select_kernel(Backend backend, Context<Exec>& context, Job const& job) {
  // Teams run in any order, so one could overwrite items that another has yet to read.
  StableSource const stable(backend, context, job.in, job.n, job.in_place);
  KeepFlags<Job> const flags{select_job(job.n, stable.source(), job.keep, job.kept, job.dropped,
                                        job.positions, job.total)};
  scan_kernel(backend, context,
              scan_job(job.n, flags, flags, Sum{}, Maybe<int64_t>{}, false, job.total));
}

}  // namespace Upsweep::Impl
