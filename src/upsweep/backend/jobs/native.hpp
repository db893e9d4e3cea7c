// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the option `native` hands to a library's own scan. Such a scan swaps operands and pads with
// the identity, which no one can see if the items are integers and the operator commutes.

#include <upsweep/backend/jobs/scan.hpp>

namespace Upsweep::Impl {

template <class Op, class T>
concept NativeFold = std::is_integral_v<T> && sizeof(T) <= 8 && Commutes<Op, T>;

/// A selection that the vendors' libraries are tuned for: it only keeps items, and they are small.
template <class Job>
concept NativeSelection = !Job::drops && !Job::locates && sizeof(ValueOf<Job>) <= 16;

/// Takes the result of a library's scan, which starts from the identity, and adds the job's seed
/// and total.
template <class Job>
struct NativeResults {
  using T = ValueOf<Job>;
  Job job;

  KOKKOS_FORCEINLINE_FUNCTION void inclusive(int64_t i, T through) const {
    T const result = combine(job.op, job.seed, through);
    job.out(i, result);
    if (i == job.n - 1) job.total(result);
  }

  KOKKOS_FORCEINLINE_FUNCTION void exclusive(int64_t i, T before) const {
    T const result = combine(job.op, job.seed, before);
    // The last item is read before a scan in place overwrites it.
    if (i == job.n - 1) job.total(job.op(result, job.in(i)));
    job.out(i, i == 0 ? job.seed.value : result);
  }

  KOKKOS_FORCEINLINE_FUNCTION void fold(T all) const { job.total(combine(job.op, job.seed, all)); }
};

}  // namespace Upsweep::Impl
