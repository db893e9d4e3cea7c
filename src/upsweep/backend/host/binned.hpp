// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// `fold_run` and `scan_run` for `reproducible` sums, by binned summation (Demmel and Nguyen,
// "Parallel reproducible summation", 2015; Ahrens, Demmel and Nguyen, "Algorithms for efficient
// reproducible floating point summation", 2020). Each item is split into digits at fixed exponents,
// and the digits of a bin add exactly, in any order. The largest item so far decides which three
// bins are kept: the window. While the window stays the same, a block's digits are added in vectors
// of doubles. Elsewhere, items are added one by one as `Binned`.

#include <limits>
#include <upsweep/arch/config.hpp>
#include <upsweep/backend/host/cap.hpp>
#include <upsweep/backend/host/prefetch.hpp>
#include <upsweep/backend/host/vector.hpp>
#include <upsweep/backend/jobs/digits.hpp>
#include <upsweep/backend/jobs/scan.hpp>

namespace Upsweep::Impl {

/// Sources that take this path. A GPU compiler's device pass also reads host code, and would reject
/// vectors in the functions that `Digits` shares with kernels.
template <class In>
#ifdef UPSWEEP_IMPL_DEVICE_PASS
concept InDigitBlocks = false;
#else
concept InDigitBlocks = GivesReals<In>;
#endif

/// A block of items, as doubles.
template <class Real>
class DigitBlock {
  using S = Simd<double, Sum>;
  using V = typename S::V;
  using Bits = typename Simd<uint64_t, Sum>::V;
  using Reals = Simd<Real, Sum, S::width * sizeof(Real)>;
  using T = Binned<Real>;

 public:
  static constexpr int width = S::width;
  static constexpr int capacity = 1024;  // it stays in L1
  static_assert(capacity <= max_digit_run);

  /// Whether this thread's arithmetic is exact in a window. Programs that are linked with
  /// `-ffast-math` flush subnormals to zero, which would lose digits in the lowest windows. An
  /// addition finds that out without reading any one processor's control register.
  static bool serves(int window) {
    constexpr int lowest_normal = std::numeric_limits<Real>::min_exponent;
    if (!fits_doubles(window)) return false;
    if (lowest_place + window * bin_bits >= lowest_normal) return true;
    volatile double const least = std::numeric_limits<double>::denorm_min();
    return __builtin_bit_cast(uint64_t, least + least) != 0;
  }

  /// Reads `count` items, and returns their window.
  template <class In>
  int load(In const in, int64_t first, int count) {
    using Words = Simd<int, Max>;
    using W = typename Words::V;
    W largest{};
    W conjunction = Words::all(-1);
    auto const keep = [&](int k, typename Reals::V items) {
      V const wide = __builtin_convertvector(items, V);
      S::store(Contiguous<double>{items_}, k, wide);
      largest = Words::apply(largest, W(wide) & exponent_mask);
      conjunction &= W(wide);
    };
    count_ = count;
    int k = 0;
    for (; k + width <= count; k += width) keep(k, Reals::load(in, first + k));
    if (k < count) {
      auto last = typename Reals::V(Reals::all(__builtin_bit_cast(Real, negative_zero)));
      for (int lane = 0; k + lane < count; ++lane) last[lane] = in(first + k + lane);
      keep(k, last);
      k += width;
    }
    S::store(Contiguous<double>{items_}, k, V{});  // for a scan that starts between vectors
    int exponent = 0;
    int signs = -1;
    for (int lane = 0; lane < width; ++lane) {
      exponent = Kokkos::max(exponent, int(Bits(largest)[lane] >> 32));
      signs &= int(Bits(conjunction)[lane] >> 32);
    }
    return window_of_run(exponent, signs);
  }

  /// The sum of the items. It calls `prefetch(k)` for each vector, as does `scan`.
  template <class Prefetch>
  T fold(int window, Prefetch const prefetch) const {
    DigitWindow const bins(window);
    Digits<V> sums{};
    for (int k = 0; k < count_; k += width) {
      prefetch(k);
      sums = sums + bins.split(vector_at(k));
    }
    return bins.binned<Real>({S::fold(sums.high), S::fold(sums.middle), S::fold(sums.low)});
  }

  /// Scans the items from `begin` on, and returns the fold after `carry`.
  template <class Out, class Prefetch>
  T scan(Out const& out, int64_t first, int begin, T const& carry, bool inclusive,
         Prefetch const& prefetch) const {
    DigitWindow const bins(carry.window());
    auto const start = bins.carry(carry.limbs());
    Digits<double> const end =
        start.far != 0 ? scan_from<true>(start, out, first, begin, carry, inclusive, prefetch)
                       : scan_from<false>(start, out, first, begin, carry, inclusive, prefetch);
    return carry + bins.binned<Real>(end - start.near);
  }

 private:
  static constexpr auto negative_zero =
      std::conditional_t<sizeof(Real) == 4, std::uint32_t, uint64_t>(1) << (8 * sizeof(Real) - 1);

  V vector_at(int k) const { return S::load(Contiguous<double const>{items_}, k); }

  template <int K>
  static Digits<V> shift(Digits<V> const& before, Digits<V> const& x) {
    return {S::template shift<K>(before.high, x.high),
            S::template shift<K>(before.middle, x.middle), S::template shift<K>(before.low, x.low)};
  }

  // Each lane has its own carry, as in `scan_vectors`.
  template <bool Far, class Out, class Prefetch>
  [[gnu::flatten]] Digits<double> scan_from(DigitWindow::Carry const start, Out const out,
                                            int64_t first, int begin, T const& carry,
                                            bool inclusive, Prefetch const prefetch) const {
    DigitWindow const bins(carry.window());
    V const far = S::all(start.far);
    Digits<V> sums{S::all(start.near.high), S::all(start.near.middle), S::all(start.near.low)};
    Digits<V> earlier[3] = {};
    V before = round_digits<Real, Far, Bits>(far, sums);
    int const count = count_;
    for (int k = begin; k < count; k += width) {
      prefetch(k);
      Digits<V> recent = bins.split(vector_at(k));
      S::for_each_doubling([&]<int Step>(std::integral_constant<int, Step>) {
        Digits<V> const shifted = shift<1 << Step>(earlier[Step], recent);
        earlier[Step] = recent;
        recent = shifted + recent;
      });
      sums = sums + recent;
      V const after = round_digits<Real, Far, Bits>(far, sums);
      auto const results = __builtin_convertvector(
          inclusive ? after : S::template shift<1>(before, after), typename Reals::V);
      before = after;
      if (k + width <= count) [[likely]] {
        Reals::store(out, first + k, results);
      } else {
        Real rest[width];
        std::memcpy(rest, &results, sizeof(rest));
        for (int lane = 0; k + lane < count; ++lane) out(first + k + lane, rest[lane]);
      }
    }
    return {sums.high[width - 1], sums.middle[width - 1], sums.low[width - 1]};
  }

  alignas(V) double items_[capacity + width];
  int count_ = 0;
};

template <bool ChecksSigns = false, class In, class Op>
requires InDigitBlocks<In>
auto fold_run(In const& in, int64_t first, int64_t count, Op const& op,
              bool* /*non_negative*/ = nullptr) {
  using T = ValueOf<In>;
  using Block = DigitBlock<ResultOf<T>>;
  Block block;
  Maybe<T> sum;
  for (int64_t const end = first + count; first < end; first += Block::capacity) {
    int const size = int(Kokkos::min<int64_t>(end - first, +Block::capacity));
    int const window = block.load(reals_of(in), first, size);
    auto const fetch = [in, first](int k) {
      prefetch(in, first + k + Block::capacity, Block::width);
    };
    append(op, sum,
           Block::serves(window) ? block.fold(window, fetch)
                                 : serial_fold(first, int64_t(size), in, op));
  }
  return sum.value;
}

template <class In, class Out, class Op, class T>
requires InDigitBlocks<In> && takes_reals<Out> T scan_run(In const in, Out const out, Op const op,
                                                          int64_t first, int64_t count,
                                                          Maybe<T> carry, bool inclusive,
                                                          int64_t ahead, Cap<T, Op> = {}) {
  using Block = DigitBlock<ResultOf<T>>;
  Block block;
  // Streamed vectors must stay aligned.
  constexpr int step = std::is_same_v<Out, Streamed<double>> ? Block::width : 1;
  if (ahead == 0) ahead = Block::capacity;
  for (int64_t const end = first + count; first < end; first += Block::capacity) {
    int const size = int(Kokkos::min<int64_t>(end - first, +Block::capacity));
    int const window = block.load(reals_of(in), first, size);
    auto const has_settled = [&] {
      return carry.present && carry.value.window() >= window && Block::serves(carry.value.window());
    };
    int done = 0;
    for (; done < size && !has_settled(); done += step) {
      int64_t const items = Kokkos::min(size - done, +step);
      carry = {serial_scan(first + done, items, in, out, op, carry, inclusive), true};
    }
    if (done >= size) continue;
    auto const fetch = [in, next = first + ahead](int k) { prefetch(in, next + k, Block::width); };
    carry.value = block.scan(out, first, done, carry.value, inclusive, fetch);
  }
  return carry.value;
}

}  // namespace Upsweep::Impl
