// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the two segmented kernels share. A head is the first item of a segment, and each thread has
// a mask with a bit for each of its items that is one. A thread folds its items from its last head
// on. A scan of those folds, which starts again at each head, then gives every thread its prefix
// (Blelloch, "Prefix Sums and Their Applications", 1990).

#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/gpu/prefetch.hpp>
#include <upsweep/backend/gpu/tile.hpp>
#include <upsweep/backend/jobs/segmented.hpp>

namespace Upsweep::Impl {

/// A thread's mask of heads limits its items.
inline constexpr int mask_bits = 32;

/// The fold of the thread's items from its last head on. With `Note`, each item but the first is
/// replaced by that fold of the items before it.
template <bool Note = false, class Job, class Values>
__device__ ValueOf<Job> fold_last_segment(Job const& job, Values& values, int count,
                                          unsigned heads) {
  using T = ValueOf<Job>;
  T sum = blank<T>();
  values.template for_own_items<Note>(count, [&](int k, T& item) {
    bool const head = heads >> k & 1;
    T const next = k == 0 && !head ? item : job.advance(head, sum, item);
    if constexpr (Note) item = sum;
    sum = next;
  });
  return sum;
}

/// `GridScan::prefix` for threads whose last segment folds to `sum`. Returns the fold before the
/// thread's items, and the `heads` before its warp, where the warp has `warp_heads`.
template <class T, class Count, class Job, class Work = Idle>
__device__ Segmented<T, Count> segmented_prefix(GridScan<Segmented<T, Count>>& grid, Job const& job,
                                                T sum, bool has_head, int warp_heads, int active,
                                                bool wanted = true, Work const& meanwhile = {}) {
  // One vote tells each lane how far back its segment reaches, so only values are exchanged.
  int const lane = lane_index();
  bool const real = int(thread_index()) < active;
  LaneMask const votes = ballot(has_head);
  int const reach = real ? min(leading_zeros(votes << (warp_size - 1 - lane)), lane) : 0;
  sum = scan_across_lanes<false>(sum, job.op, [reach](int distance) { return distance <= reach; });
  auto before =
      grid.prefix_of_warps({sum, std::is_same_v<Count, int> ? votes != 0 : warp_heads}, active,
                           segmented_op(job), {{blank<T>(), 0}, false}, wanted, meanwhile)
          .value;
  T const earlier = shuffle_up(sum, 1);
  if (wanted && real && lane > 0) {
    before.value = (votes & lanes_below()) != 0 ? earlier : job.op(before.value, earlier);
  }
  return before;
}

/// Whether a job's kernel must keep its sums from stepping down.
template <class Job>
concept WritesRealSums = Job::writes && RealSum<decltype(Job::op), ValueOf<Job>>;

template <class Job, class Count = int>
using SegmentScan = GridScan<Segmented<ValueOf<Job>, Count>, WritesRealSums<Job>>;

/// The fold before a thread's items, and the ceiling of their results.
template <class Job>
struct SegmentCarry {
  ValueOf<Job> value;
  Ceiling<ValueOf<Job>, decltype(Job::op)> ceiling = {};
};

/// As `segmented_prefix`, for a kernel that goes on to scan the thread's items.
template <class Job, class T>
__device__ SegmentCarry<Job> segment_carry(SegmentScan<Job>& grid, Job const& job, T const& sum,
                                           bool has_head, int active, bool wanted = true) {
  if constexpr (WritesRealSums<Job>) {
    int const lane = lane_index();
    LaneMask const votes = ballot(has_head);
    int const reach = leading_zeros(votes << (warp_size - 1 - lane));
    T const scanned = scan_across_lanes<true>(sum, job.op, [lane, reach](int distance) {
      return (lane & distance) != 0 && (lane & (distance - 1)) < reach;
    });
    T const earlier = shuffle_up(scanned, 1);
    Segmented<T, int> through{scanned, reach <= lane};
    Segmented<T, int> before{lane > 0 ? earlier : neutral<T>(), (votes & lanes_below()) != 0};
    grid.nest(before, through, active, segmented_op(job));
    return {before.value, {has_head ? sum : job.op(before.value, sum), through.value}};
  } else {
    return {segmented_prefix(grid, job, sum, has_head, 0, active, wanted).value};
  }
}

/// Replaces each of the thread's items by `result(head, fold before it, fold up to it)`.
template <class Job, class Values, class Result>
__device__ void scan_own_items(Job const& job, Values& values, int count, unsigned heads,
                               SegmentCarry<Job> const& carry, Result const& result) {
  using T = ValueOf<Job>;
  T sum = carry.value;
  if constexpr (WritesRealSums<Job>) {
    // As in a `BlockFold`, but a head drops the start.
    T start = carry.value;
    T own = neutral<T>();
    T const seed = or_neutral(job.seed);
    values.template for_own_items<true>(count, [&](int k, T& item) {
      bool const head = heads >> k & 1;
      if (head) start = neutral<T>();
      own = job.op(head ? seed : own, item);
      T const next = carry.ceiling(job.op(start, own));
      item = result(head, sum, next);
      sum = next;
    });
  } else {
    values.template for_own_items<true>(count, [&](int k, T& item) {
      bool const head = heads >> k & 1;
      T const next = job.advance(head, sum, item);
      item = result(head, sum, next);
      sum = next;
    });
  }
}

/// Replaces each of the thread's items by what `job.out` gets.
template <class Job, class Values>
__device__ void scan_for_output(Job const& job, Values& values, int count, unsigned heads,
                                SegmentCarry<Job> const& carry) {
  using T = ValueOf<Job>;
  scan_own_items(job, values, count, heads, carry, [&](bool head, T const& before, T const& sum) {
    return job.inclusive ? sum : head ? job.seed.value : before;
  });
}

}  // namespace Upsweep::Impl
