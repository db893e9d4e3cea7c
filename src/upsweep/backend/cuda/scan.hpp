#pragma once

#include <upsweep/backend/cuda/launch.hpp>
#include <upsweep/backend/cuda/prefetch.hpp>
#include <upsweep/backend/cuda/tile.hpp>
#include <upsweep/backend/jobs/scan.hpp>

namespace Upsweep::Impl {

struct TileExtent {
  int64_t first;
  int count;
  int active;  // threads that have items
};

/// Loads tile `index` of `n` items. A kernel that `Waits` for earlier tiles prefetches a later one.
template <bool Waits, class T, class In>
__device__ __forceinline__ TileExtent load_tile(Tile<T>& tile, int64_t index, In const& in,
                                                int64_t n) {
  int64_t const first = index * Tile<T>::size;
  int const count = int(min(n - first, int64_t(Tile<T>::size)));
  tile.start_load(in, first, count);
  await_loads();
  if constexpr (Waits) prefetch_ahead(first, count, n, in);
  return {first, count, Tile<T>::active_threads(count)};
}

template <class Job, class T = typename Job::value_type>
__global__ void __launch_bounds__(CudaTuning::threads)
    scan_tiles(Job const job, Board<T> const board) {
  __shared__ Tile<T> tile;
  using Op = decltype(Job::op);
  GridScan<T, RealSum<Op, T>> grid(board);
  auto const [first, count, active] = load_tile<Job::writes>(tile, grid.tile(), job.in, job.n);

  T sum = blank<T>();
  tile.template for_own_items<false>(
      count, [&](int k, T const& item) { sum = k == 0 ? item : job.op(sum, item); });

  bool const wanted = Job::writes || grid.in_last_tile();
  bool const holds_total = grid.in_last_tile() && int(threadIdx.x) == active - 1;
  if constexpr (RealSum<Op, T>) {
    T through = nested_warp_scan(sum, job.op, active - warp_index() * warp_size);
    T before = shuffle_up(through, 1);
    if (lane_index() == 0) before = neutral<T>();
    grid.nest(before, through, active, job.op, wanted);
    through = job.ceiling(combine(job.op, job.seed, through));
    if constexpr (Job::writes) {
      bool const leads = grid.tile() == 0 && threadIdx.x == 0;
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
__global__ void __launch_bounds__(CudaTuning::threads) reduce_few(Job const job) {
  constexpr int items = CudaTuning::few_items / CudaTuning::threads;
  __shared__ T warp_sums[block_warps];
  int const n = int(job.n);
  int const thread = int(threadIdx.x);
  T held[items];
#pragma unroll
  for (int k = 0; k < items; ++k) held[k] = job.in(min(k * CudaTuning::threads + thread, n - 1));
  T sum = held[0];
#pragma unroll
  for (int k = 1; k < items; ++k) {
    if (k * CudaTuning::threads + thread < n) sum = job.op(sum, held[k]);
  }
  int const lanes = min(n - warp_index() * warp_size, warp_size);
  sum = warp_scan(sum, job.op, lanes);
  if (lane_index() == lanes - 1) warp_sums[warp_index()] = sum;
  __syncthreads();
  if (thread > 0) return;
  sum = warp_sums[0];
#pragma unroll
  for (int w = 1; w < block_warps; ++w) {
    if (w * warp_size < n) sum = job.op(sum, warp_sums[w]);
  }
  job.total(combine(job.op, job.seed, sum));
}

template <class Job>
void scan_kernel(CudaBackend, Context<Kokkos::Cuda>& context, Job const& job) {
  using T = typename Job::value_type;
  int64_t const tiles = ceil_div(job.n, Tile<T>::size);
  Board<T> const board(context, tiles);
  if (context.is_dry()) return;
  if constexpr (!Job::writes && Commutes<decltype(job.op), T>) {
    if (job.n <= CudaTuning::few_items && !(RealSum<decltype(job.op), T> && job.is_continued)) {
      return launch("Upsweep::cuda::reduce", context.exec(), reduce_few<Job>, 1, job);
    }
  }
  launch(Job::writes ? "Upsweep::cuda::scan" : "Upsweep::cuda::reduce", context.exec(),
         scan_tiles<Job>, tiles, job, board);
}

}  // namespace Upsweep::Impl
