#pragma once

#include <upsweep/algorithm/collective.hpp>
#include <upsweep/backend/scan.hpp>
#include <upsweep/core/accumulator.hpp>

namespace Upsweep::Impl {

/// Runs a job of any length. Without items, the total is the value of the seed.
template <class... Options, class Exec, class Job>
void run_job(Context<Exec>& context, Job const& job) {
  if (job.n == 0) return deliver(context.exec(), job.total, job.seed.value);
  scan_kernel(pick_backend<Exec, sizeof(typename Job::value_type), Options...>(), context, job);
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

/// Runs a job, and gives its fold to `total` as well.
template <class... Options, class Exec, class Job, class Total>
void run_job(Context<Exec>& context, Job const& job, Total const& total) {
  auto both = scan_job(job.n, job.in, job.out, job.op, job.seed, job.inclusive,
                       Both<decltype(job.total), Total>{job.total, total});
  both.is_continued = job.is_continued;
  both.ceiling = job.ceiling;
  run_job<Options...>(context, both);
}

/// Runs `work(store)`, which stores the fold of a job. A job that writes nothing returns that,
/// unless there is a `total`.
template <class Job, class Exec, class Work, class... Options>
auto with_fold(Context<Exec>& context, Work const& work, Options const&... options) {
  if constexpr (Job::writes) {
    with_total<ValueOf<Job>>(context, work, options...);
  } else {
    return with_result<ValueOf<Job>>(context, work, options...);
  }
}

/// Runs a scan or a reduction of the `arguments` that `check()` throws about if they are bad.
/// `job.total` gets the fold up to this device's last item.
template <OneDevice Where, class Arguments, class Check, class Job, class... Options>
auto scan_across(Where const& where, Call const&, Terms, Arguments const& /*arguments*/,
                 Check const& check, Job const& job, Options const&... options) {
  static_assert(!has<Nonblocking, Options...>,
                "Upsweep: nonblocking is for Ranks: on one device, a scan is queued anyway");
  check();
  auto&& context = context_of(where);
  return with_fold<Job>(
      context, [&](auto total) { run_job<Options...>(context, job, total); }, options...);
}

}  // namespace Upsweep::Impl
