#pragma once

// Reduces, exchanges aggregates, and then scans from the rank's prefix. That moves 3n items, where
// scanning and then adding moves 4n, and nothing is written until every rank's arguments are good.

#include <upsweep/algorithm/faults.hpp>
#include <upsweep/mpi/collective.hpp>
#include <upsweep/mpi/pending.hpp>

namespace Upsweep::Impl {

/// Whether the job is a scan of counts, whose sums its total can judge.
template <class Job>
concept ChecksCounts = std::is_same_v<decltype(Job::op), AddCounts>;

template <class Exec, class Job, class... Options>
auto finish_scan(Ranks<Exec> const& ranks, Call const& call, RankFold<ValueOf<Job>>& exchange,
                 Job job, Options const&... options) {
  using T = ValueOf<Job>;
  Context<Exec>& context = context_of(ranks);
  exchange.wait(call);
  if (Access::communicator(ranks).size() == 1 && !ChecksCounts<Job>) {
    return with_fold<Job>(
        context, [&](auto total) { run_job<Options...>(context, job, total); }, options...);
  }

  Maybe<T> everything = job.seed;
  append(job.op, everything, exchange.of(Butterfly::all));
  if constexpr (ChecksCounts<Job>) job.total.check.require_sum(everything.value);
  if constexpr (Job::writes) {
    Maybe<T> next_start = job.seed;
    append(job.op, job.seed, exchange.of(Butterfly::before));
    if (RealSum<decltype(job.op), T> && job.n > 0) {
      append(job.op, next_start, exchange.of(Butterfly::through));
      job.is_continued = true;
      job.ceiling = {combine(job.op, job.seed, exchange.of(Butterfly::own).value),
                     next_start.value};
    }
    // Of the type that the call above has, so that the kernel is compiled once.
    using NoTarget = Store<std::conditional_t<has<TotalKind, Options...>, TotalOf<Options...>, T>>;
    run_job<Options...>(context, job, NoTarget{});
  }
  if constexpr (has<TotalKind, Options...>) {
    give(context, Impl::get<TotalKind>(options...), everything.value);
  } else if constexpr (!Job::writes) {
    return static_cast<ResultOf<T>>(everything.value);
  }
}

template <class Exec, class... Arguments, class Check, class Job, class... Options>
auto scan_across(Ranks<Exec> const& ranks, Call const& call, Terms terms,
                 [[maybe_unused]] std::tuple<Arguments const&...> const& arguments,
                 Check const& check, Job const& job, Options const&... options) {
  using T = ValueOf<Job>;
  Communicator& comm = Access::communicator(ranks);
  auto const op = in_input_order<Options...>(job.op);
  auto const aggregate = [&]() -> Maybe<T> {
    check();
    // A lone rank needs no first pass.
    if (job.n == 0 || (comm.size() == 1 && !ChecksCounts<Job>)) return {};
    T const fold = await_fold<Options...>(context_of(ranks), job.n, job.in, job.op, Job::writes);
    if constexpr (ChecksCounts<Job>) job.total.check.require(context_of(ranks), fold);
    return {fold, true};
  };
  terms = terms.with_types<T>();
  if constexpr (has<Nonblocking, Options...>) {
    auto const exchange =
        std::make_shared<RankFold<T>>(comm, terms, op, aggregate, direction_of<Options...>);
    exchange->leave_pending();
    Pending pending;
    Access::state(pending) = {
        [=, fold = exchange.get(), kept_alive = std::tuple<Arguments...>(arguments)] {
          (void)kept_alive;
          finish_scan(ranks, Call("Pending::wait", options...), *fold, job, options...);
        },
        exchange};
    return pending;
  } else {
    RankFold<T> exchange(comm, terms, op, aggregate, direction_of<Options...>);
    return finish_scan(ranks, call, exchange, job, options...);
  }
}

}  // namespace Upsweep::Impl
