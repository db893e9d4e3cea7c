// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The scan in one pass. A block loads a tile into shared memory, and each thread folds its own
// items. The block scans those folds, and the look-back (Merrill and Garland, 2016) adds the fold
// of all earlier tiles. Each thread then scans its items from its prefix, and the block stores the
// tile.

#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/gpu/prefetch.hpp>
#include <upsweep/backend/gpu/tile.hpp>
#include <upsweep/backend/jobs/scan.hpp>

namespace Upsweep::Impl {

struct TileExtent {
  int64_t first;
  int count;
  int active;  // threads that have items
};

/// Loads tile `index` of `n` items. A kernel that `Waits` for earlier tiles prefetches a later one.
template <bool Waits, class Items, class In>
__device__ __forceinline__ TileExtent load_tile(Items& tile, int64_t index, In const& in,
                                                int64_t n) {
  int64_t const first = index * Items::size;
  int const count = int(min(n - first, int64_t(Items::size)));
  tile.start_load(in, first, count);
  finish_loads();
  if constexpr (Waits) prefetch_ahead(first, count, n, in);
  return {first, count, Items::active_threads(count)};
}

template <class Job, class T = typename Job::value_type>
__global__ void __launch_bounds__(GpuTuning::threads)
    scan_tiles(Job const job, LookBack<T> const look_back) {
  UPSWEEP_IMPL_SHARED(tile, Tile<T>);
  using Op = decltype(Job::op);
  GridScan<T, RealSum<Op, T>> grid(look_back);
  auto const [first, count, active] = load_tile<Job::writes>(tile, grid.tile(), job.in, job.n);

  T sum = blank<T>();
  tile.template for_own_items<false>(
      count, [&](int k, T const& item) { sum = k == 0 ? item : job.op(sum, item); });

  bool const wanted = Job::writes || grid.in_last_tile();
  bool const holds_total = grid.in_last_tile() && int(thread_index()) == active - 1;
  if constexpr (RealSum<Op, T>) {
    T through = nested_warp_scan(sum, job.op, active - warp_index() * warp_size);
    T before = shuffle_up(through, 1);
    if (lane_index() == 0) before = neutral<T>();
    grid.nest(before, through, active, job.op, wanted);
    through = job.ceiling(combine(job.op, job.seed, through));
    if constexpr (Job::writes) {
      bool const leads = grid.tile() == 0 && thread_index() == 0;
      Maybe<T> const start =
          leads ? job.seed : Maybe<T>{job.ceiling(combine(job.op, job.seed, before)), true};
      BlockFold<T, Op> fold(start, {combine(job.op, start, sum), through});
      tile.template for_own_items<true>(count, [&](int, T& item) {
        T const earlier = fold.value();
        fold.add(job.op, item);
        item = job.inclusive ? fold.value() : earlier;
      });
      through = fold.value();
    }
    if (holds_total) job.total(through);
  } else {
    Maybe<T> carry = grid.prefix(sum, active, job.op, job.seed, wanted);
    if constexpr (Job::writes) {
      tile.template for_own_items<true>(count, [&](int k, T& item) {
        T const next = k == 0 ? combine(job.op, carry, item) : job.op(carry.value, item);
        item = job.inclusive ? next : carry.value;
        carry.value = next;
      });
    }
    if (holds_total) job.total(Job::writes ? carry.value : combine(job.op, carry, sum));
  }
  if constexpr (Job::writes) tile.store(job.out, first, count);
}

/// One block, and no tile: what counts here is the chain of waits. The operator must commute.
template <class Job, class T = typename Job::value_type>
__global__ void __launch_bounds__(GpuTuning::threads) reduce_few(Job const job) {
  constexpr int items = GpuTuning::few_items / GpuTuning::threads;
  UPSWEEP_IMPL_SHARED(warp_sums, T[block_warps]);
  int const n = int(job.n);
  int const thread = int(thread_index());
  T held[items];
#pragma unroll
  for (int k = 0; k < items; ++k) held[k] = job.in(min(k * GpuTuning::threads + thread, n - 1));
  T sum = held[0];
#pragma unroll
  for (int k = 1; k < items; ++k) {
    if (k * GpuTuning::threads + thread < n) sum = job.op(sum, held[k]);
  }
  int const lanes = min(n - warp_index() * warp_size, warp_size);
  sum = warp_scan(sum, job.op, lanes);
  if (lane_index() == lanes - 1) warp_sums[warp_index()] = sum;
  sync_block();
  if (thread > 0) return;
  sum = warp_sums[0];
#pragma unroll
  for (int w = 1; w < block_warps; ++w) {
    if (w * warp_size < n) sum = job.op(sum, warp_sums[w]);
  }
  job.total(combine(job.op, job.seed, sum));
}

template <class Job>
void scan_kernel(GpuBackend, Context<GpuSpace>& context, Job const& job) {
  using T = typename Job::value_type;
  int64_t const tiles = ceil_div(job.n, Tile<T>::size);
  LookBack<T> const look_back(context, tiles);
  if (context.is_dry()) return;
  if constexpr (!Job::writes && Commutes<decltype(job.op), T>) {
    if (job.n <= GpuTuning::few_items && !(RealSum<decltype(job.op), T> && job.is_continued)) {
      return launch("Upsweep::gpu::reduce", context.exec(), reduce_few<Job>, 1, job);
    }
  }
  launch(Job::writes ? "Upsweep::gpu::scan" : "Upsweep::gpu::reduce", context.exec(),
         scan_tiles<Job>, tiles, job, look_back);
}

}  // namespace Upsweep::Impl
