#pragma once

#include <upsweep/backend/scan.hpp>
#include <upsweep/core/accumulator.hpp>
#include <upsweep/core/call.hpp>
#include <upsweep/core/total.hpp>
#include <upsweep/core/workspace.hpp>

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

/// Runs a scan or a reduction across a first argument. `mpi/` specialises this for `Ranks`.
template <class Where>
struct Across {
  /// `check` throws if the arguments are bad. `job.total` gets the fold up to this device's last
  /// item, and `total` the fold of everything.
  template <class... Options, class Check, class Job, class Total>
  static void run(Where const&, Context<ExecOf<Where>>& context, Check const& check, Job const& job,
                  Total const& total) {
    check();
    run_job<Options...>(context, scan_job(job.n, job.in, job.out, job.op, job.seed, job.inclusive,
                                          Both<decltype(job.total), Total>{job.total, total}));
  }
};

}  // namespace Upsweep::Impl
