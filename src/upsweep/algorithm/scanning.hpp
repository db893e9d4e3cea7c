// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the calls that are made of a scan or a reduction share.

#include <upsweep/algorithm/distributed.hpp>
#include <upsweep/algorithm/taken.hpp>
#include <upsweep/backend/scan.hpp>
#include <upsweep/backend/segmented.hpp>
#include <upsweep/core/accumulator.hpp>

namespace Upsweep::Impl {

/// Runs a job of any length. Without items, the total is the value of the seed.
template <class... Options, class Exec, class Job>
void run_job(Context<Exec>& context, Job const& job) {
  if (job.n == 0) return deliver(context.exec(), job.total, job.seed.value);
  scan_kernel(pick_for_scan<Exec, Job, Options...>(), context, job);
}

/// The two offsets of the items that a call has taken. A `Reversed` input has them at its end.
template <bool AtEnd>
struct TakenOffsets {
  using value_type = int64_t;
  Length length;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t k) const {
    return (AtEnd ? length.most - length() : 0) + k * length();
  }
};

template <class Total>
struct TotalOfSegment {
  using value_type = void;
  Total total;

  template <class T>
  KOKKOS_FUNCTION void operator()(int64_t, T const& fold) const {
    total(fold);
  }
};

/// The same as `run_job`. If the call's count is on the device, the job's items are one segment.
template <class Exec, class Job, class... Options>
void run_taken_job(Context<Exec>& context, Job const& job,
                   [[maybe_unused]] Options const&... options) {
  if constexpr (has<CountOnDevice, Options...>) {
    if (job.n == 0) return deliver(context.exec(), job.total, job.seed.value);
    segmented_kernel(
        pick_backend<Exec, sizeof(ValueOf<Job>), Options...>(), context,
        segmented_job(job.n, job.in, job.out, TotalOfSegment<decltype(job.total)>{job.total},
                      job.op, job.seed, job.inclusive),
        Bounds<TakenOffsets<has<Backward, Options...>>>{1, {length_with(job.n, options...)}});
  } else {
    run_job<Options...>(context, job);
  }
}

template <class A, class B>
struct Both {
  A a;
  B b;

  template <class T>
  KOKKOS_FUNCTION void operator()(T const& value) const {
    a(value);
    b(value);
  }
};

/// The same job, which gives its fold to `total` as well as to its own.
template <class Job, class Total>
auto also_totalled(Job const& job, Total const& total) {
  auto both = scan_job(job.n, job.in, job.out, job.op, job.seed, job.inclusive,
                       Both<decltype(job.total), Total>{job.total, total});
  both.is_continued = job.is_continued;
  both.ceiling = job.ceiling;
  return both;
}

/// Where the fold of a job goes. A job that writes nothing returns it, unless there is a `total`.
template <class Job, class Exec, class... Options>
using FoldTarget = TotalTarget<ValueOf<Job>, !Job::writes, Exec, Options...>;

/// Runs `check()`, which throws if the `arguments` are bad, and then a scan or a reduction without
/// segments. `job.total` gets the fold up to this device's last item.
template <class Where, class Arguments, class Check, class Job, class... Options>
auto scan_array(Where const& where, [[maybe_unused]] Call const& call,
                [[maybe_unused]] CallSignature signature,
                [[maybe_unused]] Arguments const& arguments, Check const& check, Job const& job,
                Options const&... options) {
  static_assert(!has<UseNative, Options...> || NativeFold<decltype(Job::op), ValueOf<Job>>,
                "Upsweep: native takes only integers of up to 64 bits, under a built-in operator "
                "other than First and Last");
  if constexpr (is_ranks<Where>) {
    return Distributed::scan(where, call, signature, arguments, check, job, options...);
  } else {
    static_assert(!has<Nonblocking, Options...>,
                  "Upsweep: nonblocking is for Ranks: on one device, a scan is queued anyway");
    check();
    auto&& context = context_of(where);
    FoldTarget<Job, ExecOf<Where>, Options...> fold(context, options...);
    if constexpr (has<CountOnDevice, Options...>) {
      run_taken_job(context, also_totalled(job, fold.store()), options...);
    } else {
      run_job<Options...>(context, also_totalled(job, fold.store()));
    }
    return fold.finish();
  }
}

}  // namespace Upsweep::Impl
