#pragma once

// Segments and runs over `Ranks`. The local kernel takes all that begin and end on the rank; the
// one that crosses an edge is a plain scan or fold, with a carry from the other ranks.

#include <upsweep/algorithm/segments.hpp>
#include <upsweep/algorithm/selection.hpp>
#include <upsweep/mpi/ends.hpp>

namespace Upsweep::Impl {

/// The fold, on earlier ranks, of the run that this rank's lead continues.
template <class T, class Op>
Maybe<T> fold_before(Communicator const& comm, Cuts<T> const& cuts, Op const& op) {
  using Open = Segmented<T, int>;
  auto const earlier = fold_of_others<Open, true>(comm, SegmentedOp<Op>{op}, [&] {
    return Maybe<Open>{{cuts.tail.value, int(cuts.has_head)}, cuts.tail.present};
  });
  return {earlier.value.value, cuts.lead.present};
}

/// The fold, on later ranks, of this rank's last run.
template <class T, class Op>
Maybe<T> fold_after(Communicator const& comm, Cuts<T> const& cuts, Op const& op) {
  using Open = Segmented<Maybe<T>, bool>;
  auto const join = [op](Open a, Open const& b) {
    if (!a.heads) append(op, a.value, b.value);
    return Open{a.value, a.heads || b.heads};
  };
  auto const own = [&] { return Maybe<Open>{{cuts.lead, cuts.has_head}, cuts.tail.present}; };
  Maybe<Open> const later = fold_of_others<Open, false>(comm, join, own);
  return later.present ? later.value.value : Maybe<T>{};
}

/// Runs a job on the runs of its items from the head `begin` up to `end`.
template <class... Options, class Exec, class Job, class Keys, class IsHead, class Names,
          class Total>
void run_between(Context<Exec>& context, int64_t begin, int64_t end, Job const& job,
                 Keys const& keys, IsHead const& is_head, Names const& names, Total const& total) {
  run_by_runs<Options...>(
      context,
      segmented_job(end - begin, shifted(job.in, begin), shifted(job.out, begin), job.sums, job.op,
                    job.seed, job.inclusive),
      shifted(keys, begin), shifted_test(is_head, begin), names, total);
}

template <class... Options, class Exec, class Job, class Keys, class IsHead>
void scan_by_runs(Ranks<Exec> const& ranks, Job const& job, Keys const& keys,
                  IsHead const& is_head) {
  constexpr bool reverse = has<Backward, Options...>;
  Context<Exec>& context = context_of(ranks);
  Communicator const& comm = Access::communicator(ranks);
  auto const op = in_input_order<Options...>(job.op);
  auto const cuts = find_cuts<Options...>(ranks, job.n, job.in, op, keys, is_head);
  auto const carry = [&] {
    if constexpr (reverse) {
      return fold_after(comm, cuts, op);
    } else {
      return fold_before(comm, cuts, op);
    }
  }();

  int64_t const open = !carry.present ? 0 : reverse ? job.n - cuts.last_run : cuts.first_head;
  if (open > 0) {
    auto const in_open = [&](auto const& sequence) {
      return reversed_if<reverse>(shifted(sequence, reverse ? cuts.last_run : 0), open);
    };
    auto seed = job.seed;
    append(job.op, seed, carry);
    run_job<Options...>(context, scan_job(open, in_open(job.in), in_open(job.out), job.op, seed,
                                          job.inclusive, Both<NoTotal, Store<ValueOf<Job>>>{}));
  }
  run_between<Options...>(context, reverse ? 0 : open, reverse ? job.n - open : job.n, job, keys,
                          is_head, Discard{}, Discard{});
}

/// Gets the count of the runs that end on this rank, and writes the one that does not after them.
template <class T, class Sums, class Keys, class Names>
struct LastRun {
  Maybe<T> fold;
  int64_t head;
  Sums sums;
  Keys keys;
  Names names;
  Store<int64_t> total;

  KOKKOS_FUNCTION void operator()(int64_t count) const {
    if (fold.present) {
      sums(count, fold.value);
      names(count, keys(head));
    }
    total(count + int(fold.present));
  }
};

template <class Exec, class Job, class Keys, class Names, class... Options>
int64_t reduce_by_runs(Ranks<Exec> const& ranks, Job const& job, Keys const& keys,
                       Names const& names, Options const&... options) {
  using T = ValueOf<Job>;
  auto const op = in_input_order<Options...>(job.op);
  auto const is_head = is_head_of(options...);
  auto const cuts = find_cuts<Options...>(ranks, job.n, job.in, op, keys, is_head);
  Maybe<T> const rest = fold_after(Access::communicator(ranks), cuts, op);
  Maybe<T> open;
  if (rest.present && cuts.has_head) {
    open = {combine(job.op, job.seed, op(cuts.tail.value, rest.value)), true};
  }
  auto const work = [&](Context<Exec>& context, Store<int64_t> total) {
    run_between<Options...>(context, cuts.first_head, open.present ? cuts.last_run : job.n, job,
                            keys, is_head, names,
                            LastRun<T, decltype(job.sums), Keys, Names>{
                                open, cuts.last_run, job.sums, keys, names, total});
  };
  return count_results(ranks, work, options...);
}

template <class Exec, class In, class Keep, class Kept, class... Options>
int64_t select_joined(Ranks<Exec> const& ranks, int64_t n, In const& in, Keep const& keep,
                      Kept const& kept, bool in_place, Options const&... options) {
  if constexpr (requires { Keep::looks_back; }) {
    int64_t const head = find_cuts<Options...>(ranks, n, Ones<int>{}, Sum{}, in, keep).first_head;
    return select_into(ranks, n - head, shifted(in, head), shifted_test(keep, head), kept, in_place,
                       options...);
  } else {
    return select_into(ranks, n, in, keep, kept, in_place, options...);
  }
}

}  // namespace Upsweep::Impl
