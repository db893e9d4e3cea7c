#pragma once

#include <upsweep/core/steady_sum.hpp>
#include <upsweep/team/shuffle.hpp>

namespace Upsweep::Impl {

__device__ inline int lane_index() { return int(threadIdx.x % warp_size); }
__device__ inline int warp_index() { return int(threadIdx.x / warp_size); }

/// Inclusive scan over the first `lanes` lanes; all lanes call it. CUB's `WarpScan` would apply the
/// operator in the other lanes too, and to lanes that have no predecessor.
template <int MostLanes = warp_size, class T, class Op>
__device__ T warp_scan(T value, Op const& op, int lanes) {
#pragma unroll
  for (int distance = 1; distance < MostLanes; distance *= 2) {
    T const earlier = shuffle_up(value, distance);
    if (lane_index() >= distance && lane_index() < lanes) value = op(earlier, value);
  }
  return value;
}

/// The last lane of the lower half of this lane's group of `2 * distance`. Where the upper half
/// folds in that lane at each step (Sklansky's scan), sums nest as a `RealSum` needs.
__device__ inline int lower_half_end(int distance) {
  return (lane_index() & ~(2 * distance - 1)) + distance - 1;
}

template <class T, class Op>
__device__ T nested_warp_scan(T value, Op const& op, int lanes) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    T const earlier = shuffle_from(value, distance - 1, whole_warp, 2 * distance);
    if ((lane_index() & distance) != 0 && lane_index() < lanes) value = op(earlier, value);
  }
  return value;
}

/// The sum of all lanes, in each.
template <class T>
__device__ T warp_sum(T value) {
#pragma unroll
  for (int bit = 1; bit < warp_size; bit *= 2) value += __shfl_xor_sync(whole_warp, value, bit);
  return value;
}

/// The largest of all lanes, in each.
__device__ inline int warp_max(int value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(whole_warp, value);
#else
  return shuffle_from(warp_scan(value, Max{}, warp_size), warp_size - 1);
#endif
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
template <>
__device__ inline int warp_sum(int value) {
  return __reduce_add_sync(whole_warp, value);
}
#endif

}  // namespace Upsweep::Impl
