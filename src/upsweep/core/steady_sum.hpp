// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What keeps a floating-point sum of non-negative items from stepping down.
//
// Rounding keeps the order of two sums that share an operand. So `a + (b + (c + x))` never falls as
// `x` grows, and if each level's own sum is what the level above adds for it, the result does not
// fall at the edge of a block either. Kernels combine the sums of their blocks in that nested form.
// Items skip the nesting, for speed: each is added to its block's start, and a `Ceiling` keeps it
// from passing the next block's start.

#include <upsweep/core/operators.hpp>
#include <upsweep/core/segmented_fold.hpp>

namespace Upsweep::Impl {

template <class Op, class T>
inline constexpr bool is_real_sum = std::is_same_v<Op, Sum>&& Floating<T>;
template <class Op, class T>
inline constexpr bool is_real_sum<Swapped<Op>, T> = is_real_sum<Op, T>;
template <class Op, class T, class Count>
inline constexpr bool is_real_sum<SegmentedOp<Op>, Segmented<T, Count>> = is_real_sum<Op, T>;

/// A floating-point sum, perhaps of segments.
template <class Op, class T>
concept RealSum = is_real_sum<std::remove_const_t<Op>, T>;

/// The number in the fold of a `RealSum`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto& number_in(T& fold) {
  if constexpr (Floating<std::remove_const_t<T>>) {
    return fold;
  } else {
    return fold.value;
  }
}

/// Changes no operand of a `RealSum`. That is -0.0, since 0.0 + -0.0 is 0.0.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T neutral() {
  if constexpr (Floating<T>) {
    return static_cast<T>(__builtin_bit_cast(float, 0x80000000U));
  } else {
    return {neutral<decltype(T::value)>(), {}};
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T or_neutral(Maybe<T> const& fold) {
  return fold.present ? fold.value : neutral<T>();
}

/// The sum at the end of a block is rounded in two ways: as the block's `own_end`, and as the
/// `next_start` of the block after it. This lowers the results that lie between the two. It thus
/// moves none by more than a rounding error, whatever the items' signs. It does nothing by default,
/// or for any other kind of fold.
template <class T, class Op>
struct Ceiling {
  Ceiling() = default;
  KOKKOS_FORCEINLINE_FUNCTION Ceiling(T const& /*own_end*/, T const& /*next_start*/) {}
  KOKKOS_FORCEINLINE_FUNCTION T const& operator()(T const& result) const { return result; }
};

template <class T, RealSum<T> Op>
struct Ceiling<T, Op> {
  using Value = std::remove_cvref_t<decltype(number_in(std::declval<T&>()))>;
  Value reach = blank<Value>();
  Value level = blank<Value>();

  Ceiling() = default;
  KOKKOS_FORCEINLINE_FUNCTION Ceiling(T const& own_end, T const& next_start)
      : reach(number_in(own_end)), level(number_in(next_start)) {
    if (compiler_ignores_nan && (is_nan(reach) || is_nan(level))) *this = {};
  }

  KOKKOS_FORCEINLINE_FUNCTION T operator()(T result) const {
    Value& x = number_in(result);
    x = is_less(level, x) && x <= reach ? level : x;
    return result;
  }
};

/// The running fold of one block on one thread. Only a `RealSum` adds its items among themselves
/// first, which gives it the block's own end, and keeps a large start from swamping them.
template <class T, class Op>
class BlockFold {
 public:
  KOKKOS_FORCEINLINE_FUNCTION BlockFold(Maybe<T> const& start, Ceiling<T, Op> const&)
      : fold_(start) {}

  /// Before the first item it is the start's value, even if that is absent.
  KOKKOS_FORCEINLINE_FUNCTION T const& value() const { return fold_.value; }

  KOKKOS_FORCEINLINE_FUNCTION void add(Op const& op, T const& item) { append(op, fold_, item); }

 private:
  Maybe<T> fold_;
};

template <class T, RealSum<T> Op>
class BlockFold<T, Op> {
 public:
  KOKKOS_FORCEINLINE_FUNCTION BlockFold(Maybe<T> const& start, Ceiling<T, Op> const& ceiling)
      : start_(or_neutral(start)), value_(start.value), ceiling_(ceiling) {}

  KOKKOS_FORCEINLINE_FUNCTION T const& value() const { return value_; }

  KOKKOS_FORCEINLINE_FUNCTION void add(Op const& op, T const& item) {
    own_ = op(own_, item);
    value_ = ceiling_(op(start_, own_));
  }

 private:
  T start_;
  T value_;
  T own_ = neutral<T>();
  Ceiling<T, Op> ceiling_;
};

/// Adds `step` to `sum`, and returns what was rounded away (Knuth's TwoSum). A block that starts
/// its own sum from that remainder loses no accuracy to the blocks before it, and its results are
/// not below `sum`.
template <Floating T>
KOKKOS_FORCEINLINE_FUNCTION T add_with_remainder(T& sum, T const& step) {
  T const before = sum;
  sum = add_in_order(before, step);
  T const taken = add_in_order(sum, T(-before));
  T const lost = add_in_order(add_in_order(before, T(-add_in_order(sum, T(-taken)))),
                              add_in_order(step, T(-taken)));
  return is_finite(lost) && is_nonzero(lost) ? lost : neutral<T>();
}

}  // namespace Upsweep::Impl
