// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// One thread's segmented scan of a tile, from a flag for each item that says whether it is the head
// of a segment. The tile is cut into windows of a fixed size. Consecutive windows without a head
// get a plain scan. In the others, the flags mask the steps of a vector scan, so that no branch
// depends on the lengths of the segments.

#include <upsweep/backend/host/compress.hpp>
#include <upsweep/backend/host/run.hpp>
#include <upsweep/backend/jobs/segmented.hpp>

namespace Upsweep::Impl {

inline constexpr int window_items = HostTuning::window_items;

/// A byte for each item of a tile, which is 1 for a head, and zeros up to the end of its window.
template <int TileItems>
class TileHeadFlags {
 public:
  unsigned char* data() { return bytes_; }

  void clear(int begin, int count) {
    std::memset(bytes_ + begin, 0, ceil_div(count, window_items) * window_items - begin);
  }

  bool any_in_window(int begin) const {
    std::uint64_t any = 0;
    for (int k = 0; k < window_items; k += 8) any |= word(begin + k);
    return any != 0;
  }

  /// The place of the last head of `count` items, or -1.
  int last(int count) const {
    int end = int(ceil_div(count, window_items)) * window_items;
    while (end > 0 && !any_in_window(end - window_items)) end -= window_items;
    while (end > 0 && word(end - 8) == 0) end -= 8;
    while (end > 0 && bytes_[end - 1] == 0) --end;
    return end - 1;
  }

  int sum(int count) const {
    int heads = 0;
    for (int begin = 0; begin < count; begin += window_items / 2) {
      std::uint64_t lanes = 0;  // no byte of it, nor their sum, passes 255
      for (int k = 0; k < window_items / 2; k += 8) lanes += word(begin + k);
      heads += int(lanes * 0x0101010101010101U >> 56);
    }
    return heads;
  }

 private:
  std::uint64_t word(int at) const {
    std::uint64_t eight = 0;
    std::memcpy(&eight, bytes_ + at, 8);
    return eight;
  }

  alignas(64) unsigned char bytes_[TileItems + window_items];
};

/// The cap of a tile's last segment, which starts at item `from` of the tile or before.
template <class T, class Op>
struct OpenCap {
  int from = 0;
  Cap<T, Op> cap = {};

  OpenCap() = default;
  template <class Fold>
  OpenCap(int head, Maybe<Fold> const& through, bool non_negative)
      : from(head), cap(through.value.value, through.present && non_negative) {}
};

/// Scans a whole window, from item `first` on. `folds[k]` is the fold before item `k`; the first is
/// given. The `cap` holds from item `open` of the window on.
template <class Job, class T, class AnyCap>
void scan_whole_window(Job const job, int64_t first, unsigned char const* __restrict flags,
                       T* folds, [[maybe_unused]] int open, [[maybe_unused]] AnyCap const cap) {
  constexpr bool nested = RealSum<decltype(job.op), T> && Job::writes;
  using S = Simd<T, decltype(job.op)>;
  using V = typename S::V;
  using Mask = std::conditional_t<sizeof(T) == 4, std::int32_t, int64_t>;
  using Masks = Simd<Mask, BitOr>;
  using M = typename Masks::V;
  alignas(64) Mask heads[window_items];
  for (int k = 0; k < window_items; ++k) heads[k] = flags[k];

  V const neutral = S::neutral();
  V const empty = S::all(job.seed.value);
  V const seed = job.seed.present ? empty : neutral;
  V before = S::all(folds[0]);
  for (int k = 0; k < window_items; k += S::width) {
    M const head = Masks::load(Contiguous<Mask const>{heads}, k);
    M has_head = head;  // whether a lane's fold reaches back to a head
    V v = S::apply(head ? seed : neutral, S::load(job.in, first + k));
    S::for_each_doubling([&]<int Step>(std::integral_constant<int, Step>) {
      v = has_head ? v : S::apply(S::template earlier<1 << Step, nested>(neutral, v), v);
      has_head |= Masks::template earlier<1 << Step, nested>(M{}, has_head);
    });
    v = has_head ? v : S::apply(before, v);
    if constexpr (nested) {
      if (k + S::width > open) [[unlikely]] {
        M const places = Masks::load(Multiples<Mask>{}, k);
        v = places >= open ? cap(v) : v;
      }
    }
    S::store(Contiguous<T>{folds + 1}, k, v);
    if constexpr (Job::writes) {
      V const exclusive = head ? empty : S::template shift<1>(before, v);
      S::store(job.out, first + k, job.inclusive ? v : exclusive);
    }
    before = S::all(T(v[S::width - 1]));
  }
}

/// The same for any operator and any `count`.
template <class Job, class T, class AnyCap>
void scan_window(Job const job, int64_t first, unsigned char const* flags, int count, T* folds,
                 int open, AnyCap const cap) {
  if constexpr (Vectorises<decltype(job.op), T>) {
    if (count == window_items) return scan_whole_window(job, first, flags, folds, open, cap);
  }
  T before = folds[0];
  for (int k = 0; k < count; ++k) {
    T sum = job.advance(flags[k] != 0, before, job.in(first + k));
    if (k >= open) sum = cap(sum);
    job.out(first + k, job.inclusive ? sum : flags[k] != 0 ? job.seed.value : before);
    folds[k + 1] = before = sum;
  }
}

/// For `reproducible` sums, whose runs are far cheaper than their items one by one. It leaves only
/// the folds before the heads, and the last.
template <class Job, class T, class AnyCap>
requires InDigitBlocks<decltype(Job::in)>
void scan_window(Job const job, int64_t first, unsigned char const* flags, int count, T* folds,
                 int /*open*/, AnyCap) {
  for (int begin = 0, end = 0; begin < count; begin = end) {
    for (end = begin + 1; end < count && flags[end] == 0;) ++end;
    Maybe<T> const carry = flags[begin] != 0 ? job.seed : Maybe<T>{folds[begin], true};
    if constexpr (Job::writes) {
      folds[end] =
          scan_run(job.in, job.out, job.op, first + begin, end - begin, carry, job.inclusive, 0);
    } else {
      folds[end] = combine(job.op, carry, fold_run(job.in, first + begin, end - begin, job.op));
    }
  }
}

/// Segmented sums of integers. Each is the difference of a plain scan's values at the two ends of
/// its segment, and that scan is several times cheaper than a segmented one.
template <class Job>
concept ByDifferences = !Job::writes && Subtracts<ValueOf<Job>, decltype(Job::op)>;

/// A plain scan of `count` items from `first` on: `folds[k + 1]` is `folds[k]` plus item `k`.
template <class In, class T>
void scan_past_heads(In const& in, int64_t first, int count, T* folds) {
  int const whole = count / Simd<T, Sum>::width * Simd<T, Sum>::width;
  scan_vectors<true, Sum>(in, first, Contiguous<T>{folds}, 1, whole, folds[0],
                          HostTuning::stream_ahead);
  for (int k = whole; k < count; ++k) folds[k + 1] = Sum{}(folds[k], in(first + k));
}

/// Turns the values of a plain scan at the ends of consecutive segments into their folds. The scan
/// starts from the fold of the first segment so far, which has the seed in it.
template <class T>
class Differencer {
 public:
  explicit Differencer(T seed) : seed_(seed), start_(seed) {}

  T operator()(T end) { return between(std::exchange(start_, end), end); }

  /// In place. From the end, so that the loop can be vectorised.
  void apply(T* __restrict ends, int count) {
    T const start = std::exchange(start_, ends[count - 1]);
    for (int k = count - 1; k > 0; --k) ends[k] = between(ends[k - 1], ends[k]);
    ends[0] = between(start, ends[0]);
  }

 private:
  T between(T start, T end) const {
    return T(Wrapping<T>(end) - Wrapping<T>(start) + Wrapping<T>(seed_));
  }

  T seed_;
  T start_;
};

/// Scans `count` items from `first` on, after `carry`, and returns the last fold. For each window
/// with a head, calls `visit(begin, size, folds)`, where `folds[k]` is the fold before item
/// `begin + k` of the tile. Items `ahead` further on are prefetched. If the job is `ByDifferences`,
/// the folds are those of a plain scan, and do not restart at heads.
template <class Job, class Heads, class T, class Visit>
T scan_tile_by_heads(Job const& job, int64_t first, int count, Heads& flags, T carry, int64_t ahead,
                     OpenCap<T, decltype(Job::op)> const& open, Visit const& visit) {
  Buffer<T, window_items> folds;
  for (int begin = 0; begin < count; begin += window_items) {
    int const from = begin;
    while (begin < count && !flags.any_in_window(begin)) begin += window_items;
    if (int const size = Kokkos::min(begin, count) - from; size > 0) {
      if constexpr (Job::writes) {
        carry = scan_run(job.in, job.out, job.op, first + from, size, Maybe<T>{carry, true},
                         job.inclusive, ahead, from >= open.from ? open.cap : decltype(open.cap)());
      } else {
        carry = job.op(carry, fold_run(job.in, first + from, size, job.op));
      }
    }
    if (begin >= count) break;

    int const size = Kokkos::min(count - begin, window_items);
    folds.data()[0] = carry;
    if constexpr (ByDifferences<Job>) {
      scan_past_heads(job.in, first + begin, size, folds.data());
    } else {
      prefetch(job.in, first + begin + HostTuning::stream_ahead, window_items);
      scan_window(job, first + begin, flags.data() + begin, size, folds.data(), open.from - begin,
                  open.cap);
    }
    carry = folds.data()[size];
    if constexpr (Job::reduces) visit(begin, size, folds.data());
  }
  return carry;
}

/// The same for a job that wants no folds of segments, with streaming stores where they pay.
template <class Job, class Heads, class T>
void write_tile_by_heads(Job const& job, int64_t first, int count, Heads& flags, T const& carry,
                         int64_t ahead, OpenCap<T, decltype(Job::op)> const& open) {
  using Op = decltype(job.op);
  auto const write = [&](auto const& out) {
    scan_tile_by_heads(
        segmented_job(job.n, job.in, out, Discard{}, job.op, job.seed, job.inclusive), first, count,
        flags, carry, ahead, open, Discard{});
  };
  if constexpr (Vectorises<Op, T>) {
    if (first % Simd<T, Op>::width == 0)
      return with_fastest_stores<Op, T>(job.in, job.out, job.n, write);
  }
  write(job.out);
}

/// What a tile publishes: the fold of its last segment, from `begin` up to the tile's `end`.
template <class Job, class T = ValueOf<Job>>
T fold_open_segment(Job const& job, int64_t begin, int64_t end, bool is_head, bool& non_negative) {
  if (begin == end) return blank<T>();
  T const sum = fold_tile(job, begin, end - begin, non_negative);
  return is_head ? combine(job.op, job.seed, sum) : sum;
}

/// Items in a tile of a segmented scan. Items count as 4 bytes at least, which bounds the room for
/// their flags.
template <class T>
inline constexpr int host_segmented_tile_items = HostTuning::tile_bytes /
                                                 std::max<int>(sizeof(T), 4);

}  // namespace Upsweep::Impl
