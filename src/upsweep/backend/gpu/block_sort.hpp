// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A block's stable counting sort of any number of items, which it reads twice and does not hold.
// Each warp takes consecutive items and has counters of its own, so a barrier comes only between
// the steps.

#include <upsweep/backend/gpu/block.hpp>

namespace Upsweep::Impl {

/// The lanes that have the same digit as this one, which is not negative. Items that are nearly in
/// order differ only in a few low bits, and the others are not compared.
__device__ inline LaneMask lanes_with_near(int digit) {
  int const highest = warp_max(digit);
  LaneMask lanes = ballot(digit >= 0);
  for (int differ = warp_max(digit >= 0 ? digit ^ highest : 0); differ != 0; differ >>= 1) {
    lanes = lanes_that_agree(lanes, digit, 0);
    digit >>= 1;
  }
  return lanes;
}

/// All threads call `count`, `scan` and `place`, in that order. `read(places, digits, items)` gets
/// a batch of places that do not decrease, also from call to call within a step. A negative digit
/// drops its item.
class BlockCountingSort {
 public:
  static constexpr int batch = GpuTuning::counting_batch;
  using Batch = int[batch];

  /// How many items with a digit other blocks place before this one's, and after them.
  struct Others {
    int before = 0, after = 0;
  };

  /// The block sorts the items from `first` up to `end`.
  __device__ BlockCountingSort(int first, int end, int digits) : digits_(digits) {
    int const share = (end - first + GpuTuning::threads - 1) / GpuTuning::threads * warp_size;
    begin_ = first + warp_index() * share;
    end_ = min(begin_ + share, end);
  }

  /// `visit(digit)` sees each item once, those that are dropped too.
  template <class Read, class Visit>
  __device__ __forceinline__ void count(Read read, Visit const& visit) const {
    int* const own = counters(warp_index());
    for (int d = lane_index(); d < digits_; d += warp_size) own[d] = 0;
    sync_warp();
    for_own_items(read, [&](bool is_item, int digit, int) {
      if (is_item) visit(digit);
      if (is_item && digit >= 0) fetch_add_relaxed(own + digit, 1);
    });
  }

  /// Writes each digit's count, for a block that goes no further.
  __device__ void write_counts(int* counts) const {
    sync_block();
    for (int d = int(thread_index()); d < digits_; d += GpuTuning::threads) {
      int total = 0;
#pragma unroll
      for (int w = 0; w < block_warps; ++w) total += counters(w)[d];
      counts[d] = total;
    }
  }

  /// Calls `put(digit, start)` for each digit, and returns the place after the last item.
  template <class OthersOf, class Put>
  __device__ __forceinline__ int scan(int first_place, OthersOf const& others_of,
                                      Put const& put) const {
    sync_block();
    for (int first = 0; first < digits_; first += GpuTuning::threads) {
      int const d = first + int(thread_index());
      Others const others = d < digits_ ? others_of(d) : Others{};
      int sizes[block_warps];
      int total = others.before + others.after;
#pragma unroll
      for (int w = 0; w < block_warps; ++w) total += sizes[w] = d < digits_ ? counters(w)[d] : 0;
      BlockSum const sum = block_sum(total);
      int start = first_place + sum.before;
      first_place += sum.all;
      if (d >= digits_) continue;
      put(d, start);
      start += others.before;
#pragma unroll
      for (int w = 0; w < block_warps; start += sizes[w++]) counters(w)[d] = start;
    }
    return first_place;
  }

  /// Calls `put(place, item)` for each item that is kept.
  template <class Read, class Put>
  __device__ __forceinline__ void place(Read read, Put const& put) const {
    int* const own = counters(warp_index());
    sync_block();
    for_own_items(read, [&](bool is_item, int given, int item) {
      int const digit = is_item ? given : -1;
      LaneMask const peers = lanes_with_near(digit);
      int const at = digit >= 0 ? own[digit] + count_bits(LaneMask(peers & lanes_below())) : 0;
      sync_warp();
      if (digit >= 0 && peers >> lane_index() == 1) own[digit] = at + 1;
      sync_warp();
      if (digit >= 0) put(at, item);
    });
  }

 private:
  template <class Read, class Visit>
  __device__ __forceinline__ void for_own_items(Read& read, Visit const& visit) const {
    for (int first = begin_; first < end_; first += batch * warp_size) {
      Batch places, digits, items;
#pragma unroll
      for (int k = 0; k < batch; ++k)
        places[k] = min(first + k * warp_size + lane_index(), end_ - 1);
      read(places, digits, items);
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (first + k * warp_size >= end_) break;
        visit(first + k * warp_size + lane_index() < end_, digits[k], items[k]);
      }
    }
  }

  __device__ static int* counters(int warp) {
    UPSWEEP_IMPL_SHARED(all, int[block_warps][GpuTuning::counting_digits]);
    return all[warp];
  }

  int digits_, begin_, end_;
};

}  // namespace Upsweep::Impl
