#pragma once

// What the calls that are made of a scan or a reduction share.

#include <upsweep/algorithm/distributed.hpp>
#include <upsweep/backend/scan.hpp>
#include <upsweep/core/accumulator.hpp>

namespace Upsweep::Impl {

/// Runs a job of any length. Without items, the total is the value of the seed.
template <class... Options, class Exec, class Job>
void run_job(Context<Exec>& context, Job const& job) {
  if (job.n == 0) return deliver(context.exec(), job.total, job.seed.value);
  scan_kernel(pick_for_scan<Exec, Job, Options...>(), context, job);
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
    run_job<Options...>(context, also_totalled(job, fold.store()));
    return fold.finish();
  }
}

}  // namespace Upsweep::Impl
