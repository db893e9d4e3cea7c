// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A fold of integers by key, with an atomic for each item.

#include <upsweep/backend/jobs/fold.hpp>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

template <class Job>
struct FoldItem {
  Job job;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    auto const row = int64_t(job.keys(i));
    if (!job.is_row(row)) return;
    fold_atomically(job.op, address_of(job.out, row), ValueOf<decltype(job.out)>(job.in(i)));
  }
};

template <class Backend, class Exec, class Job>
void fold_kernel(Backend, Context<Exec>& context, Job const& job) {
  static_assert(Job::is_atomic);
  for_each_index("Upsweep::portable::fold by key", context.exec(), job.n, FoldItem<Job>{job});
}

}  // namespace Upsweep::Impl
