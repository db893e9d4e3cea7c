// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Segments and runs over `Ranks`. The local kernel takes all that begin and end on the rank; the
// one that crosses an edge is a plain scan or fold, with a carry from the other ranks.

#include <upsweep/algorithm/segments.hpp>
#include <upsweep/mpi/ends.hpp>

namespace Upsweep::Impl {

/// The fold, on earlier ranks, of the run that this rank's first items continue.
template <class T, class Op>
RankFolds<T> fold_before(Communicator& comm, BoundaryRuns<T> const& boundary, Op const& op) {
  using Open = Segmented<T, int>;
  auto const [earlier, with_own] = fold_of_others<Open, true>(comm, SegmentedOp<Op>{op}, [&] {
    return Maybe<Open>{{boundary.tail.value, int(boundary.has_head)}, boundary.tail.present};
  });
  return {{earlier.value.value, boundary.lead.present}, {with_own.value.value, with_own.present}};
}

/// The fold, on later ranks, of this rank's last run.
template <class T, class Op>
RankFolds<T> fold_after(Communicator& comm, BoundaryRuns<T> const& boundary, Op const& op) {
  using Open = Segmented<Maybe<T>, bool>;
  auto const join = [op](Open a, Open const& b) {
    if (!a.heads) append(op, a.value, b.value);
    return Open{a.value, a.heads || b.heads};
  };
  auto const own = [&] {
    return Maybe<Open>{{boundary.lead, boundary.has_head}, boundary.tail.present};
  };
  auto const [later, with_own] = fold_of_others<Open, false>(comm, join, own);
  return {later.value.value, with_own.value.value};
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

/// Scans a short end on one thread, as `Probe` folded it.
template <class Job>
struct ScanShortEnd {
  Job job;

  KOKKOS_FUNCTION void operator()(int64_t) const {
    serial_scan(int64_t(0), job.n, job.in, job.out, job.op, job.seed, job.inclusive, job.ceiling);
  }
};

template <class... Options, class Exec, class Job, class Keys, class IsHead>
void Distributed::scan_by_runs(Ranks<Exec> const& ranks, Job const& job, Keys const& keys,
                               IsHead const& is_head) {
  using T = ValueOf<Job>;
  constexpr bool reverse = has<Backward, Options...>;
  constexpr bool is_real = RealSum<decltype(job.op), T>;
  Context<Exec>& context = context_of(ranks);
  Communicator& comm = Access::communicator(ranks);
  int64_t const n = job.n;

  // Both count items in the direction of the scan.
  auto const scan_end = [&](int64_t skipped, int64_t length, Maybe<T> const& seed,
                            Maybe<Ceiling<T, decltype(Job::op)>> const& ceiling) {
    if (length == 0) return;
    auto const part = [&](auto const& sequence) {
      return reversed_if<reverse>(shifted(sequence, reverse ? n - skipped - length : skipped),
                                  length);
    };
    auto end = scan_job(length, part(job.in), part(job.out), job.op, seed, job.inclusive,
                        Both<NoTotal, Store<T>>{});
    end.is_continued = ceiling.present;
    end.ceiling = ceiling.value;
    if constexpr (is_real) {
      if (length < short_end && !context.is_dry()) {
        return for_each_index("Upsweep::scan the end of a run", context.exec(), 1,
                              ScanShortEnd<decltype(end)>{end});
      }
    }
    run_job<Options...>(context, end);
  };
  auto const scan_runs = [&](int64_t skipped, int64_t length) {
    int64_t const begin = reverse ? n - skipped - length : skipped;
    run_between<Options...>(context, begin, begin + length, job, keys, is_head, Discard{},
                            Discard{});
  };

  // A floating-point sum commutes, and its ends must be folded by the kernel that scans them.
  auto const op = in_input_order<std::conditional_t<is_real, Absent, Options>...>(job.op);
  auto const boundary = find_boundary_runs<Options...>(ranks, n, job.in, op, keys, is_head, [&] {
    context.reserve_for([&] {
      scan_end(0, n, {}, {});
      scan_runs(0, n);
    });
  });
  RankFolds<T> const carry =
      reverse ? fold_after(comm, boundary, op) : fold_before(comm, boundary, op);

  // The run that comes in from another rank goes on from its carry. A floating-point sum that may
  // leave for the next rank is scanned apart too, so that it ends where that rank starts.
  int64_t const lead = boundary.lead.present ? boundary.first_head : 0;
  int64_t const tail = n - boundary.last_run;
  int64_t const incoming = !carry.others.present ? 0 : reverse ? tail : lead;
  int64_t const outgoing = !is_real || comm.size() == 1 ? 0 : reverse ? lead : tail;
  Maybe<T> start = job.seed;
  append(job.op, start, carry.others);
  if (incoming == n && outgoing > 0) {
    return scan_end(0, n, start,
                    {{combine(job.op, start, boundary.tail.value),
                      combine(job.op, job.seed, carry.with_own.value)},
                     true});
  }
  scan_end(0, incoming, start, {});
  scan_runs(incoming, n - incoming - outgoing);
  scan_end(n - outgoing, outgoing, job.seed, {{}, true});
}

/// The total of a reduction by runs. The kernel calls it with the number of runs that it has
/// written. It then appends the run that goes on to later ranks, whose `fold` the host has
/// completed.
template <class T, class Sums, class Keys, class Names>
struct LastRun {
  Maybe<T> fold;
  int64_t head;
  Sums sums;
  Keys keys;
  Names names;
  StoreCount<int64_t> total;

  KOKKOS_FUNCTION void operator()(int64_t count) const {
    if (fold.present) {
      sums(count, fold.value);
      names(count, keys(head));
    }
    total(count + int(fold.present));
  }
};

template <class Exec, class Job, class Keys, class Names, class... Options>
int64_t Distributed::reduce_by_runs(Ranks<Exec> const& ranks, Room const& room, Job const& job,
                                    Keys const& keys, Names const& names,
                                    Options const&... options) {
  using T = ValueOf<Job>;
  auto const op = in_input_order<Options...>(job.op);
  auto const is_head = is_head_of(options...);
  // The runs from `begin` up to `end` lie on this rank, and the `open` one starts at `end`.
  int64_t begin = 0;
  int64_t end = job.n;
  Maybe<T> open;
  auto const work = [&](Context<Exec>& context, StoreCount<int64_t> const& total) {
    noting_faults(context, job, [&](Job const& noting) {
      run_between<Options...>(
          context, begin, end, noting, keys, is_head, names,
          LastRun<T, decltype(job.sums), Keys, Names>{open, end, noting.sums, keys, names, total});
    });
  };

  auto const boundary = find_boundary_runs<Options...>(ranks, job.n, job.in, op, keys, is_head,
                                                       [&] { reserve_for_count(ranks, work); });
  Maybe<T> const rest = fold_after(Access::communicator(ranks), boundary, op).others;
  begin = boundary.first_head;
  if (rest.present && boundary.has_head) {
    open = {combine(job.op, job.seed, op(boundary.tail.value, rest.value)), true};
    end = boundary.last_run;
  }
  return count(ranks, room, work, options...);
}

}  // namespace Upsweep::Impl
