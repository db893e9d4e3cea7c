// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The work that algorithms hand to a backend. Kernels take these by value.

#include <upsweep/core/sequences.hpp>
#include <upsweep/core/steady_sum.hpp>

namespace Upsweep::Impl {

/// A forward scan of `n > 0` items; with a `Discard` sink, a reduction.
///
/// How a kernel groups its operands may depend on `T`, `Op` and `n`, and on nothing else: not on
/// timing, thread count or alignment, nor on the kind of source and sink.
/// A kernel has read `in(i)` for the last time when it writes `out(i, ...)`.
template <class T, class In, class Out, class Op, class Total>
struct ScanJob {
  using value_type = T;
  static constexpr bool writes = is_wanted<Out>;

  int64_t n;
  In in;
  Out out;
  Op op;
  /// The leftmost operand. An exclusive scan writes its value first even if it is absent.
  Maybe<T> seed;
  bool inclusive;
  /// Called once, with the fold of the seed and all items.
  Total total;
  /// Set if the scan of other items goes on from this one. A kernel then keeps a `RealSum` from
  /// passing the seed plus its own reduction of the items, and applies the `ceiling` to that.
  bool is_continued = false;
  Ceiling<T, Op> ceiling = {};
};

template <class T, class In, class Out, class Op, class Total>
ScanJob<T, In, Out, Op, Total> scan_job(int64_t n, In const& in, Out const& out, Op const& op,
                                        Maybe<T> const& seed, bool inclusive, Total const& total) {
  return {n, in, out, op, seed, inclusive, total};
}

/// Scans `count > 0` items, from `first` on, on one thread. Returns their fold after `carry`.
template <class T, class Index, class In, class Out, class Op>
KOKKOS_FORCEINLINE_FUNCTION T serial_scan(Index first, Index count, In const& in, Out const& out,
                                          Op const& op, Maybe<T> const& carry, bool inclusive) {
  T sum = combine(op, carry, in(first));
  out(first, inclusive ? sum : carry.value);
  for (Index i = first + 1; i < first + count; ++i) {
    T const next = op(sum, in(i));
    out(i, inclusive ? next : sum);
    sum = next;
  }
  return sum;
}

/// The same for one block of a longer scan, whose results stay under a `ceiling`.
template <class T, class Index, class In, class Out, class Op>
KOKKOS_FORCEINLINE_FUNCTION T serial_scan(Index first, Index count, In const& in, Out const& out,
                                          Op const& op, Maybe<T> const& carry, bool inclusive,
                                          [[maybe_unused]] Ceiling<T, Op> const& ceiling) {
  if constexpr (RealSum<Op, T>) {
    BlockFold<T, Op> fold(carry, ceiling);
    for (Index i = first; i < first + count; ++i) {
      T const before = fold.value();
      fold.add(op, in(i));
      out(i, inclusive ? fold.value() : before);
    }
    return fold.value();
  } else {
    return serial_scan(first, count, in, out, op, carry, inclusive);
  }
}

template <class Index, class In, class Op>
KOKKOS_FORCEINLINE_FUNCTION auto serial_fold(Index first, Index count, In const& in, Op const& op) {
  auto sum = in(first);
  for (Index i = first + 1; i < first + count; ++i) sum = op(sum, in(i));
  return sum;
}

}  // namespace Upsweep::Impl
