// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A merge sort of many segments at once, after Baxter's segmented sort (moderngpu, 2013). A block
// sorts a window in shared memory. Where it joins two halves, only the one segment that lies across
// the middle has to be merged, so short segments are done after few steps.

#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/gpu/merge_runs.hpp>
#include <upsweep/backend/gpu/prefetch.hpp>
#include <upsweep/backend/portable/for_each.hpp>

namespace Upsweep::Impl {

/// A segment's places in a window.
struct WindowSpan {
  std::uint16_t begin, end;
};

/// The segments of one thread's keys.
struct OwnSegments {
  /// That of the first key, or nothing if that is in none.
  WindowSpan first;
  /// Bit `k` is set if key `k` is in the same as the key before it.
  unsigned joined;
};

/// For the keys from `own` up to `stop`, of a window between two borders.
template <class Segments>
__device__ __forceinline__ OwnSegments find_own_segments(Segments const& bounds,
                                                         WindowBorder const& from,
                                                         WindowBorder const& to, int own,
                                                         int stop) {
  OwnSegments found{{0, 0}, 0};
  if (own >= stop) return found;
  auto const place_of = [&](int64_t s) {
    return int(Kokkos::clamp(bounds(s), from.item, to.item) - from.item);
  };
  auto const search = [&](int64_t after, int place) {
    return partition_point(after + 1, to.segment + 1,
                           [&](int64_t s) { return bounds(s) <= from.item + place; }) -
           1;
  };
  int64_t s = search(from.segment, own);
  int end = place_of(s + 1);
  if (!bounds.is_gap(s)) found.first = {std::uint16_t(place_of(s)), std::uint16_t(end)};
  found.joined = unsigned(!bounds.is_gap(s) && found.first.begin < own);
  for (int at = own;;) {
    if (!bounds.is_gap(s)) found.joined |= ((1U << (min(end, stop) - at)) - 2) << (at - own);
    if (end >= stop) return found;
    // There may be very many empty segments.
    at = end;
    for (int tries = 0; end == at; ++tries) {
      s = tries < 4 ? s + 1 : search(s, at);
      end = place_of(s + 1);
    }
  }
}

/// Sorts the segments of a tile that has been loaded, and returns whether any key has moved. All
/// threads make the call, which starts with a barrier.
template <class Tile, class Order>
__device__ __forceinline__ bool sort_tile(Tile& tile, int count, OwnSegments own,
                                          Order const& order) {
  UPSWEEP_IMPL_SHARED(spans, WindowSpan[GpuTuning::threads]);
  UPSWEEP_IMPL_SHARED(descents, int);
  UPSWEEP_IMPL_SHARED(last_descent, int);
  auto const thread = int(thread_index());
  spans[thread] = own.first;
  if (thread == 0) descents = 0;
  sync_block();
  unsigned const own_descents = tile.own_descents(own.joined, order);
  int const in_warp = warp_sum(count_bits(std::uint32_t(own_descents)));
  if (lane_index() == 0) fetch_add_relaxed(&descents, in_warp);
  if (in_warp == 1 && own_descents != 0) {
    Kokkos::atomic_store(&last_descent, Tile::own() + count_bits(std::uint32_t(own_descents - 1)));
  }
  sync_block();
  if (descents == 0) return false;

  // A window that is two sorted runs takes one merge.
  bool const has_two_runs = descents == 1 && spans[0].end == count;
  if (!has_two_runs && own_descents > 1) tile.sort_own(own.joined, order);
#pragma unroll 1
  for (int width = has_two_runs ? GpuTuning::threads / 2 : 1; width < GpuTuning::threads;
       width *= 2) {
    if (!has_two_runs && width * Tile::items >= count) break;
    int const middle = (thread & -(2 * width)) + width;
    WindowSpan const span = spans[has_two_runs ? 0 : middle];
    tile.merge(max(int(span.begin), (middle - width) * Tile::items),
               has_two_runs ? last_descent : middle * Tile::items,
               min(int(span.end), (middle + width) * Tile::items), order,
               [&] { 2 * width <= warp_size ? sync_warp() : sync_block(); });
  }
  return true;
}

template <class Job, class Windows>
__global__ void UPSWEEP_IMPL_LAUNCH_BOUNDS(GpuTuning::threads, Windows::Tile::blocks)
    sort_windows(Job const job, Windows const windows) {
  using Tile = typename Windows::Tile;
  using Word = MergeProgress::Word;
  UPSWEEP_IMPL_SHARED(tile, Tile);
  WindowBorder const from = windows.borders[block_index()];
  WindowBorder const to = windows.borders[block_index() + 1];
  auto const count = int(to.item - from.item);
  if (count == 0 || (from.segment == to.segment && job.bounds.is_gap(from.segment))) return;
  auto const entries = from_index(job.entries, from.item);
  auto const in_place = [entries](int) { return entries; };
  if (thread_index() == 0) {
    if constexpr (Job::Arrays::has_values) prefetch_items(entries.values, 0, count);
    if (from.passes > 0) {
      windows.cuts[fetch_add_relaxed(&windows.progress->cuts, Word(1))] = {
          {job.bounds(from.segment), job.bounds(from.segment + 1)},
          int(block_index()),
          from.passes};
      Kokkos::atomic_max(&windows.progress->passes, Word(from.passes));
    }
  }
  tile.load(count, in_place);
  OwnSegments const own =
      find_own_segments(job.bounds, from, to, Tile::own(), min(Tile::own() + Tile::items, count));
  bool const has_moved = sort_tile(tile, count, own, job.order);
  if (from.passes % 2 == 0 && to.passes % 2 == 0) {
    if (has_moved) tile.store(count, in_place, in_place);
    return;
  }
  int64_t const head = from.passes % 2 == 1 ? job.bounds(from.segment + 1) - from.item : 0;
  int64_t const tail = to.passes % 2 == 1 ? job.bounds(to.segment) - from.item : count;
  auto const spare = from_index(windows.spare, from.item);
  tile.store(count, in_place, [=](int j) { return either(j < head || j >= tail, spare, entries); });
}

template <class Job>
WindowShape window_shape(GpuBackend, Job const&) {
  using Windows = SortWindows<typename Job::Key, typename Job::Value>;
  return {Windows::step, Windows::reach};
}

template <class Windows, class Job>
void sort_and_merge(Context<GpuSpace>& context, Job const& job) {
  int64_t const count = ceil_div(job.n, Windows::step);
  SpareEntries<typename Job::Key, typename Job::Value, GpuSpace> const spare(context, job.n);
  Scratch<WindowBorder, GpuSpace> const borders(context, count + 1);
  Scratch<MergeProgress, GpuSpace> const progress(context, 1);
  Scratch<typename Windows::Cut, GpuSpace> const cuts(context, count);
  if (context.is_dry()) return;
  Windows const windows{borders.data(), cuts.data(), progress.data(), spare.arrays()};
  for_each_index("Upsweep::gpu::find windows", context.exec(), count + 1,
                 FindWindows<Windows, decltype(job.bounds)>{windows, job.bounds});
  launch("Upsweep::gpu::sort windows", context.exec(), sort_windows<Job, Windows>, count, job,
         windows);
  if (count == 1) return;
  launch("Upsweep::gpu::merge runs", context.exec(), merge_runs<Job, Windows>,
         std::min<int64_t>(count - 1, GpuTuning::resident_blocks), job, windows);
}

template <class Job>
void segmented_sort_kernel(GpuBackend, Context<GpuSpace>& context, Job const& job) {
  sort_and_merge<SortWindows<typename Job::Key, typename Job::Value>>(context, job);
}

/// A whole sort by comparison is one segment, so no border moves, and its runs fill their tiles.
/// CUB's merge sort would go out of bounds under an order that contradicts itself, as `<` does
/// among NaNs.
template <class Job>
requires(!RadixJob<Job>) void sort_kernel(GpuBackend, Context<GpuSpace>& context, Job const& job) {
  using Whole = SortBounds<Multiples<int64_t>, false>;
  sort_and_merge<SortWindows<typename Job::Key, typename Job::Value, 0>>(
      context, SegmentedSortJob<Job, Whole>{job, {{1, {job.n}}}});
}

}  // namespace Upsweep::Impl
