// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What a call's options mean for its arithmetic: the type that it works in, the operator that its
// kernel gets, and where the fold starts.

#include <concepts>
#include <limits>
#include <upsweep/core/binned.hpp>
#include <upsweep/core/segmented_fold.hpp>
#include <upsweep/core/sequences.hpp>
#include <upsweep/core/steady_sum.hpp>

namespace Upsweep::Impl {

template <class T, class... Rest>
struct Widest : std::type_identity<T> {};

template <class A, class B, class... Rest>
struct Widest<A, B, Rest...> : Widest<Wider<A, B>, Rest...> {};

template <class Op, class... Types>
struct AccumulatorFor {
  template <class T>
  using Counted =
      std::conditional_t<std::is_same_v<Op, Sum> && std::is_same_v<T, bool>, int64_t, T>;
  using type = typename Widest<Counted<Types>...>::type;

  static_assert(CopiesAsBytes<type>,
                "Upsweep: items must be trivially copyable. If copying their bytes is safe, "
                "specialise Upsweep::copies_as_bytes<T> as true");
  static_assert(sizeof(type) <= 1024, "Upsweep: an item may take 1 KiB at most");
  static_assert(
      !(OneOf<Op, Min, Max> && std::is_unsigned_v<type> && (std::is_signed_v<Types> || ...)),
      "Upsweep: Min or Max would compare signed values as unsigned: give the input, "
      "output, init and total one signedness, as with init(0U), or widen one to a signed type");
};

/// Whether the grouping of the operands can change a result.
template <class T, class Op>
inline constexpr bool rounds =
    !Integral<T> && !AnyBinned<T> && !OneOf<Op, Min, Max, All, Any, First, Last>;

/// Whether adding small items one by one to a large carry could lose accuracy.
template <class T, class Op>
inline constexpr bool may_add = rounds<T, Op> && (Number<T> || OneOf<Op, Sum, Swapped<Sum>>);
template <class T, class Op>
inline constexpr bool may_add<Segmented<T>, SegmentedOp<Op>> = may_add<T, Op>;

template <bool Wanted, class Op, class T>
struct OrderFree : std::type_identity<T> {
  static_assert(!Wanted || !rounds<T, Op>,
                "Upsweep: reproducible works for Sum of float and double, and for what is exact "
                "anyway: integers, Min, Max, All, Any, First and Last");
};

template <OneOf<float, double> T>
struct OrderFree<true, Sum, T> : std::type_identity<Binned<T>> {};

/// The type in which a call combines items of type `In` into results of type `Out` (or void).
template <class In, class Out, class... Options>
using Accumulator = typename OrderFree<
    has<Reproducible, Options...>, OperatorOf<Options...>,
    typename AccumulatorFor<OperatorOf<Options...>, In, Out, TotalOf<Options...>,
                            ValueOf<OptionOf<InitKind, Options...>>>::type>::type;

/// The accumulator of `reduce`. Its caller has not picked the type of a returned sum, so a narrow
/// one must not wrap.
template <class In, class... Options>
using ReduceAccumulator =
    std::conditional_t<ExactSum<OperatorOf<Options...>, Accumulator<In, void, Options...>> &&
                           sizeof(Accumulator<In, void, Options...>) < sizeof(int) &&
                           !has<TotalKind, Options...>,
                       int64_t, Accumulator<In, void, Options...>>;

template <class T, class Op, class Item>
KOKKOS_FORCEINLINE_FUNCTION T to_operand(Item const& item) {
  if constexpr (OneOf<Op, All, Any>) {
    return static_cast<T>(is_nonzero(item));
  } else {
    return static_cast<T>(item);
  }
}

template <class T, class Op, class Source>
struct Converted {
  using value_type = T;
  Source source;

  KOKKOS_FORCEINLINE_FUNCTION T operator()(int64_t i) const { return to_operand<T, Op>(source(i)); }
  KOKKOS_FORCEINLINE_FUNCTION Source const& base() const { return source; }
};

/// A source whose items are ready for the operator.
template <class T, class... Options, class Source>
KOKKOS_FUNCTION auto operands_of(Source const& source) {
  using Op = std::conditional_t<OneOf<OperatorOf<Options...>, All, Any>, All, void>;
  if constexpr (std::is_same_v<T, ValueOf<Source>> && std::is_void_v<Op>) {
    return source;
  } else {
    return Converted<T, Op, Source>{source};
  }
}

template <class Out>
struct Rounded {
  using value_type = void;
  Out out;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, Binned<Real> const& sum) const {
    out(i, sum.rounded());
  }

  /// For kernels that round by themselves.
  template <std::floating_point Real>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, Real sum) const {
    out(i, sum);
  }
};

/// A sink that takes a kernel's folds. A View converts them by itself; a user's function must not
/// see a `Binned`.
template <class T, class Out>
KOKKOS_FUNCTION auto results_to(Out const& out) {
  if constexpr (AnyBinned<T> && is_sink<Out>) {
    return Rounded<Out>{out};
  } else {
    return out;
  }
}

/// The operator for a kernel, which walks its input from the end when the call is `backward`.
template <class T, class... Options>
KOKKOS_FUNCTION auto operator_of(Options const&... options) {
  using Op = OperatorOf<Options...>;
  auto const forward = [&] {
    if constexpr (HasUserIdentity<Op>) {
      return Impl::get<OperatorKind>(options...).op;
    } else {
      return Op(Impl::get<OperatorKind>(options..., Sum{}));
    }
  }();
  if constexpr (has<Backward, Options...> && !Commutes<Op, ResultOf<T>>) {
    return Swapped<std::remove_const_t<decltype(forward)>>{forward};
  } else {
    return forward;
  }
}

/// The start of a fold: present if there is an `init`. Otherwise, where the call may have to write
/// the fold of no items, the absent value is the identity. It is the identity of the `Result` type,
/// since the extremes of a wider accumulator would not survive being written.
template <class T, class Result, bool MayBeWritten, class... Options>
KOKKOS_FUNCTION Maybe<T> seed_of([[maybe_unused]] Options const&... options) {
  using Op = OperatorOf<Options...>;
  if constexpr (has<InitKind, Options...>) {
    return {to_operand<T, Op>(Impl::get<InitKind>(options...).value), true};
  } else if constexpr (MayBeWritten && HasIdentity<Op>) {
    constexpr bool narrows = OneOf<Op, Min, Max> && std::is_arithmetic_v<Result>;
    using Written = std::conditional_t<narrows, Result, T>;
    T value = static_cast<T>(identity<Written>(Impl::get<OperatorKind>(options..., Sum{})));
    if constexpr (std::is_same_v<Op, Min> && std::is_floating_point_v<T> && Integer<Written>) {
      // The highest integer may have been rounded up, out of its range.
      if (std::numeric_limits<Written>::digits > std::numeric_limits<T>::digits) {
        value = Kokkos::nextafter(value, T(0));
      }
    }
    return {value, false};
  } else {
    static_assert(!MayBeWritten,
                  "Upsweep: this call needs an identity: pass op(f, identity) or init(v)");
    return {};
  }
}

}  // namespace Upsweep::Impl
