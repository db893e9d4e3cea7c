#pragma once

#include <upsweep/team/shuffle.hpp>

namespace Upsweep::Impl {

__device__ inline int lane_index() { return int(threadIdx.x) % warp_size; }
__device__ inline int warp_index() { return int(threadIdx.x) / warp_size; }

/// Inclusive scan over the first `lanes` lanes; all lanes call it. CUB's `WarpScan` would apply the
/// operator in the other lanes too, and to lanes that have no predecessor.
template <class T, class Op>
__device__ T warp_scan(T value, Op const& op, int lanes) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    T const earlier = shuffle_up(value, distance);
    if (lane_index() >= distance && lane_index() < lanes) value = op(earlier, value);
  }
  return value;
}

}  // namespace Upsweep::Impl
