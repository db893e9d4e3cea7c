#pragma once

// Folding many partial results one after another, without letting a floating-point sum drift.

#include <upsweep/core/accumulator.hpp>
#include <upsweep/team/steps.hpp>

namespace Upsweep::Impl::Collective {

/// The fold of the blocks so far.
template <class Op, class T>
struct Carry {
  Maybe<T> sum;

  KOKKOS_FORCEINLINE_FUNCTION void add(Op const& op, T const& block) { append(op, sum, block); }
};

/// Adds `block` and what earlier additions rounded away to `sum`, as in Kahan's summation.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void add_with_remainder(T& sum, T& remainder, T const& block) {
  T const step = block - remainder;
  T const next = sum + step;
  remainder = Kokkos::isfinite(next) ? (next - sum) - step : T(0);
  sum = next;
}

template <class T>
requires std::is_floating_point_v<T>
struct Carry<Sum, T> {
  Maybe<T> sum;
  T remainder = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(Sum const&, T const& block) {
    if (sum.present) return add_with_remainder(sum.value, remainder, block);
    sum = {block, true};
  }
};

template <class T>
requires std::is_floating_point_v<T>
struct Carry<SegmentedOp<Sum>, Segmented<T>> {
  Maybe<Segmented<T>> sum;
  T remainder = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(SegmentedOp<Sum> const&, Segmented<T> const& block) {
    if (sum.present && !block.heads) {
      return add_with_remainder(sum.value.value, remainder, block.value);
    }
    sum = {block, true};
    remainder = 0;
  }
};

}  // namespace Upsweep::Impl::Collective
