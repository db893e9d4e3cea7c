#pragma once

// Segments by offsets: one small kernel finds the tiles, and one pass does the rest.

#include <upsweep/backend/cuda/heads.hpp>
#include <upsweep/backend/jobs/cuts.hpp>
#include <upsweep/backend/portable/for_each.hpp>

namespace Upsweep::Impl {

template <class T>
using BoundedTile = Tile<T, items_per_thread<T>(CudaTuning::bytes_per_thread, mask_bits)>;

/// Has the block call `visit(k, read(k))` for each `k` below `count`, with several reads in flight.
template <class Read, class Visit>
__device__ void for_each_read(int count, Read const& read, Visit const& visit) {
  constexpr int batch = CudaTuning::offset_batch;
  for (int k = threadIdx.x; k < count; k += batch * CudaTuning::threads) {
    decltype(read(0)) held[batch];
#pragma unroll
    for (int b = 0; b < batch; ++b) held[b] = read(min(k + b * CudaTuning::threads, count - 1));
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      if (k + b * CudaTuning::threads < count) visit(k + b * CudaTuning::threads, held[b]);
    }
  }
}

struct Tiling {
  Cut const* cuts;
  int64_t tiles;
  int64_t prefetch_tiles;
};

template <class Job, class Offsets>
__global__ void __launch_bounds__(CudaTuning::threads)
    scan_bounded(Job const job, Bounds<Offsets> const bounds, Tiling const tiling,
                 Board<Segmented<ValueOf<Job>, int>> const board) {
  using T = ValueOf<Job>;
  using Values = BoundedTile<T>;
  __shared__ Values values;
  // A byte for each item: marking bits would take atomics.
  __shared__ Tile<unsigned char, Values::items> marks;
  marks.template for_own_items<true>(Values::size, [](int, unsigned char& mark) { mark = 0; });
  SegmentScan<Job> grid(board);
  Cut const from = tiling.cuts[grid.tile()];
  Cut const to = tiling.cuts[grid.tile() + 1];
  int const count = int(to.item - from.item);
  int const segments = int(to.segment - from.segment);
  // Only the first offset can lie before the tile.
  auto const offset = [&](int k) {
    return int(max(bounds(from.segment + k) - from.item, int64_t(-1)));
  };

  values.start_load(job.in, from.item, count);
  for_each_read(segments + 1, offset, [&](int, int at) {
    if (at >= 0 && at < count) marks[at] = 1;
  });
  if (int64_t const ahead = grid.tile() + tiling.prefetch_tiles;
      threadIdx.x == CudaTuning::threads - 1 && ahead < tiling.tiles) {
    Cut const a = tiling.cuts[ahead];
    Cut const b = tiling.cuts[ahead + 1];
    prefetch_to_l2(job.in, a.item, int(b.item - a.item));
    prefetch_to_l2(bounds.offsets, a.segment, int(b.segment - a.segment));
  }
  await_loads();
  __syncthreads();
  unsigned heads = 0;
  marks.template for_own_items<false>(Values::size,
                                      [&](int k, unsigned char mark) { heads |= mark << k; });

  // A tile without items posts a head, so that its value is never an operand.
  bool const wanted = Job::writes || segments > 0;
  auto const carry =
      segment_carry(grid, job, fold_last_segment(job, values, count, heads),
                    heads != 0 || count == 0, max(Values::active_threads(count), 1), wanted);
  if (!wanted) return;
  if constexpr (Job::reduces) {
    scan_own_items(job, values, count, heads, carry,
                   [](bool, T const&, T const& sum) { return sum; });
    __syncthreads();
    for_each_read(
        segments, [&](int k) { return make_int2(offset(k), offset(k + 1)); },
        [&](int k, int2 range) {
          job.sums(from.segment + k, range.x == range.y ? job.seed.value : values[range.y - 1]);
        });
    if (Job::writes && !job.inclusive) {
      __syncthreads();
      T before = carry.value;
      values.template for_own_items<true>(count, [&](int k, T& item) {
        T const sum = item;
        item = heads >> k & 1 ? job.seed.value : before;
        before = sum;
      });
    }
  } else {
    scan_for_output(job, values, count, heads, carry);
  }
  if constexpr (Job::writes) values.store(job.out, from.item, count);
}

template <class Job, class Offsets>
void segmented_kernel(CudaBackend, Context<Kokkos::Cuda>& context, Job const& job,
                      Bounds<Offsets> const& bounds) {
  using T = ValueOf<Job>;
  FindCuts find(bounds, job.n, BoundedTile<T>::size);
  Scratch<Cut, Kokkos::Cuda> const cuts(context, find.size());
  find.cuts = cuts.data();
  int64_t const tiles = find.size() - 1;
  Board<Segmented<T, int>> const board(context, tiles);
  if (context.is_dry()) return;
  for_each_index("Upsweep::cuda::find tiles", context.exec(), find.size(), find);
  int64_t const bytes = job.n * array_bytes<decltype(job.in)> + bounds.count * array_bytes<Offsets>;
  Tiling const tiling{cuts.data(), tiles, CudaTuning::prefetch_distance / (bytes / tiles + 1)};
  launch("Upsweep::cuda::scan segments", context.exec(), scan_bounded<Job, Offsets>, tiles, job,
         bounds, tiling, board);
}

}  // namespace Upsweep::Impl
