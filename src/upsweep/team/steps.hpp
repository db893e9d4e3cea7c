// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What a scan does at each position. It calls `load(i)`, folds the item's `operand(item)`, and
// passes the item and its result to `emit(i, item, result)`.

#include <upsweep/core/sequences.hpp>
#include <upsweep/core/steady_sum.hpp>

namespace Upsweep::Impl::Collective {

template <class In, class Out>
struct ScanSteps {
  using Item = ValueOf<In>;
  static constexpr bool writes = is_wanted<Out>;
  In in;
  Out out;

  KOKKOS_FORCEINLINE_FUNCTION Item load(int64_t i) const { return in(i); }
  KOKKOS_FORCEINLINE_FUNCTION static Item operand(Item const& item) { return item; }
  KOKKOS_FORCEINLINE_FUNCTION void emit(int64_t i, Item const&, Item const& result) const {
    out(i, result);
  }
};

template <class In, class Out>
KOKKOS_FORCEINLINE_FUNCTION ScanSteps<In, Out> scan_steps(In const& in, Out const& out) {
  return {in, out};
}

/// The steps of one member's chunk of a `RealSum`. It is scanned from nothing, just as it was
/// folded, and each result is then added to the `start`.
template <class Steps, class Op, class T>
struct ChunkSteps : Steps {
  Op op;
  Maybe<T> start;
  Ceiling<T, Op> ceiling;

  KOKKOS_FORCEINLINE_FUNCTION void emit(int64_t i, typename Steps::Item const& item,
                                        T const& own) const {
    Steps::emit(i, item, ceiling(combine(op, start, own)));
  }
};

/// A scan that starts again from `seed` wherever `starts(i)`. Its operator is `SegmentedOp<Op>`.
template <bool Inclusive, class In, class Out, class Starts, class Op>
struct SegmentedSteps {
  using T = ValueOf<In>;
  using Item = Segmented<T>;
  static constexpr bool writes = true;
  In in;
  Out out;
  Starts starts;
  Op op;
  Maybe<T> seed;

  KOKKOS_FORCEINLINE_FUNCTION Item load(int64_t i) const {
    T const item = in(i);
    bool const head = starts(i);
    return {head ? combine(op, seed, item) : item, head};
  }
  KOKKOS_FORCEINLINE_FUNCTION static Item operand(Item const& item) { return item; }
  KOKKOS_FORCEINLINE_FUNCTION void emit(int64_t i, Item const& item, Item const& result) const {
    out(i, !Inclusive && item.heads ? seed.value : result.value);
  }
};

template <bool Inclusive, class In, class Out, class Starts, class Op, class T>
KOKKOS_FORCEINLINE_FUNCTION SegmentedSteps<Inclusive, In, Out, Starts, Op> segmented_steps(
    In const& in, Out const& out, Starts const& starts, Op const& op, Maybe<T> const& seed) {
  return {in, out, starts, op, seed};
}

}  // namespace Upsweep::Impl::Collective
