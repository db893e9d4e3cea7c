// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// `Binned` sums in floating point, for a run of items over which the window does not move. A double
// holds a digit with 13 bits to spare, so a run's digits add exactly, and the results are those of
// `Binned` to the bit. There is no product, so there is nothing to contract into an FMA.

#include <upsweep/core/accumulator.hpp>

namespace Upsweep::Impl {

/// The source of the items that a source of `Binned` converts.
template <class Real, class Op, class Source>
auto reals_of(Converted<Binned<Real>, Op, Source> const& in) {
  return operands_of<Real>(in.source);
}

template <class Real, class Op, class Source>
auto reals_of(Reversed<Converted<Binned<Real>, Op, Source>> const& in) {
  return reversed_if<true>(reals_of(in.sequence), in.last + 1);
}

template <class In>
concept GivesReals = requires(In in) {
  reals_of(in);
};

/// Whether a sink of `Binned` sums keeps only their rounded values.
template <class Out>
inline constexpr bool takes_reals = !is_wanted<Out> || requires {
  requires Number<typename Out::value_type>;
};
template <class Out>
inline constexpr bool takes_reals<Rounded<Out>> = true;
template <class Out>
inline constexpr bool takes_reals<Reversed<Out>> = takes_reals<Out>;

/// The digits of this many items add to at most 2^50 last places of their bin.
inline constexpr int max_digit_run = 2048;

/// Whether doubles can serve a window. Higher ones could overflow.
KOKKOS_FORCEINLINE_FUNCTION bool fits_doubles(int window) { return window >= 0 && window <= 48; }

inline constexpr int exponent_mask = 0x7ff00000;  // of a double's high word

/// The window of a run, from the largest exponent and the conjunction of its items' high words.
/// Where all might be -0.0, it is one that does not fit doubles.
KOKKOS_FORCEINLINE_FUNCTION int window_of_run(int largest, int conjunction) {
  return largest == 0 && conjunction < 0 ? negative_zero_window : window_of_exponent(largest >> 20);
}

/// The digits of an item, or their sums, at their true scale. `V` is a double or a vector of them.
template <class V>
struct Digits {
  V high, middle, low;

  KOKKOS_FORCEINLINE_FUNCTION friend Digits operator+(Digits const& a, Digits const& b) {
    return {opaque(a.high + b.high), opaque(a.middle + b.middle), opaque(a.low + b.low)};
  }

  KOKKOS_FORCEINLINE_FUNCTION friend Digits operator-(Digits const& a, Digits const& b) {
    return {opaque(a.high - b.high), opaque(a.middle - b.middle), opaque(a.low - b.low)};
  }
};

/// A window that fits doubles.
class DigitWindow {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit DigitWindow(int window)
      : window_(window), anchors_{anchor(0), anchor(1), anchor(2)} {}

  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION Digits<V> split(V item) const {
    V const high = nearest(item, 2);
    V const rest = opaque(item - high);
    V const middle = nearest(rest, 1);
    return {high, middle, nearest(opaque(rest - middle), 0)};
  }

  /// From the digits of up to `max_digit_run` items.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Binned<Real> binned(Digits<double> const& sum) const {
    return {window_, count(sum.high, 2), count(sum.middle, 1), count(sum.low, 0)};
  }

  /// A sum that a run can add its digits to, and the part of it that is too `far` above them.
  struct Carry {
    double far;
    Digits<double> near;
  };

  KOKKOS_FORCEINLINE_FUNCTION Carry carry(Limbs sum) const {
    if (sum.top >= -2048 && sum.top < 2048) {
      sum.high += sum.top << bin_bits;
      sum.top = 0;
    }
    return {scaled(sum.top, 3), {scaled(sum.high, 2), scaled(sum.middle, 1), scaled(sum.low, 0)}};
  }

 private:
  // A sum with this has the same last place as the bin, for any addend within 2^51 of those.
  KOKKOS_FORCEINLINE_FUNCTION int64_t anchor_bits(int bin) const {
    return int64_t(((window_ + bin) * bin_bits + 1) << 20 | 1 << 19) << 32;
  }

  KOKKOS_FORCEINLINE_FUNCTION double anchor(int bin) const {
    return opaque(__builtin_bit_cast(double, anchor_bits(bin)));
  }

  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION V nearest(V x, int bin) const {
    return opaque(opaque(x + anchors_[bin]) - anchors_[bin]);
  }

  KOKKOS_FORCEINLINE_FUNCTION int64_t count(double x, int bin) const {
    return __builtin_bit_cast(int64_t, opaque(x) + anchor(bin)) - anchor_bits(bin);
  }

  KOKKOS_FORCEINLINE_FUNCTION double scaled(int64_t places, int bin) const {
    return opaque(__builtin_bit_cast(double, anchor_bits(bin) + places) - anchor(bin));
  }

  int window_;
  double anchors_[3];
};

/// Replaces `a` by `a + b`, and returns the rounding error. `a` is a multiple of `b`'s last place.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V add_with_error(V& a, V b) {
  V const before = a;
  a = opaque(a + b);
  return opaque(b - opaque(a - before));
}

/// `a + b`, or if that is inexact, its odd neighbour. A later rounding to fewer bits then comes out
/// as that of the exact sum would. `Bits` is `V` with unsigned lanes.
template <class Bits, class V>
KOKKOS_FORCEINLINE_FUNCTION V add_to_odd(V a, V b) {
  V const error = add_with_error(a, b);
  auto const bits = __builtin_bit_cast(Bits, a);
  Bits const too_large = (bits ^ __builtin_bit_cast(Bits, error)) >> 63;
  return error != 0 ? __builtin_bit_cast(V, (bits - too_large) | 1) : a;
}

/// The double that converts to the `Real` nearest `far + sum`. Unless `Far`, `far` is 0.
template <class Real, bool Far, class Bits, class V>
KOKKOS_FORCEINLINE_FUNCTION V round_digits([[maybe_unused]] V far, Digits<V> const& sum) {
  V leading = Far ? far : sum.high;
  // The error is 0 unless `leading` dwarfs all the rest, so the near digits may cancel.
  V const error = add_with_error(leading, Far ? sum.high : sum.middle);
  V const rest = add_to_odd<Bits>(error, Far ? add_to_odd<Bits>(sum.middle, sum.low) : sum.low);
  return sizeof(Real) == 8 ? opaque(leading + rest) : add_to_odd<Bits>(leading, rest);
}

}  // namespace Upsweep::Impl
