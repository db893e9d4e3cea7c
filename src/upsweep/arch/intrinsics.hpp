// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the GPU kernels need of the hardware. A warp, which AMD calls a wavefront, has `warp_size`
// lanes, and a `LaneMask` has a bit for each. Beside the names in `simt.hpp`, each vendor supplies:
//
//   sync_lanes(lanes)             a barrier among those lanes, which orders their memory accesses
//   ballot(vote)                  the lanes of the warp whose vote is true
//   lanes_that_agree(lanes, x, b) those of `lanes` whose `x` has the same bit `b` as this lane's
//   word_from, _from_below, _from_above, _from_mate
//                                 another lane's word, within groups of `width` lanes
//   add_lanes, max_of_lanes       reductions in one instruction, if UPSWEEP_IMPL_WARP_REDUCES
//   store_relaxed, load_relaxed   one or two words that other blocks see at once, each atomically
//   pause_lane<nanoseconds>()     for a loop that polls
//   start_copy_to_shared<bytes>, finish_copies_to_shared
//                                 an aligned copy from global memory, which may run in the
//                                 background
//   store_streaming(to, from)     16 aligned bytes that will not be read again soon
//   prefetch_to_l2(data, bytes)   a hint
//   hide_from_compiler(value)     makes it forget what it knows of the value
//   float_to_double, double_to_float
//                                 conversions that keep subnormal numbers
//
// This file adds the shuffles of whole items, and the one scan that is made of them.

#include <upsweep/arch/config.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <upsweep/arch/cuda.hpp>
#elif defined(KOKKOS_ENABLE_HIP)
#include <upsweep/arch/hip.hpp>
#else
#include UPSWEEP_IMPL_EMULATED_GPU
#endif

namespace Upsweep::Impl {

inline constexpr LaneMask whole_warp = ~LaneMask(0);

__device__ inline void sync_warp() { sync_lanes(whole_warp); }

/// A value as the 32-bit words that lanes and blocks exchange.
template <class T>
struct Words {
  static constexpr int count = (sizeof(T) + 3) / 4;
  unsigned word[count] = {};

  Words() = default;
  __device__ explicit Words(T const& value) {
    memcpy(word, static_cast<void const*>(&value), sizeof(T));
  }

  __device__ T value() const {
    T result = blank<T>();
    memcpy(static_cast<void*>(&result), word, sizeof(T));
    return result;
  }
};

template <class T, class Move>
__device__ __forceinline__ T move_words(T const& value, Move const& move) {
  Words<T> words(value);
#pragma unroll
  for (unsigned& word : words.word) word = move(word);
  return words.value();
}

/// The value of the lane `distance` below, within groups of `width` lanes; a lane's own if there
/// is none.
template <class T>
__device__ T shuffle_up(T const& value, int distance, LaneMask lanes = whole_warp,
                        int width = warp_size) {
  return move_words(value, [=](unsigned w) { return word_from_below(w, distance, lanes, width); });
}

template <class T>
__device__ T shuffle_down(T const& value, int distance, LaneMask lanes = whole_warp,
                          int width = warp_size) {
  return move_words(value, [=](unsigned w) { return word_from_above(w, distance, lanes, width); });
}

template <class T>
__device__ T shuffle_from(T const& value, int lane, LaneMask lanes = whole_warp,
                          int width = warp_size) {
  return move_words(value, [=](unsigned w) { return word_from(w, lane, lanes, width); });
}

/// The value of the lane whose index differs from this one's by `bit`.
template <class T>
__device__ T shuffle_xor(T const& value, int bit) {
  return move_words(value, [=](unsigned w) { return word_from_mate(w, bit); });
}

/// Which lanes scan together: those of a group of `width` that are `stride` apart, from its lane
/// `column` on. `lanes` are all that make the call.
struct ScanLanes {
  int stride = 1;
  int column = 0;
  int width = warp_size;
  LaneMask lanes = whole_warp;
};

/// An inclusive scan across lanes, in steps of doubling `distance`. At each step, a lane for which
/// `takes(distance)` holds folds in the partial result of an earlier lane, so the operator sees
/// only real items. That is the lane `distance` below (Kogge and Stone's scan). For sums that must
/// be `Nested`, it is the last in the lower half of a group of `2 * distance` (Sklansky's).
/// Only a `Strided` scan may have a stride other than 1.
template <bool Nested, int MostLanes = warp_size, bool Strided = false, class T, class Op,
          class Takes>
__device__ __forceinline__ T scan_across_lanes(T value, Op const& op, Takes const& takes,
                                               ScanLanes const shape = {}) {
  auto const step = [&](int distance) {
    T const earlier = Nested ? shuffle_from(value, distance - shape.stride + shape.column,
                                            shape.lanes, 2 * distance)
                             : shuffle_up(value, distance, shape.lanes, shape.width);
    if (takes(distance)) value = op(earlier, value);
  };
  if constexpr (Strided) {
    // Unrolled, each step would hold registers for its lane and its test, and fewer blocks would
    // run.
#pragma unroll 1
    for (int distance = shape.stride; distance < shape.width; distance *= 2) step(distance);
  } else {
#pragma unroll
    for (int distance = 1; distance < MostLanes; distance *= 2) {
      if (distance >= shape.width) break;
      step(distance);
    }
  }
  return value;
}

}  // namespace Upsweep::Impl
