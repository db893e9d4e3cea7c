#pragma once

// Exchange of values of any type between the lanes of a CUDA warp.

#include <cstring>
#include <upsweep/core/basics.hpp>

#ifdef KOKKOS_ENABLE_CUDA

namespace Upsweep::Impl {

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = 0xffffffffU;

/// A value as the 32-bit words that lanes and blocks exchange.
template <class T>
struct Words {
  static constexpr int count = (sizeof(T) + 3) / 4;
  unsigned word[count] = {};

  Words() = default;
  __device__ explicit Words(T const& value) { memcpy(word, &value, sizeof(T)); }

  __device__ T value() const {
    T result = blank<T>();
    memcpy(static_cast<void*>(&result), word, sizeof(T));
    return result;
  }
};

/// The value of the lane `distance` below, within groups of `width` lanes; a lane's own if there
/// is none.
template <class T>
__device__ T shuffle_up(T const& value, int distance, unsigned mask = whole_warp,
                        int width = warp_size) {
  Words<T> words(value);
#pragma unroll
  for (unsigned& word : words.word) word = __shfl_up_sync(mask, word, distance, width);
  return words.value();
}

template <class T>
__device__ T shuffle_from(T const& value, int lane, unsigned mask = whole_warp,
                          int width = warp_size) {
  Words<T> words(value);
#pragma unroll
  for (unsigned& word : words.word) word = __shfl_sync(mask, word, lane, width);
  return words.value();
}

}  // namespace Upsweep::Impl

#endif
