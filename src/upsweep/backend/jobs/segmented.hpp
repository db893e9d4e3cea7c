// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scans and reductions of segments. Kernels divide the work by items, and scan `Segmented` folds
// across their tiles.

#include <upsweep/backend/jobs/scan.hpp>
#include <upsweep/core/segmented_fold.hpp>

namespace Upsweep::Impl {

/// Scans each segment into `out`, and gives its fold to `sums`; either may be `Discard`.
/// A kernel's grouping of operands may also depend on where the segments start.
template <class T, class In, class Out, class Sums, class Op>
struct SegmentedJob {
  using value_type = T;
  static constexpr bool writes = is_wanted<Out>;
  static constexpr bool reduces = is_wanted<Sums>;

  int64_t n;
  In in;
  Out out;
  Sums sums;
  Op op;
  /// The leftmost operand of each segment. Its value, even if absent, is the fold of no items.
  Maybe<T> seed;
  bool inclusive;

  /// The fold of a segment up to `item`, given the fold `before` it, which a head ignores.
  KOKKOS_FORCEINLINE_FUNCTION T advance(bool head, T const& before, T const& item) const {
    return head ? combine(op, seed, item) : op(before, item);
  }
};

template <class T, class In, class Out, class Sums, class Op>
SegmentedJob<T, In, Out, Sums, Op> segmented_job(int64_t n, In const& in, Out const& out,
                                                 Sums const& sums, Op const& op,
                                                 Maybe<T> const& seed, bool inclusive) {
  return {n, in, out, sums, op, seed, inclusive};
}

/// `count > 0` segments, from `count + 1` valid offsets. Items outside them are not touched.
template <class Offsets>
struct Bounds {
  int64_t count;
  Offsets offsets;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t s) const {
    return static_cast<int64_t>(offsets(s));
  }

  /// The last offset that is not past item `i`; -1 if there is none.
  KOKKOS_FUNCTION int64_t segment_at(int64_t i) const {
    return partition_point(0, count + 1, [&](int64_t s) { return (*this)(s) <= i; }) - 1;
  }
};

/// Where segments have gaps between them, those are the odd ones.
KOKKOS_FUNCTION constexpr bool is_gap(int64_t segment) { return (segment & 1) != 0; }

/// Segments of `n > 0` items, which start at 0 and where `is_head(keys(i - 1), keys(i), i)`.
/// A job that reduces them also gives each one's first key to `names`, and their count to `total`.
template <class Keys, class IsHead, class Names = Discard, class Total = Discard>
struct Runs {
  using Key = ValueOf<Keys>;
  static constexpr bool named = is_wanted<Names>;

  Keys keys;
  IsHead is_head;
  Names names;
  Total total;
};

template <class T>
concept AnyRuns = requires(T runs) {
  runs.is_head;
};

template <class Job>
using RunFold = Segmented<ValueOf<Job>, std::conditional_t<Job::reduces, int64_t, int>>;

template <class Job>
KOKKOS_FORCEINLINE_FUNCTION auto segmented_op(Job const& job) {
  return SegmentedOp<decltype(job.op)>{job.op};
}

}  // namespace Upsweep::Impl
