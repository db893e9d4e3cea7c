// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scans and sums over the lanes of a warp. All lanes make each call.

#include <upsweep/arch/intrinsics.hpp>
#include <upsweep/core/steady_sum.hpp>

namespace Upsweep::Impl {

__device__ inline int lane_index() { return int(thread_index() % warp_size); }
__device__ inline int warp_index() { return int(thread_index() / warp_size); }
__device__ inline LaneMask lanes_below() { return (LaneMask(1) << lane_index()) - 1; }

/// An inclusive scan over the first `lanes` lanes. The vendors' warp scans would apply the operator
/// in the other lanes too.
template <int MostLanes = warp_size, class T, class Op>
__device__ T warp_scan(T const& value, Op const& op, int lanes) {
  return scan_across_lanes<false, MostLanes>(value, op, [lanes](int distance) {
    return lane_index() >= distance && lane_index() < lanes;
  });
}

/// The same, with sums that nest as a `RealSum` needs.
template <class T, class Op>
__device__ T nested_warp_scan(T const& value, Op const& op, int lanes) {
  return scan_across_lanes<true>(value, op, [lanes](int distance) {
    return (lane_index() & distance) != 0 && lane_index() < lanes;
  });
}

/// The sum of all lanes, in each.
template <class T>
__device__ T warp_sum(T value) {
#ifdef UPSWEEP_IMPL_WARP_REDUCES
  if constexpr (std::is_same_v<T, int>) {
    return add_lanes(value);
  } else
#endif
  {
#pragma unroll
    for (int bit = 1; bit < warp_size; bit *= 2) value += shuffle_xor(value, bit);
    return value;
  }
}

/// The largest of all lanes, in each.
__device__ inline int warp_max(int value) {
#ifdef UPSWEEP_IMPL_WARP_REDUCES
  return max_of_lanes(value);
#else
  return shuffle_from(warp_scan(value, Max{}, warp_size), warp_size - 1);
#endif
}

/// `partition_point` by a whole warp, which needs fewer loads in turn.
template <class Predicate>
__device__ int64_t warp_partition_point(int64_t begin, int64_t end, Predicate const& is_before) {
  while (begin < end) {
    int64_t const stride = (end - begin + warp_size - 1) / warp_size;
    int64_t const probe = begin + (lane_index() + 1) * stride - 1;
    begin += stride * count_bits(ballot(probe < end && is_before(probe)));
    end = min(end, begin + stride - 1);
  }
  return begin;
}

}  // namespace Upsweep::Impl
