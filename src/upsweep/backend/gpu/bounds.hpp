// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Segments by offsets. Items and segments are divided into tiles, so that no block has too many of
// either, as in Baxter's load-balancing search (moderngpu, 2013). A block turns its offsets into
// head flags in shared memory, and runs the segmented scan. A reduction reads each segment's result
// from the scan at its last item, unless the tile's are all short.

#include <upsweep/backend/gpu/heads.hpp>
#include <upsweep/backend/gpu/short_segments.hpp>
#include <upsweep/backend/jobs/tile_boundaries.hpp>
#include <upsweep/backend/portable/for_each.hpp>

namespace Upsweep::Impl {

template <class T>
using BoundedTile = Tile<T, items_per_thread<T>(GpuTuning::bytes_per_thread, mask_bits)>;

/// Has the block call `visit(k, read(k))` for each `k` below `count`, with several reads in flight.
template <class Read, class Visit>
__device__ void for_each_read(int count, Read const& read, Visit const& visit) {
  constexpr int batch = GpuTuning::offset_batch;
  for (int k = thread_index(); k < count; k += batch * GpuTuning::threads) {
    decltype(read(0)) held[batch];
#pragma unroll
    for (int b = 0; b < batch; ++b) held[b] = read(min(k + b * GpuTuning::threads, count - 1));
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      if (k + b * GpuTuning::threads < count) visit(k + b * GpuTuning::threads, held[b]);
    }
  }
}

/// The boundary that `find` would write at `place`. A whole warp makes the call.
template <class Offsets>
__device__ TileBoundary search_boundary(FindTileBoundaries<Offsets> const& find, int64_t place) {
  int64_t const earlier = warp_partition_point(
      0, find.segment_boundaries, [&](int64_t j) { return find.place_at_segments(j) < place; });
  if (earlier < find.segment_boundaries && find.place_at_segments(earlier) == place) {
    return find.at_segments(earlier);
  }
  int64_t const item = (place - earlier + 1) * find.tile_items;
  auto const has_begun = [&](int64_t s) { return find.bounds(s) <= item; };
  return find.at_item(item, warp_partition_point(0, find.bounds.count + 1, has_begun) - 1);
}

/// Returns a tile's two boundaries. If no kernel has written them, the block searches for them.
template <class Offsets>
__device__ __forceinline__ Kokkos::Array<TileBoundary, 2> boundaries_of(
    FindTileBoundaries<Offsets> const& find, int64_t tile, TileBoundary (&found)[2]) {
  if (find.boundaries != nullptr) return {find.boundaries[tile], find.boundaries[tile + 1]};
  if (warp_index() < 2) {
    TileBoundary const boundary = search_boundary(find, tile + warp_index());
    if (lane_index() == 0) found[warp_index()] = boundary;
  }
  sync_block();
  return {found[0], found[1]};
}

template <class Job, class Offsets>
__global__ void __launch_bounds__(GpuTuning::threads)
    scan_bounded(Job const job, FindTileBoundaries<Offsets> const find,
                 int64_t const prefetch_tiles,
                 LookBack<Segmented<ValueOf<Job>, int>> const look_back) {
  using T = ValueOf<Job>;
  using Values = BoundedTile<T>;
  UPSWEEP_IMPL_SHARED(values, Values);
  // A byte for each item: setting bits would take atomics.
  UPSWEEP_IMPL_SHARED(head_flags, Tile<unsigned char, Values::items>);
  head_flags.template for_own_items<true>(Values::size, [](int, unsigned char& flag) { flag = 0; });
  UPSWEEP_IMPL_SHARED(shorts, ShortSegments<T>);
  if (!Job::writes && thread_index() == 0) shorts.has_long = 0;
  SegmentScan<Job> grid(look_back);
  Bounds<Offsets> const& bounds = find.bounds;
  // With relocatable device code, kernels that had this in common would need too much shared
  // memory.
  UPSWEEP_IMPL_SHARED(found, TileBoundary[2]);
  auto const ends = boundaries_of(find, grid.tile(), found);
  TileBoundary const from = ends[0], to = ends[1];
  int const count = int(to.item - from.item);
  int const segments = int(to.segment - from.segment);
  auto const offset = [&](int k) {
    return int(max(bounds(from.segment + k) - from.item, int64_t(-1 - ShortSegments<T>::longest)));
  };
  // Segment `segments` goes on in the next tile.
  auto const range_of = [&](int k) {
    return SegmentRange{offset(k), k < segments ? offset(k + 1) : count};
  };

  values.start_load(job.in, from.item, count);
  if constexpr (!Job::writes) shorts.load_before(job.in, from.item, offset(0));
  for_each_read(segments + 1, range_of, [&](int, SegmentRange range) {
    if (range.begin >= 0 && range.begin < count) head_flags[range.begin] = 1;
    if (!Job::writes && range.end - range.begin > ShortSegments<T>::longest) shorts.has_long = 1;
  });
  if (int64_t const ahead = grid.tile() + prefetch_tiles;
      thread_index() == GpuTuning::threads - 1 && ahead < find.size() - 1) {
    TileBoundary const a = find.boundaries[ahead];
    TileBoundary const b = find.boundaries[ahead + 1];
    prefetch_items(job.in, a.item, int(b.item - a.item));
    prefetch_items(bounds.offsets, a.segment, int(b.segment - a.segment));
  }
  finish_loads();
  sync_block();
  if constexpr (!Job::writes) {
    if (shorts.has_long == 0) {
      // The last segment is folded from its head, so later tiles need nothing before this one.
      grid.post_alone(segmented_op(job), [&] {
        return Segmented<T, int>{shorts.fold(job, values, range_of(segments), false), 1};
      });
      bool const stagger = count > GpuTuning::stagger_items * segments;
      return for_each_read(segments, range_of, [&](int k, SegmentRange range) {
        job.sums(from.segment + k, shorts.fold(job, values, range, stagger));
      });
    }
  }
  unsigned heads = 0;
  head_flags.template for_own_items<false>(
      Values::size, [&](int k, unsigned char flag) { heads |= unsigned(flag) << k; });

  // A tile without items posts a head, so that its value is never an operand.
  bool const wanted = Job::writes || segments > 0;
  auto const carry =
      segment_carry(grid, job, fold_last_segment(job, values, count, heads),
                    heads != 0 || count == 0, max(Values::active_threads(count), 1), wanted);
  if (!wanted) return;
  if constexpr (Job::reduces) {
    scan_own_items(job, values, count, heads, carry,
                   [](bool, T const&, T const& sum) { return sum; });
    sync_block();
    for_each_read(segments, range_of, [&](int k, SegmentRange range) {
      job.sums(from.segment + k, range.begin == range.end ? job.seed.value : values[range.end - 1]);
    });
    if (Job::writes && !job.inclusive) {
      sync_block();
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
void segmented_kernel(GpuBackend, Context<GpuSpace>& context, Job const& job,
                      Bounds<Offsets> const& bounds) {
  using T = ValueOf<Job>;
  FindTileBoundaries find(bounds, job.n, BoundedTile<T>::size);
  Scratch<TileBoundary, GpuSpace> const boundaries(context, find.size());
  int64_t const tiles = find.size() - 1;
  LookBack<Segmented<T, int>> const look_back(context, tiles);
  if (context.is_dry()) return;
  int64_t prefetch_tiles = tiles;
  if (tiles > tuning_row.max_searching_tiles) {
    find.boundaries = boundaries.data();
    for_each_index("Upsweep::gpu::find tiles", context.exec(), find.size(), find);
    int64_t const bytes =
        job.n * ArraysOf<decltype(job.in)>::bytes + bounds.count * ArraysOf<Offsets>::bytes;
    prefetch_tiles = GpuTuning::prefetch_distance / (bytes / tiles + 1);
  }
  launch("Upsweep::gpu::scan segments", context.exec(), scan_bounded<Job, Offsets>, tiles, job,
         find, prefetch_tiles, look_back);
}

}  // namespace Upsweep::Impl
