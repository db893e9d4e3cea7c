// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Folding and scanning consecutive items on one thread. Where the operator and the type allow, a
// vector's lanes are scanned in log2(width) steps of shifting and combining (Hillis and Steele's
// scan, or Sklansky's for floating-point sums). Anything else goes item by item.

#include <upsweep/backend/host/binned.hpp>
#include <upsweep/backend/host/prefetch.hpp>
#include <upsweep/backend/host/vector.hpp>
#include <upsweep/backend/jobs/scan.hpp>
#include <upsweep/core/accumulator.hpp>

namespace Upsweep::Impl {

/// Runs are cut into blocks, which bounds the rounding error of a sum and paces prefetching.
template <class T, class Op>
inline constexpr int64_t block_items = Vectorises<Op, T> ? 1024 / sizeof(T) : 64;

/// With `ChecksSigns`, it clears `*non_negative` if an item is negative.
template <bool ChecksSigns, class In, class Op>
auto fold_block(In const& in, int64_t first, int64_t count, Op const& op,
                [[maybe_unused]] bool* non_negative) {
  using T = ValueOf<In>;
  auto const item = [&](int64_t i) {
    T const x = in(i);
    if constexpr (ChecksSigns) *non_negative &= !(x < T(0.F));
    return x;
  };
  // Compilers vectorise an exact fold of computed items better than lane by lane.
  if constexpr (Vectorises<Op, T> && (rounds<T, Op> || std::is_same_v<In, Contiguous<T const>>)) {
    using S = Simd<T, Op>;
    using V = typename S::V;
    constexpr int step = 4 * S::width;  // four chains hide the operator's latency
    if (count >= step) {
      V chain[4] = {S::neutral(), S::neutral(), S::neutral(), S::neutral()};
      [[maybe_unused]] V lowest{};
      int64_t i = first;
      for (; i + step <= first + count; i += step) {
        prefetch(in, i + HostTuning::stream_ahead, step);
        V items[4];
        for (int k = 0; k < 4; ++k) {
          items[k] = S::load(in, i + k * S::width);
          chain[k] = S::apply(chain[k], items[k]);
        }
        if constexpr (ChecksSigns) {
          constexpr auto lower = Simd<T, Min>::apply;
          lowest = lower(lowest, lower(lower(items[0], items[1]), lower(items[2], items[3])));
        }
      }
      if constexpr (ChecksSigns) *non_negative &= !(Simd<T, Min>::fold(lowest) < 0);
      T sum = S::fold(S::apply(S::apply(chain[0], chain[1]), S::apply(chain[2], chain[3])));
      for (; i < first + count; ++i) sum = op(sum, item(i));
      return sum;
    }
  }
  prefetch(in, first + HostTuning::stream_ahead, count);
  T sum = item(first);
  for (int64_t i = first + 1; i < first + count; ++i) sum = op(sum, item(i));
  return sum;
}

/// The fold of `count > 0` items. With `ChecksSigns`, `*non_negative` tells whether none is
/// negative.
template <bool ChecksSigns = false, class In, class Op>
auto fold_run(In const& in, int64_t first, int64_t count, Op const& op,
              bool* non_negative = nullptr) {
  using T = ValueOf<In>;
  constexpr int64_t block = (Vectorises<Op, T> ? 4 : 1) * block_items<T, Op>;
  Maybe<T> sum;
  bool none_negative = true;
  for (int64_t i = first; i < first + count; i += block) {
    append(
        op, sum,
        fold_block<ChecksSigns>(in, i, Kokkos::min(+block, first + count - i), op, &none_negative));
  }
  if (ChecksSigns) *non_negative = none_negative;
  return sum.value;
}

/// The fold of a job's items. If a `Cap` may be needed for them, it also sets `non_negative`.
template <class Job>
auto fold_tile(Job const& job, int64_t first, int64_t count, [[maybe_unused]] bool& non_negative) {
  if constexpr (RealSum<decltype(job.op), ValueOf<Job>> && Job::writes) {
    return fold_run<true>(job.in, first, count, job.op, &non_negative);
  } else {
    return fold_run(job.in, first, count, job.op);
  }
}

/// Integer sums, which a subtraction undoes exactly.
template <class T, class Op>
concept Subtracts = ExactSum<Op, T> && Vectorises<Op, T>;

// Scans whole vectors after `base`, to `out` from `to` on, and returns their own fold. Each lane
// folds a window of the last `width` items, which doubling steps build from this vector and the one
// before, and adds it to its own carry: no shuffle lies on the path from one vector to the next.
template <bool Inclusive, class Op, class In, class Out, class T>
T scan_vectors(In const in, int64_t first, Out const out, int64_t to, int64_t count, T base,
               int64_t ahead) {
  using S = Simd<T, Op>;
  using V = typename S::V;
  V const offset = S::all(base);
  V carry = S::neutral();
  V earlier[4] = {carry, carry, carry, carry};
  for (int64_t k = 0; k < count; k += S::width) {
    if (ahead != 0) prefetch(in, first + k + ahead, S::width);
    V const items = S::load(in, first + k);
    V window = items;
    S::for_each_doubling([&]<int Step>(std::integral_constant<int, Step>) {
      V const shifted = S::template shift<1 << Step>(earlier[Step], window);
      earlier[Step] = window;
      window = S::apply(shifted, window);
    });
    V const next = S::apply(carry, window);
    V result = next;
    if constexpr (!Inclusive && Subtracts<T, Op>) {
      result -= items;
    } else if constexpr (!Inclusive) {
      result = S::template shift<1>(carry, next);
    }
    S::store(out, to + k, S::apply(offset, result));
    carry = next;
  }
  return T(carry[S::width - 1]);
}

// Scans `count > 0` items among themselves, puts `base` before each result, and returns their fold.
template <class In, class Out, class Op, class T>
T scan_after(T const& base, In const& in, Out const& out, Op const& op, int64_t first,
             int64_t count, bool inclusive) {
  T sum = in(first);
  out(first, inclusive ? op(base, sum) : base);
  for (int64_t i = first + 1; i < first + count; ++i) {
    T const next = op(sum, in(i));
    out(i, op(base, inclusive ? next : sum));
    sum = next;
  }
  return sum;
}

// Scans whole vectors of a `RealSum`. Their own sum starts from `own`, and is returned.
template <bool Inclusive, class In, class Out, class T>
T scan_real_vectors(In const in, Out const out, int64_t first, int64_t count, T base, T own,
                    Cap<T, Sum> const cap, int64_t ahead) {
  using S = Simd<T, Sum>;
  using V = typename S::V;
  V const neutral = S::neutral();
  V const offset = S::all(base);
  V carry = S::all(own);
  for (int64_t i = first; i < first + count; i += S::width) {
    if (ahead != 0) prefetch(in, i + ahead, S::width);
    V v = S::load(in, i);
    S::for_each_doubling([&]<int Step>(std::integral_constant<int, Step>) {
      v = S::apply(S::template earlier<1 << Step, true>(neutral, v), v);
    });
    V const next = S::apply(carry, S::last(v));
    V const sums = S::apply(carry, Inclusive ? v : S::template shift<1>(neutral, v));
    S::store(out, i, cap(S::apply(offset, sums)));
    carry = next;
  }
  return carry[0];
}

/// `scan_run` for a floating-point sum. After each block, the block's sum moves from `own` into
/// `base`, and the rounding error of that addition stays in `own`, so that errors do not build up.
template <class In, class Out, class Op, class T>
requires RealSum<Op, T> T scan_run(In const in, Out const out, Op const op, int64_t first,
                                   int64_t count, Maybe<T> carry, bool inclusive, int64_t ahead,
                                   Cap<T, Op> const cap = {}) {
  constexpr int64_t step = Vectorises<Op, T> ? HostTuning::vector_bytes / sizeof(T) : 1;
  int64_t const end = first + count;
  T base = or_neutral(carry);
  T own = neutral<T>();
  auto const one_by_one = [&](int64_t stop) {
    for (; first < stop; ++first) {
      T const before = carry.present ? cap(op(base, own)) : carry.value;
      own = op(own, in(first));
      out(first, inclusive ? cap(op(base, own)) : before);
      carry.present = true;
    }
  };
  if (!carry.present) one_by_one(Kokkos::min(first + step, end));
  while (end - first >= step) {
    int64_t const block = Kokkos::min(block_items<T, Op>, (end - first) / step * step);
    if constexpr (Vectorises<Op, T>) {
      own = inclusive ? scan_real_vectors<true>(in, out, first, block, base, own, cap, ahead)
                      : scan_real_vectors<false>(in, out, first, block, base, own, cap, ahead);
      first += block;
    } else {
      if (ahead != 0) prefetch(in, first + ahead, block);
      one_by_one(first + block);
    }
    own = add_with_remainder(base, own);
  }
  one_by_one(end);
  return cap(op(base, own));
}

/// Scans `count > 0` items after `carry`, and returns the fold. Meanwhile it prefetches the items
/// `ahead` further on, unless that is 0.
template <class In, class Out, class Op, class T>
T scan_run(In const in, Out const out, Op const op, int64_t first, int64_t count, Maybe<T> carry,
           bool inclusive, int64_t ahead, Cap<T, Op> = {}) {
  // Floats take the vector path for every sink, so that all sinks get the same bits.
  constexpr bool vectors =
      Vectorises<Op, T> && (rounds<T, Op> || std::is_base_of_v<Contiguous<T>, Out>);
  constexpr int64_t step = vectors ? HostTuning::vector_bytes / sizeof(T) : 1;
  int64_t const end = first + count;
  if (!carry.present) {
    carry = {serial_scan(first, Kokkos::min(step, count), in, out, op, carry, inclusive), true};
    first += Kokkos::min(step, count);
  }

  // The run's own sum is kept apart from the carry, which may be far larger.
  [[maybe_unused]] Maybe<T> own;
  T last = carry.value;
  for (int64_t block = 0; end - first >= step; first += block) {
    block = (end - first) / step * step;
    if (rounds<T, Op> || !vectors) block = Kokkos::min(block_items<T, Op>, block);
    if (!vectors && ahead != 0) prefetch(in, first + ahead, block);
    if constexpr (vectors || may_add<T, Op>) {
      T const base = own.present ? op(carry.value, own.value) : carry.value;
      T sum = base;
      if constexpr (vectors) {
        sum = inclusive ? scan_vectors<true, Op>(in, first, out, first, block, base, ahead)
                        : scan_vectors<false, Op>(in, first, out, first, block, base, ahead);
      } else {
        sum = scan_after(base, in, out, op, first, block, inclusive);
      }
      append(op, own, sum);
      last = op(base, sum);
    } else {
      last = serial_scan(first, block, in, out, op, Maybe<T>{last, true}, inclusive);
    }
  }
  if (first == end) return last;
  return serial_scan(first, end - first, in, out, op, Maybe<T>{last, true}, inclusive);
}

/// Calls `work(out)`. An output that is large and aligned is passed as `Streamed`, unless it is
/// also the input, whose lines are in cache already.
template <class Op, class T, class In, class Out, class Work>
void with_fastest_stores([[maybe_unused]] In const& in, Out const& out, [[maybe_unused]] int64_t n,
                         Work const& work) {
  if constexpr (InDigitBlocks<In> && std::is_same_v<T, Binned<double>>) {
    with_fastest_stores<Op, double>(reals_of(in), out, n, work);
  } else if constexpr (Vectorises<Op, T> && std::is_same_v<Out, Contiguous<T>>) {
    bool in_place = false;
    if constexpr (std::is_same_v<In, Contiguous<T const>>) in_place = in.data == out.data;
    if (n * int64_t(sizeof(T)) >= HostTuning::min_streaming_bytes && !in_place &&
        reinterpret_cast<std::uintptr_t>(out.data) % HostTuning::vector_bytes == 0) {
      work(Streamed<T>{out});
      finish_streaming();
    } else {
      work(out);
    }
  } else {
    work(out);
  }
}

}  // namespace Upsweep::Impl
