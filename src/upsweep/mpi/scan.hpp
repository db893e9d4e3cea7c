#pragma once

// Reduces, exchanges aggregates, and then scans from the rank's prefix. That moves 3n items, where
// scanning and then adding moves 4n, and nothing is written until every rank's arguments are good.

#include <upsweep/algorithm/faults.hpp>
#include <upsweep/mpi/collective.hpp>
#include <upsweep/mpi/pending.hpp>

namespace Upsweep::Impl {

template <class Exec, class Job, class... Options>
auto finish_scan(Ranks<Exec> const& ranks, Call const& call, RankFold<ValueOf<Job>>& exchange,
                 Job job, Options const&... options) {
  using T = ValueOf<Job>;
  Context<Exec>& context = context_of(ranks);
  exchange.wait(call);
  if (Access::communicator(ranks).size() == 1) {
    return with_fold<Job>(
        context, [&](auto total) { run_job<Options...>(context, job, total); }, options...);
  }

  Maybe<T> everything = job.seed;
  append(job.op, everything, exchange.of(Butterfly::all));
  if constexpr (Job::writes) {
    append(job.op, job.seed,
           exchange.of(has<Backward, Options...> ? Butterfly::after : Butterfly::before));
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
    if (job.n == 0 || comm.size() == 1) return {};
    return {await_fold<Options...>(context_of(ranks), job.n, job.in, job.op), true};
  };
  terms = terms.with_types<T>();
  if constexpr (has<Nonblocking, Options...>) {
    // Other calls may come between its steps, so it has a tag of its own. Every MPI has these.
    int const tag = 1 + int(comm.next_serial() % 32767);
    auto const exchange = std::make_shared<RankFold<T>>(comm, terms, op, aggregate, tag);
    Pending pending;
    Access::state(pending) = {
        exchange.get(), [=, kept_alive = std::tuple<Arguments...>(arguments)] {
          (void)kept_alive;
          finish_scan(ranks, Call("Pending::wait", options...), *exchange, job, options...);
        }};
    return pending;
  } else {
    RankFold<T> exchange(comm, terms, op, aggregate);
    return finish_scan(ranks, call, exchange, job, options...);
  }
}

}  // namespace Upsweep::Impl
