// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Folding many blocks one after another, without letting a floating-point sum drift or step down.

#include <upsweep/core/accumulator.hpp>
#include <upsweep/team/steps.hpp>

namespace Upsweep::Impl::Collective {

/// The fold of the blocks so far. For a floating-point sum it is compensated: `sum` is the rounded
/// value, and `rest()` the error. A result in the next block is `sum + (rest() + x)`, where `x` is
/// the fold of that block's own items up to there.
template <class Op, class T>
struct Carry {
  Maybe<T> sum;

  KOKKOS_FORCEINLINE_FUNCTION Maybe<T> rest() const { return {}; }

  /// Takes in a block whose fold began with `rest()`.
  KOKKOS_FORCEINLINE_FUNCTION void absorb(Op const& op, T const& step) { append(op, sum, step); }
};

/// `rest()` is what earlier additions rounded away.
template <class Op, class T>
requires RealSum<Op, T>
struct Carry<Op, T> {
  Maybe<T> sum;
  T remainder = neutral<T>();

  KOKKOS_FORCEINLINE_FUNCTION Maybe<T> rest() const { return {remainder, true}; }

  KOKKOS_FORCEINLINE_FUNCTION void absorb(Op const&, T const& step) {
    bool restarts = !sum.present;
    if constexpr (!Floating<T>) restarts = restarts || step.heads;
    if (restarts) {
      *this = {{step, true}};
    } else {
      number_in(remainder) = add_with_remainder(number_in(sum.value), number_in(step));
    }
  }
};

/// Takes in a block's own fold.
template <class Op, class T>
KOKKOS_FORCEINLINE_FUNCTION void add_block(Op const& op, Carry<Op, T>& carry, T const& block) {
  carry.absorb(op, combine(op, carry.rest(), block));
}

}  // namespace Upsweep::Impl::Collective
