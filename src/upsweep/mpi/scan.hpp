#pragma once

#include <upsweep/algorithm/across.hpp>
#include <upsweep/mpi/prefix.hpp>
#include <upsweep/mpi/ranks.hpp>

namespace Upsweep::Impl {

/// Reduces, exchanges aggregates, and then scans from the rank's prefix. That moves 3n items, where
/// scanning and then adding moves 4n, and nothing is written until every rank's arguments are good.
template <class Exec>
struct Across<Ranks<Exec>> {
  template <class... Options, class Check, class Job, class Total>
  static void run(Ranks<Exec> const& ranks, Context<Exec>& context, Check const& check, Job job,
                  Total const& total) {
    static_assert(
        !has<Backward, Options...>,
        "Upsweep: backward does not work over Ranks: use a communicator in reverse order");
    using T = typename Job::value_type;
    Communicator const& comm = Access::communicator(ranks);
    if (comm.size() == 1) {
      return Across<Exec>::template run<Options...>(context.exec(), context, check, job, total);
    }

    auto const prefix = prefix_over_ranks<T>(comm, job.op, [&]() -> Maybe<T> {
      check();
      if (job.n == 0) return {};
      auto const reduce = [&](auto store) {
        run_job<Options...>(context, scan_job(job.n, job.in, Discard{}, job.op, Maybe<T>{}, true,
                                              Both<NoTotal, Store<T>>{{}, store}));
      };
      return {await_value<T>(context, reduce), true};
    });

    Maybe<T> everything = job.seed;
    append(job.op, everything, prefix.total);
    if constexpr (Job::writes) {
      append(job.op, job.seed, prefix.before);
      Across<Exec>::template run<Options...>(
          context.exec(), context, [] {}, job, Total{});
    }
    if (total.target) deliver(context.exec(), total, everything.value);
  }
};

}  // namespace Upsweep::Impl
