#pragma once

// What the segmented kernels do with a thread's items, once they have a mask of its heads.

#include <upsweep/backend/cuda/launch.hpp>
#include <upsweep/backend/cuda/prefetch.hpp>
#include <upsweep/backend/cuda/tile.hpp>
#include <upsweep/backend/jobs/segmented.hpp>

namespace Upsweep::Impl {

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
  bool const real = int(threadIdx.x) < active;
  unsigned const votes = __ballot_sync(whole_warp, has_head);
  int const reach = real ? min(__clz(votes << (warp_size - 1 - lane)), lane) : 0;
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    T const earlier = shuffle_up(sum, distance);
    if (distance <= reach) sum = job.op(earlier, sum);
  }
  auto before =
      grid.prefix_of_warps({sum, std::is_same_v<Count, int> ? votes != 0 : warp_heads}, active,
                           segmented_op(job), {{blank<T>(), 0}, false}, wanted, meanwhile)
          .value;
  T const earlier = shuffle_up(sum, 1);
  if (wanted && real && lane > 0) {
    before.value = (votes & ((1U << lane) - 1)) != 0 ? earlier : job.op(before.value, earlier);
  }
  return before;
}

/// Replaces each of the thread's items by `result(head, fold before it, fold up to it)`, and
/// returns the last fold.
template <class Job, class Values, class T, class Result>
__device__ T scan_own_items(Job const& job, Values& values, int count, unsigned heads, T sum,
                            Result const& result) {
  values.template for_own_items<true>(count, [&](int k, T& item) {
    bool const head = heads >> k & 1;
    T const next = job.advance(head, sum, item);
    item = result(head, sum, next);
    sum = next;
  });
  return sum;
}

/// Replaces each of the thread's items by what `job.out` gets.
template <class Job, class Values, class T>
__device__ void scan_for_output(Job const& job, Values& values, int count, unsigned heads,
                                T const& carry) {
  scan_own_items(job, values, count, heads, carry, [&](bool head, T const& before, T const& sum) {
    return job.inclusive ? sum : head ? job.seed.value : before;
  });
}

}  // namespace Upsweep::Impl
