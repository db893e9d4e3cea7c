// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The accumulator of `reproducible` sums.
//
// The binary places are cut into fixed bins, and each item into a signed digit for each bin. A sum
// keeps a window of three bins, the highest of which is that of its largest item. Each bin adds its
// digits exactly and carries nothing to the next, so one that leaves the window takes along the
// same whenever it leaves. All of it is integer arithmetic, which no compiler flag changes.

#include <limits>
#include <upsweep/core/operators.hpp>

namespace Upsweep::Impl {

using std::uint64_t;

inline constexpr int bin_bits = 40;
/// The last place of bin 0 is worth 2 to this power, as is that of a subnormal `double`.
inline constexpr int lowest_place = -1074;

/// Windows are named by their lowest bin. These two lie below and far above those of numbers.
inline constexpr int negative_zero_window = -1;
inline constexpr int non_finite_window = 60;

/// The window of a `double` with this biased exponent: the lowest that has no digit above it.
KOKKOS_FORCEINLINE_FUNCTION constexpr int window_of_exponent(int exponent) {
  if (exponent == 2047) return non_finite_window;
  int const top = int(unsigned(exponent + 52) / bin_bits);
  return top > 2 ? top - 2 : 0;
}

/// A sum as `top * 2^120 + high * 2^80 + middle * 2^40 + low` last places of its window. Only `top`
/// has a sign, or more than 40 bits.
struct Limbs {
  int64_t top, high, middle, low;
};

/// A sum of up to 2^52 items of type `Real`, which is `float` or `double`.
template <class Real>
class Binned {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, uint64_t>;
  static constexpr int precision = std::numeric_limits<Real>::digits;
  static constexpr int lowest_normal = std::numeric_limits<Real>::min_exponent - 1;
  static constexpr Bits sign_bit = Bits(1) << (8 * sizeof(Real) - 1);
  static constexpr Bits infinity_bits = sign_bit - (Bits(1) << (precision - 1));

 public:
  /// `Binned()` is 0.0.
  Binned() = default;

  /// From the sum of the digits in each bin.
  KOKKOS_FORCEINLINE_FUNCTION Binned(int window, int64_t high, int64_t middle, int64_t low)
      : low_words_{uint64_t(low), uint64_t(middle), uint64_t(high)},
        high_words_{std::uint32_t(low >> 63), std::uint32_t(middle >> 63),
                    std::uint32_t(high >> 63)},
        window_(window) {}

  template <Number Item>
  KOKKOS_FORCEINLINE_FUNCTION explicit Binned(Item const& item)
      : Binned(from_bits(double_bits(static_cast<Real>(item)))) {}

  template <Number Result>
  KOKKOS_FORCEINLINE_FUNCTION explicit operator Result() const {
    return static_cast<Result>(rounded());
  }

  KOKKOS_FORCEINLINE_FUNCTION int window() const { return window_; }

  /// Exactly associative and commutative.
  KOKKOS_FORCEINLINE_FUNCTION friend Binned operator+(Binned a, Binned b) {
    if (a.window_ != b.window_) {
      int const window = Kokkos::max(a.window_, b.window_);
      a.raise_to(window);
      b.raise_to(window);
    }
    a.add_bin<0>(b);
    a.add_bin<1>(b);
    a.add_bin<2>(b);
    return a;
  }

  KOKKOS_FORCEINLINE_FUNCTION Limbs limbs() const {
    constexpr int64_t mask = (int64_t(1) << bin_bits) - 1;
    int64_t const middle = int64_t(low_words_[1] & mask) + overflow<0>();
    int64_t const high = int64_t(low_words_[2] & mask) + overflow<1>() + (middle >> bin_bits);
    return {overflow<2>() + (high >> bin_bits), high & mask, middle & mask,
            int64_t(low_words_[0] & mask)};
  }

  /// The nearest `Real`, with ties to even.
  KOKKOS_FORCEINLINE_FUNCTION Real rounded() const {
    return __builtin_bit_cast(Real, window_ == non_finite_window      ? non_finite_bits()
                                    : window_ == negative_zero_window ? sign_bit
                                                                      : finite_bits());
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static uint64_t double_bits(Real x) {
    auto const bits = __builtin_bit_cast(Bits, x);
    if (sizeof(Real) == 8 || (bits & infinity_bits) != 0) {
      return __builtin_bit_cast(uint64_t, double(x));
    }
    // A conversion might flush a subnormal float to zero.
    return __builtin_bit_cast(uint64_t, double(bits & ~sign_bit) * 0x1p-149) | uint64_t(bits >> 31)
                                                                                   << 63;
  }

  KOKKOS_FUNCTION static Binned from_bits(uint64_t bits) {
    constexpr int64_t hidden_bit = int64_t(1) << 52;
    int const exponent = int(bits >> 52 & 2047);
    int64_t const fraction = int64_t(bits & (hidden_bit - 1));
    int64_t const sign = int64_t(bits) >> 63;
    int const window = window_of_exponent(exponent);
    // Two bins count the infinities of each sign, and a NaN is one of each.
    if (window == non_finite_window) {
      return {window, fraction != 0 || sign == 0, fraction != 0 || sign != 0, 0};
    }
    if (bits == uint64_t(1) << 63) return {negative_zero_window, 0, 0, 0};

    int const place = Kokkos::max(exponent, 1) - 1 - window * bin_bits;
    int64_t rest = ((exponent > 0 ? fraction + hidden_bit : fraction) ^ sign) - sign;
    int64_t const high = take_digit(rest, Kokkos::min(2 * bin_bits - place, 60));
    rest <<= Kokkos::max(place - bin_bits, 0);
    int64_t const middle = take_digit(rest, Kokkos::max(bin_bits - place, 0));
    return {window, high, middle, rest << Kokkos::min(place, +bin_bits)};
  }

  // Rounds `rest / 2^places` to the nearest, with ties to even, and leaves the remainder.
  KOKKOS_FORCEINLINE_FUNCTION static int64_t take_digit(int64_t& rest, int places) {
    int64_t const digit =
        (2 * rest + (int64_t(1) << places) - 1 + (rest >> places & 1)) >> (places + 1);
    rest -= digit << places;
    return digit;
  }

  // Masks, since items near the edge of a bin would make a branch unpredictable.
  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION static void drop_bins(Word (&words)[3], int count) {
    Word const none = -Word(count == 0);
    Word const one = -Word(count == 1);
    words[0] = (words[0] & none) | (words[1] & one) | (words[2] & -Word(count == 2));
    words[1] = (words[1] & none) | (words[2] & one);
    words[2] &= none;
  }

  KOKKOS_FUNCTION void raise_to(int window) {
    drop_bins(low_words_, window - window_);
    drop_bins(high_words_, window - window_);
    window_ = window;
  }

  template <int K>
  KOKKOS_FORCEINLINE_FUNCTION void add_bin(Binned const& other) {
    low_words_[K] += other.low_words_[K];
    high_words_[K] += other.high_words_[K] + (low_words_[K] < other.low_words_[K] ? 1U : 0U);
  }

  // What bin `K` would carry to the next.
  template <int K>
  KOKKOS_FORCEINLINE_FUNCTION int64_t overflow() const {
    return int64_t(std::int32_t(high_words_[K])) << (64 - bin_bits) |
           int64_t(low_words_[K] >> bin_bits);
  }

  KOKKOS_FORCEINLINE_FUNCTION Bits non_finite_bits() const {
    if (low_words_[1] == 0) return infinity_bits;
    return infinity_bits | (low_words_[2] == 0 ? sign_bit : Bits(1) << (precision - 2));
  }

  KOKKOS_FUNCTION Bits finite_bits() const {
    // The magnitude, in three words.
    Limbs const sum = limbs();
    auto const sign = uint64_t(sum.top >> 63);
    uint64_t low = uint64_t(sum.low | sum.middle << 40);
    uint64_t middle = uint64_t(sum.middle >> 24 | sum.high << 16 | sum.top << 56);
    uint64_t high = (uint64_t(sum.top >> 8) ^ sign) - ((low | middle) == 0 ? sign : 0);
    middle = (middle ^ sign) - (low == 0 ? sign : 0);
    low = (low ^ sign) - sign;
    if ((high | middle | low) == 0) return 0;

    // Its first 64 bits, the last of which also tells whether any more are set.
    int exponent = lowest_place + window_ * bin_bits + 191;
    for (; high == 0; exponent -= 64) {
      high = middle;
      middle = low;
      low = 0;
    }
    int const zeros = Kokkos::Experimental::countl_zero_builtin(high);
    exponent -= zeros;
    uint64_t const first =
        high << zeros | middle >> 1 >> (63 - zeros) | uint64_t((middle << zeros | low) != 0);

    // The hidden bit, and a carry from rounding, add to the exponent.
    int const dropped = 64 - precision + Kokkos::max(lowest_normal - exponent, 0);
    uint64_t const kept = first >> dropped;
    bool const up = (first << (64 - dropped) | (kept & 1)) > uint64_t(1) << 63;
    uint64_t const bits = (uint64_t(Kokkos::max(exponent - lowest_normal, 0)) << (precision - 1)) +
                          kept + uint64_t(up);
    return Bits(Kokkos::min(bits, uint64_t(infinity_bits))) | (Bits(sign) & sign_bit);
  }

  // Each bin is a signed integer of 96 bits.
  uint64_t low_words_[3];
  std::uint32_t high_words_[3];
  int window_;
};

template <class T>
struct Unbinned : std::type_identity<T> {};
template <class Real>
struct Unbinned<Binned<Real>> : std::type_identity<Real> {};

/// The type that a user gets from an accumulator.
template <class T>
using ResultOf = typename Unbinned<T>::type;

template <class T>
concept AnyBinned = !std::is_same_v<T, ResultOf<T>>;

}  // namespace Upsweep::Impl
