#pragma once

// The work that algorithms hand to a backend. Kernels take these by value.

#include <upsweep/core/sequences.hpp>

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

template <class Index, class In, class Op>
KOKKOS_FORCEINLINE_FUNCTION auto serial_fold(Index first, Index count, In const& in, Op const& op) {
  auto sum = in(first);
  for (Index i = first + 1; i < first + count; ++i) sum = op(sum, in(i));
  return sum;
}

}  // namespace Upsweep::Impl
