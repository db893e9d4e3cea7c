// SPDX-License-Identifier: BSD-3-Clause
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

/// Scans this rank's items, and gives their fold to nobody but the job's own total.
template <class... Options, class Exec, class Job>
void scan_own_part(Context<Exec>& context, Job const& job) {
  // A lone rank's target has this type too, so that the kernel is compiled once.
  using NoTarget =
      Store<std::conditional_t<has<TotalKind, Options...>, TotalOf<Options...>, ValueOf<Job>>>;
  run_job<Options...>(context, also_totalled(job, NoTarget{}));
}

template <class Exec, class Job, class... Options>
auto finish_scan(Ranks<Exec> const& ranks, Call const& call, RankFold<ValueOf<Job>>& exchange,
                 Job job, Options const&... options) {
  using T = ValueOf<Job>;
  Context<Exec>& context = context_of(ranks);
  exchange.wait(call);
  if (Access::communicator(ranks).size() == 1 && !ChecksCounts<Job>) {
    FoldTarget<Job, Exec, Options...> fold(context, options...);
    run_job<Options...>(context, also_totalled(job, fold.store()));
    return fold.finish();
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
    scan_own_part<Options...>(context, job);
  }
  if constexpr (has<TotalKind, Options...>) {
    serve_total(context, Impl::get<TotalKind>(options...), everything.value);
  } else if constexpr (!Job::writes) {
    return static_cast<ResultOf<T>>(everything.value);
  }
}

/// Copies of the Views that a tuple refers to, which keep their memory alive.
template <class... Arguments>
std::tuple<Arguments...> copies_of(std::tuple<Arguments const&...> const& arguments) {
  return arguments;
}

template <class Exec, class Arguments, class Check, class Job, class... Options>
auto Distributed::scan(Ranks<Exec> const& ranks, Call const& call, CallSignature signature,
                       [[maybe_unused]] Arguments const& arguments, Check const& check,
                       Job const& job, Options const&... options) {
  using T = ValueOf<Job>;
  Communicator& comm = Access::communicator(ranks);
  auto const op = in_input_order<Options...>(job.op);
  auto const aggregate = [&]() -> Maybe<T> {
    check();
    // A lone rank needs no first pass.
    if (job.n == 0 || (comm.size() == 1 && !ChecksCounts<Job>)) return {};
    Context<Exec>& context = context_of(ranks);
    if constexpr (Job::writes)
      context.reserve_for([&] { scan_own_part<Options...>(context, job); });
    T const fold = await_fold<Options...>(context, job.n, job.in, job.op, Job::writes);
    if constexpr (ChecksCounts<Job>) job.total.check.require(context, fold);
    return {fold, true};
  };
  signature = signature.with_types<T>();
  if constexpr (has<Nonblocking, Options...>) {
    auto const exchange =
        std::make_shared<RankFold<T>>(comm, signature, op, aggregate, direction_of<Options...>);
    exchange->leave_pending();
    Pending pending;
    Access::state(pending) = {[=, fold = exchange.get(), kept_alive = copies_of(arguments)] {
                                (void)kept_alive;
                                finish_scan(ranks, Call("Pending::wait", options...), *fold, job,
                                            options...);
                              },
                              exchange};
    return pending;
  } else {
    RankFold<T> exchange(comm, signature, op, aggregate, direction_of<Options...>);
    return finish_scan(ranks, call, exchange, job, options...);
  }
}

}  // namespace Upsweep::Impl
