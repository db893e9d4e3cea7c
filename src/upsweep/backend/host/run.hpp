#pragma once

// Folding and scanning a run of consecutive items on one thread.

#include <upsweep/backend/host/vector.hpp>
#include <upsweep/backend/jobs/scan.hpp>
#include <upsweep/core/accumulator.hpp>

namespace Upsweep::Impl {

/// Runs are cut into blocks, which bounds the rounding error of a sum and paces prefetching.
template <class T, class Op>
inline constexpr int64_t block_items = Vectorises<Op, T> ? 1024 / sizeof(T) : 64;

// Always inlined, because g++ deletes calls to a function that does nothing but prefetch.
template <class Source>
void prefetch(Source const&, int64_t /*first*/, int64_t /*count*/) {}

template <class T>
[[gnu::always_inline]] inline void prefetch(Contiguous<T> const& in, int64_t first, int64_t count) {
  // An integer, since the address may lie past the end.
  auto const begin = reinterpret_cast<std::uintptr_t>(in.data) + first * sizeof(T);
  for (auto line = begin; line < begin + count * sizeof(T); line += HostTuning::cache_line) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<void const*>(line), 0, 2);
  }
}

template <class T, class Op, class Source>
[[gnu::always_inline]] inline void prefetch(Converted<T, Op, Source> const& in, int64_t first,
                                            int64_t count) {
  prefetch(in.source, first, count);
}

template <class Source>
[[gnu::always_inline]] inline void prefetch(Reversed<Source> const& in, int64_t first,
                                            int64_t count) {
  prefetch(in.sequence, in.last + 1 - first - count, count);
}

template <class A, class B>
[[gnu::always_inline]] inline void prefetch(Zipped<A, B> const& in, int64_t first, int64_t count) {
  prefetch(in.first, first, count);
  prefetch(in.second, first, count);
}

/// Whether the grouping of the operands can change a result.
template <class T, class Op>
inline constexpr bool rounds =
    !std::is_integral_v<T> && !OneOf<Op, Min, Max, All, Any, First, Last>;

template <class In, class Op>
auto fold_block(In const& in, int64_t first, int64_t count, Op const& op) {
  using T = ValueOf<In>;
  // Compilers vectorise an exact fold of computed items better than lane by lane.
  if constexpr (Vectorises<Op, T> && (rounds<T, Op> || std::is_same_v<In, Contiguous<T const>>)) {
    using S = Simd<T, Op>;
    constexpr int step = 4 * S::width;  // four chains hide the operator's latency
    if (count >= step) {
      typename S::V chain[4] = {S::neutral(), S::neutral(), S::neutral(), S::neutral()};
      int64_t i = first;
      for (; i + step <= first + count; i += step) {
        for (int k = 0; k < 4; ++k) chain[k] = S::apply(chain[k], S::load(in, i + k * S::width));
      }
      T sum = S::fold(S::apply(S::apply(chain[0], chain[1]), S::apply(chain[2], chain[3])));
      for (; i < first + count; ++i) sum = op(sum, in(i));
      return sum;
    }
  }
  return serial_fold(first, count, in, op);
}

/// The fold of `count > 0` items.
template <class In, class Op>
auto fold_run(In const& in, int64_t first, int64_t count, Op const& op) {
  using T = ValueOf<In>;
  int64_t const block = rounds<T, Op> ? (Vectorises<Op, T> ? 4 : 1) * block_items<T, Op> : count;
  Maybe<T> sum;
  for (int64_t i = first; i < first + count; i += block) {
    append(op, sum, fold_block(in, i, Kokkos::min(block, first + count - i), op));
  }
  return sum.value;
}

// Scans whole vectors from `base`, and returns their own fold. Each group of lanes is scanned
// alone, and keeps its own carry, which grows by the groups that were read since: no broadcast
// across the vector lies on the path from one vector to the next.
template <bool Inclusive, class Op, class In, class Out, class T>
T scan_vectors(In const in, Out const out, int64_t first, int64_t count, T base) {
  using S = Simd<T, Op>;
  using V = typename S::V;
  V const neutral = S::neutral();
  V const offset = S::all(base);
  V carry = neutral;
  V previous = neutral;  // the sums of the last vector's groups
  for (int64_t i = first; i < first + count; i += S::width) {
    V v = S::load(in, i);
    v = S::apply(S::template shift_in_groups<1>(v, neutral), v);
    if constexpr (S::group == 4) v = S::apply(S::template shift_in_groups<2>(v, neutral), v);
    V const sums = S::last_in_groups(v);

    V since = previous;
    [&]<int... K>(std::integer_sequence<int, K...>) {
      ((since = S::apply(since, S::template shift<(K + 1) * S::group>(previous, sums))), ...);
    }
    (std::make_integer_sequence<int, S::width / S::group - 1>());
    carry = S::apply(carry, since);
    previous = sums;

    if constexpr (!Inclusive) v = S::template shift_in_groups<1>(v, neutral);
    S::store(out, i, S::apply(offset, S::apply(carry, v)));
  }
  return T(S::apply(carry, previous)[S::width - 1]);
}

/// Scans `count > 0` items after `carry`, and returns the fold. Meanwhile it prefetches the items
/// `ahead` further on, unless that is 0.
template <class In, class Out, class Op, class T>
T scan_run(In const in, Out const out, Op const op, int64_t first, int64_t count, Maybe<T> carry,
           bool inclusive, int64_t ahead) {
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
    block = Kokkos::min(block_items<T, Op>, (end - first) / step * step);
    if (ahead != 0) prefetch(in, first + ahead, block);
    if constexpr (vectors || (rounds<T, Op> && std::is_same_v<Op, Sum>)) {
      T const base = own.present ? op(carry.value, own.value) : carry.value;
      if constexpr (vectors) {
        T const sum = inclusive ? scan_vectors<true, Op>(in, out, first, block, base)
                                : scan_vectors<false, Op>(in, out, first, block, base);
        append(op, own, sum);
        last = op(base, sum);
      } else {
        append(op, own, serial_fold(first, block, in, op));
        last = serial_scan(first, block, in, out, op, Maybe<T>{base, true}, inclusive);
      }
    } else {
      last = serial_scan(first, block, in, out, op, Maybe<T>{last, true}, inclusive);
    }
  }
  if (first == end) return last;
  return serial_scan(first, end - first, in, out, op, Maybe<T>{last, true}, inclusive);
}

}  // namespace Upsweep::Impl
