// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A tile whose segments are all short needs no scan: a thread folds each from shared memory. The
// few items that the first has before the tile are read again, so the tile waits for no other.

#include <upsweep/backend/gpu/block.hpp>
#include <upsweep/backend/jobs/segmented.hpp>

namespace Upsweep::Impl {

/// Where a segment lies in its tile. Only the first can begin before it.
struct SegmentRange {
  int begin, end;
};

template <class T>
struct ShortSegments {
  static constexpr int longest = GpuTuning::short_segment_bytes / std::max<int>(sizeof(T), 4);

  /// The items before the tile end here.
  SharedArray<T, longest> before;
  int has_long;

  /// Reads the items from `begin` up to the tile, which starts at `first`, if they are few.
  template <class In>
  __device__ void load_before(In const& in, int64_t first, int begin) {
    int const j = int(thread_index()) - longest;
    if (begin >= -longest && j >= begin && j < 0) before[j + longest] = in(first + j);
  }

  /// Lanes whose segments begin a power of two apart would all read one bank. If they `stagger`,
  /// each lets so many turns pass that it has a bank of its own.
  template <class Job, class Values>
  __device__ __forceinline__ T fold(Job const& job, Values& values, SegmentRange range,
                                    bool stagger) {
    if (range.begin == range.end) return job.seed.value;
    T sum = combine(job.op, job.seed,
                    range.begin < 0 ? before[range.begin + longest] : values[range.begin]);
    int next = range.begin + 1;
    for (; next < 0; ++next) sum = job.op(sum, before[next + longest]);
    constexpr int places = sizeof(T) == 4 || sizeof(T) == 8 ? 128 / sizeof(T) : 1;
#pragma unroll 4
    for (int j = next - (stagger ? (next - lane_index()) & (places - 1) : 0); j < range.end; ++j) {
      if (j >= next) sum = job.op(sum, values[j]);
    }
    return sum;
  }
};

}  // namespace Upsweep::Impl
