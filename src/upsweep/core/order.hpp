// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The options that say how keys are ordered, and the comparison that they make.

#include <upsweep/core/call.hpp>

namespace Upsweep {
namespace Impl {

struct Descending {};
struct CompareKind {};

struct Bits {
  int begin, end;
};

template <class F>
struct UserCompare : CompareKind {
  static_assert(is_closure<F>());
  F f;

  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(A const& a, B const& b) const {
    constexpr bool fits = std::is_invocable_v<F const&, A const&, B const&>;
    static_assert(fits,
                  "Upsweep: compare(f) needs an f(a, b) const that says whether a goes first");
    if constexpr (fits) {
      return static_cast<bool>(f(a, b));
    } else {
      return false;
    }
  }
};

template <class T>
concept RadixKey = sizeof(T) <= 8 && (Scalar<T> || std::is_enum_v<T>);

template <class T>
using BitsOf = std::conditional_t<sizeof(T) <= 2,
                                  std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>,
                                  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

template <class T>
using Underlying = typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>,
                                               std::type_identity<T>>::type;

/// Orders keys as unsigned integers, their ordinals. Zeros tie, and NaNs go to the end that their
/// sign names.
template <RadixKey Key, bool Descends, bool Masked>
struct RadixOrder {
  using Ordinal = BitsOf<Key>;
  static constexpr bool descends = Descends;
  static constexpr bool masked = Masked;
  static constexpr bool floating = Floating<Key>;
  static constexpr int key_bits = 8 * sizeof(Key);

  Bits bits{0, key_bits};
  Ordinal mask = Ordinal(-1);

  KOKKOS_FORCEINLINE_FUNCTION Ordinal ordinal(Key const& key) const {
    constexpr Ordinal sign = Ordinal(1) << (key_bits - 1);
    auto x = from_bytes<Ordinal>(key);
    if constexpr (floating) {
      x = x > sign ? Ordinal(~x) : Ordinal(x | sign);
    } else if constexpr (std::is_signed_v<Underlying<Key>>) {
      x ^= sign;
    }
    if constexpr (Descends) x = Ordinal(~x);
    return Masked ? Ordinal(x & mask) : x;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Key const& a, Key const& b) const {
    if constexpr (floating || Masked) {
      return ordinal(a) < ordinal(b);
    } else {
      return Descends ? b < a : a < b;
    }
  }
};

template <class T>
concept ByRadix = requires {
  typename T::Ordinal;
};

/// `<`, made to agree with `RadixOrder` for numbers that have no one radix type.
struct Less {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(A const& a, B const& b) const {
    if constexpr (Scalar<A> && Scalar<B>) {
      return side(a) != 0 || side(b) != 0 ? side(a) < side(b) : is_below(a, b);
    } else if constexpr (requires { a < b; }) {
      return a < b;
    } else {
      static_assert(sizeof(A) == 0, "Upsweep: these keys have no operator<: pass compare(f)");
      return false;
    }
  }

 private:
  /// The end of the order that a NaN goes to; 0 for any other number.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static int side([[maybe_unused]] T const& x) {
    if constexpr (Half<T>) {
      // A conversion need not keep the sign of a NaN.
      return !is_nan(x) ? 0 : from_bytes<std::int16_t>(x) < 0 ? -1 : 1;
    } else if constexpr (Floating<T>) {
      return !is_nan(x) ? 0 : double_bits_of(x) >> 63 != 0 ? -1 : 1;
    } else {
      return 0;
    }
  }
};

template <class Compare, bool Descends>
struct CompareOrder {
  Compare compare;

  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(A const& a, B const& b) const {
    if constexpr (Descends) {
      return compare(b, a);
    } else {
      return compare(a, b);
    }
  }
};

/// The order of a sort without options.
template <class Key>
struct Ascending : Less {};
template <RadixKey Key>
struct Ascending<Key> : RadixOrder<Key, false, false> {};

template <class Key>
KOKKOS_FUNCTION constexpr bool is_range_of(Bits bits) {
  return bits.begin >= 0 && bits.begin <= bits.end && bits.end <= int(8 * sizeof(Key));
}

/// The call's order, as a function that says whether one key goes before another. A search may
/// compare a `Key` with an `Other`.
template <class Key, class Other = Key, class... Options>
KOKKOS_FUNCTION auto unchecked_order([[maybe_unused]] Options const&... options) {
  constexpr bool descends = has<Descending, Options...>;
  if constexpr (RadixKey<Key> && std::is_same_v<Key, Other> && !has<CompareKind, Options...>) {
    using Order = RadixOrder<Key, descends, has<Bits, Options...>>;
    Bits const bits = Impl::get<Bits>(options..., Order{}.bits);
    auto const below = [](int bit) {
      return (unsigned(bit) < 64 ? std::uint64_t(1) << bit : 0) - 1;
    };
    return Order{bits, typename Order::Ordinal(below(bits.end) ^ below(bits.begin))};
  } else {
    static_assert(!has<Bits, Options...>,
                  "Upsweep: bits(begin, end) is for numbers of one type, and not for compare(f)");
    if constexpr (has<CompareKind, Options...>) {
      return CompareOrder<OptionOf<CompareKind, Options...>, descends>{
          Impl::get<CompareKind>(options...)};
    } else {
      return CompareOrder<Less, descends>{};
    }
  }
}

/// The same for a call from the host, which throws if its `bits` are bad.
template <class Key, class Other = Key, class... Options>
auto order_of([[maybe_unused]] Call const& call, Options const&... options) {
  if constexpr (has<Bits, Options...>) {
    if (Bits const bits = Impl::get<Bits>(options...); !is_range_of<Key>(bits)) {
      call.fail("bits(", bits.begin, ", ", bits.end, ") is no range of a key's ", 8 * sizeof(Key));
    }
  }
  return unchecked_order<Key, Other>(options...);
}

}  // namespace Impl

/// Larger keys go first. Equal keys still keep their order.
inline constexpr Impl::Descending descending{};

/// Only the key bits from `begin` up to `end` matter.
KOKKOS_INLINE_FUNCTION Impl::Bits bits(int begin, int end) { return {begin, end}; }

/// `f(a, b)` says whether `a` goes before `b`. It must be a strict weak order.
template <class F>
KOKKOS_FUNCTION Impl::UserCompare<F> compare(F const& f) {
  return {{}, f};
}

}  // namespace Upsweep
