// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Only the first and the last run of a rank can reach other ranks. This finds and folds the two,
// at a cost that follows their lengths and not the rank's.

#include <upsweep/algorithm/faults.hpp>
#include <upsweep/mpi/neighbours.hpp>

namespace Upsweep::Impl {

/// The items of a rank's first run or of its last, as far as the rank's own keys tell.
template <class T, class Key>
struct End {
  Key key;  // of the outermost item
  T fold;
  int64_t length;
};

template <class T, class Key>
struct Ends {
  End<T, Key> front, back;
};

/// One thread looks at this many items of an end. A longer end is left to a parallel search.
inline constexpr int64_t short_end = 32;

/// Most runs are short, and one thread then finds both ends for a single wait of the host. With
/// `Reverse`, an end is folded from its last item.
template <bool Reverse, class In, class Op, class Keys, class IsHead>
struct Probe {
  using T = ValueOf<In>;
  using Key = ValueOf<Keys>;
  using value_type = Ends<T, Key>;
  In in;
  Op op;
  Keys keys;
  IsHead is_head;

  KOKKOS_FUNCTION bool head_at(int64_t i) const { return is_head(keys(i - 1), keys(i), i); }

  KOKKOS_FUNCTION End<T, Key> end(int64_t n, bool is_front) const {
    int64_t length = 1;
    while (length < n && length < short_end && !head_at(is_front ? length : n - length)) ++length;
    int64_t const first = is_front ? 0 : n - length;
    auto const item = [&](int64_t k) { return in(first + (Reverse ? length - 1 - k : k)); };
    return {keys(is_front ? 0 : n - 1), serial_fold(int64_t(0), length, item, op), length};
  }

  auto items(int64_t first, int64_t length) const {
    return reversed_if<Reverse>(shifted(in, first), length);
  }

  KOKKOS_FUNCTION value_type operator()(int64_t n) const { return {end(n, true), end(n, false)}; }
};

/// Item `k` is `shortest + k` if a run starts at that distance from the end, and otherwise `n`. So
/// the least item is the length of the end.
template <class AnyProbe>
struct EndLengths {
  using value_type = int64_t;
  AnyProbe probe;
  int64_t n;
  int64_t shortest;
  bool is_front;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t k) const {
    int64_t const length = shortest + k;
    return probe.head_at(is_front ? length : n - length) ? length : n;
  }
};

/// Both ends of `n > 0` items. Without a head after item 0, each is all of them.
template <class... Options, class Exec, class AnyProbe>
auto find_ends(Context<Exec>& context, int64_t n, AnyProbe const& probe) {
  auto ends = await_item(context, probe, n);
  auto const complete = [&](auto& end, bool is_front) {
    if (end.length < short_end) return;
    int64_t shortest = std::exchange(end.length, n);
    for (int64_t window = 1 << 14; end.length == n && shortest < n; window *= 8) {
      end.length =
          await_fold<Options...>(context, Kokkos::min(window, n - shortest),
                                 EndLengths<AnyProbe>{probe, n, shortest, is_front}, Min{});
      shortest += window;
    }
    end.fold = await_fold<Options...>(context, end.length,
                                      probe.items(is_front ? 0 : n - end.length, end.length),
                                      probe.op, true);
  };
  complete(ends.front, true);
  if (ends.front.length == n) {
    ends.back = {ends.back.key, ends.front.fold, n};
  } else {
    complete(ends.back, false);
  }
  return ends;
}

/// The two runs that a rank may share with its neighbours: the end of one that began on an earlier
/// rank, and the start of one that may go on to a later rank. A head is the first item of a run.
template <class T>
struct BoundaryRuns {
  int64_t first_head = 0;  // `n` if there is none
  int64_t last_run = 0;    // where it begins on this rank
  bool has_head = false;
  Maybe<T> lead;  // the fold of the items before `first_head`
  Maybe<T> tail;  // and of those from `last_run` on
};

/// Collective. Every rank first runs `prepare()`, and if that throws on one, all throw.
template <class... Options, class Exec, class In, class Op, class Keys, class IsHead, class Prepare>
BoundaryRuns<ValueOf<In>> find_boundary_runs(Ranks<Exec> const& ranks, int64_t n, In const& in,
                                             Op const& op, Keys const& keys, IsHead const& is_head,
                                             Prepare const& prepare) {
  // The fold of a floating-point sum has to be rounded as its scan is.
  constexpr bool reverse = has<Backward, Options...> && RealSum<Op, ValueOf<In>>;
  Context<Exec>& context = context_of(ranks);
  auto ends = blank<Ends<ValueOf<In>, ValueOf<Keys>>>();
  auto const last_key = [&] {
    ends = find_ends<Options...>(context, n,
                                 Probe<reverse, In, Op, Keys, IsHead>{in, op, keys, is_head});
    return ends.back.key;
  };
  auto const previous = of_nearest_rank<true>(Access::communicator(ranks), n, last_key, prepare);
  if (n == 0) return {};
  bool const starts = starts_run(context, is_head, previous, ends.front.key);
  int64_t const first_head = starts ? 0 : ends.front.length;
  return {first_head,
          n - ends.back.length,
          first_head < n,
          {ends.front.fold, !starts},
          {ends.back.fold, true}};
}

}  // namespace Upsweep::Impl
