// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The kinds of numbers, and tests and comparisons that are exact for all of them. The standard
// traits miss some types, such as `_Float16`, and know `__int128` only under `-std=gnu++20`.

#include <complex>
#include <limits>
#include <upsweep/core/basics.hpp>

namespace Upsweep::Impl {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

template <class T>
concept Integer = (std::is_integral_v<T> || OneOf<T, Int128, UInt128>)&&!std::is_same_v<T, bool>;

/// An integer or a `bool`.
template <class T>
concept Integral = Integer<T> || std::is_same_v<T, bool>;

template <class T>
concept SignedInteger = Integer<T> &&(T(-1) < T(0));

template <class T>
using UnsignedOf = typename std::conditional_t<(sizeof(T) > 8), std::type_identity<UInt128>,
                                               std::make_unsigned<T>>::type;

template <Integral T>
inline constexpr T highest_of = SignedInteger<T> ? T(~UInt128() >> (129 - 8 * sizeof(T))) : T(-1);

/// One of Kokkos's half-precision types, or the vendor's type inside it.
template <class T, class Wrapper>
concept SameHalf = std::is_same_v<T, Wrapper> || std::is_same_v<T, typename Wrapper::impl_type>;

template <class T>
concept BuiltInFloating = !Integral<T> && !std::is_class_v<T> && !std::is_union_v<T> &&
                          !std::is_enum_v<T> && requires(T x, T y) {
  static_cast<double>(x / y);
};

/// A floating-point number of any width.
template <class T>
concept Floating = BuiltInFloating<T> || SameHalf<T, Kokkos::Experimental::half_t> ||
    SameHalf<T, Kokkos::Experimental::bhalf_t>;

template <class T>
concept Half = Floating<T> && sizeof(T) == 2;

/// A number that has an order.
template <class T>
concept Scalar = Integral<T> || Floating<T>;

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<Kokkos::complex<T>> = true;
template <class T>
inline constexpr bool is_complex<std::complex<T>> = true;

template <class T>
concept Number = Scalar<T> || is_complex<T>;

/// The type in which two numbers are combined. For any other type, the first one decides alone.
template <class A, class B>
struct Widen : std::conditional<Scalar<A> && !std::is_void_v<B>, B, A> {};
template <Integral A, Integral B>
struct Widen<A, B> : std::common_type<A, B> {};
template <Floating A, Integral B>
struct Widen<A, B> : std::type_identity<A> {};
template <Floating A, Floating B>
struct Widen<A, B> : std::conditional<(sizeof(A) >= sizeof(B)), A, B> {};
// Of two half-precision formats, one has more digits and the other more range.
template <Floating A, Floating B>
requires(sizeof(A) == 2 && sizeof(B) == 2 && !std::is_same_v<A, B>) struct Widen<A, B>
    : std::type_identity<float> {
};

template <class A, class B>
using Wider = typename Widen<A, B>::type;

template <Floating A, template <class> class Complex, class B>
requires is_complex<Complex<B>>
struct Widen<A, Complex<B>> : std::type_identity<Complex<Wider<A, B>>> {
};
template <template <class> class First, class A, template <class> class Second, class B>
requires is_complex<First<A>> && is_complex<Second<B>>
struct Widen<First<A>, Second<B>> : Widen<A, Second<B>> {
};

/// Hides where `x` came from, so that `-ffast-math` cannot regroup the arithmetic around it.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V opaque(V x) {
  if constexpr (Floating<V> && !OneOf<V, float, double>) {
    KOKKOS_IF_ON_HOST((asm("" : "+m"(x));))
  } else {
#if defined(__AVX512VL__)
    KOKKOS_IF_ON_HOST((asm("" : "+v"(x));))
#elif defined(__SSE2__)
    KOKKOS_IF_ON_HOST((asm("" : "+x"(x));))
#elif defined(__aarch64__)
    KOKKOS_IF_ON_HOST((asm("" : "+w"(x));))
#else
    KOKKOS_IF_ON_HOST((asm("" : "+m"(x));))
#endif
  }
  return x;
}

/// Whether the compiler may regroup sums, and may assume that there is no NaN.
// Intel's compiler regroups by default, and defines no macro for that.
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__INTEL_LLVM_COMPILER)
inline constexpr bool compiler_regroups = true;
#else
inline constexpr bool compiler_regroups = false;
#endif
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
inline constexpr bool compiler_ignores_nan = true;
#else
inline constexpr bool compiler_ignores_nan = false;
#endif

/// `a + b`, rounded as written.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V add_in_order(V const& a, V const& b) {
  if constexpr (compiler_regroups) {
    return opaque(V(a + b));
  } else {
    return V(a + b);
  }
}

/// The bits of `x` as a `double`, which keeps NaNs, infinities and the sign.
template <Floating T>
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t double_bits_of(T const& x) {
  auto wide = static_cast<double>(x);
  if constexpr (compiler_ignores_nan) wide = opaque(wide);
  return __builtin_bit_cast(std::uint64_t, wide);
}

inline constexpr std::uint64_t double_infinity = 0x7ff0000000000000U;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_nan([[maybe_unused]] T const& x) {
  if constexpr (!Floating<T>) {
    return false;
  } else if constexpr (compiler_ignores_nan) {
    return (double_bits_of(x) & INT64_MAX) > double_infinity;
  } else {
    return !(x == x);  // NOLINT(misc-redundant-expression)
  }
}

template <Floating T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(T const& x) {
  if constexpr (compiler_ignores_nan) {
    return (double_bits_of(x) & INT64_MAX) < double_infinity;
  } else {
    return !is_nan(T(x - x));  // NOLINT(misc-redundant-expression)
  }
}

/// `a < b` and `a == b`, which are false for a NaN under any compiler flags.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_less(T const& a, T const& b) {
  return !(compiler_ignores_nan && (is_nan(a) || is_nan(b))) && a < b;
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_equal(T const& a, T const& b) {
  return !(compiler_ignores_nan && (is_nan(a) || is_nan(b))) && a == b;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_nonzero(T const& x) {
  if constexpr (is_complex<T>) {
    return is_nonzero(x.real()) || is_nonzero(x.imag());
  } else if constexpr (Floating<T>) {
    return !is_equal(x, T(0.F));
  } else {
    return static_cast<bool>(x);
  }
}

template <Floating T>
KOKKOS_FORCEINLINE_FUNCTION T infinity() {
  return static_cast<T>(__builtin_bit_cast(float, 0x7f800000U));
}

template <Integral T>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool is_negative([[maybe_unused]] T x) {
  if constexpr (SignedInteger<T>) {
    return x < 0;
  } else {
    return false;
  }
}

/// Whether `a` is below `b` as mathematics has it, where C++ would first round or wrap one of them.
/// Neither may be a NaN.
template <Scalar A, Scalar B>
KOKKOS_FORCEINLINE_FUNCTION bool is_below(A const& a, B const& b) {
  if constexpr (Integral<A> && Integral<B>) {
    using Bits = UnsignedOf<Wider<Wider<A, B>, int>>;
    return is_negative(a) != is_negative(b) ? is_negative(a) : Bits(a) < Bits(b);
  } else {
    using Wide = Wider<Wider<double, A>, B>;
    using Exact = std::conditional_t<Integral<A>, A, B>;
    auto const x = static_cast<Wide>(a);
    auto const y = static_cast<Wide>(b);
    if constexpr (Integral<Exact> && sizeof(Exact) > 4) {
      // Rounding keeps the order, so only a tie is in doubt. The highest integers round up to a
      // number that is out of their range.
      if (x == y) {
        constexpr Exact half_range = highest_of<Exact> / 2 + 1;
        if (x >= Wide(2) * Wide(half_range)) return Integral<A>;
        return static_cast<Exact>(a) < static_cast<Exact>(b);
      }
    }
    return x < y;
  }
}

/// Whether a number keeps its value when it is stored as a `T`. A NaN does not.
template <Scalar T, Scalar Item>
KOKKOS_FORCEINLINE_FUNCTION bool survives_as(Item const& item) {
  if (is_nan(item)) return false;
  if constexpr (Integral<T>) {
    constexpr T most = highest_of<T>;
    constexpr T least = SignedInteger<T> ? T(-most - 1) : T(0);
    bool const in_range = !is_below(item, least) && !is_below(most, item);
    if (Integral<Item> || !in_range) return in_range;
  }
  auto const stored = static_cast<T>(item);
  return !is_below(stored, item) && !is_below(item, stored);
}

/// The largest index or count that a `T` holds together with all below it.
template <class T>
KOKKOS_FUNCTION constexpr int64_t highest_count() {
  if constexpr (!Scalar<T>) {
    return INT64_MAX;
  } else if constexpr (Integral<T> && sizeof(T) < 8) {
    return highest_of<T>;
  } else if constexpr (Floating<T> && sizeof(T) <= 8) {
    return int64_t(1) << (sizeof(T) == 8 ? 53 : sizeof(T) == 4 ? 24 : 8);
  } else {
    return INT64_MAX;
  }
}

/// Whether an index or count as large as `largest` survives being written as a `T`.
template <class T>
KOKKOS_FUNCTION constexpr bool holds_up_to(int64_t largest) {
  return largest <= highest_count<T>();
}

}  // namespace Upsweep::Impl
