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
  /// Bit `k` is set if keys `k` and `k + 1` are in the same.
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
  for (int at = own;;) {
    if (!bounds.is_gap(s)) found.joined |= ((1U << (min(end, stop) - at - 1)) - 1) << (at - own);
    if (end >= stop) return found;
    // There may be very many empty segments.
    at = end;
    for (int tries = 0; end == at; ++tries) {
      s = tries < 4 ? s + 1 : search(s, at);
      end = place_of(s + 1);
    }
  }
}

template <class Job, class Windows>
__global__ void UPSWEEP_IMPL_LAUNCH_BOUNDS(GpuTuning::threads, GpuTuning::sort_blocks)
    sort_windows(Job const job, Windows const windows) {
  using Tile = typename Windows::Tile;
  using Word = MergeProgress::Word;
  UPSWEEP_IMPL_SHARED(tile, Tile);
  UPSWEEP_IMPL_SHARED(spans, WindowSpan[GpuTuning::threads]);
  auto const thread = int(thread_index());
  WindowBorder const from = windows.borders[block_index()];
  WindowBorder const to = windows.borders[block_index() + 1];
  auto const count = int(to.item - from.item);
  if (count == 0 || (from.segment == to.segment && job.bounds.is_gap(from.segment))) return;
  auto const entries = from_index(job.entries, from.item);
  auto const place = [](int j) { return j; };
  if (thread == 0) {
    if constexpr (Job::Arrays::has_values) prefetch_items(entries.values, 0, count);
    if (from.passes > 0) {
      windows.cuts[fetch_add_relaxed(&windows.progress->cuts, Word(1))] = int(block_index());
      Kokkos::atomic_max(&windows.progress->passes, Word(from.passes));
    }
  }
  tile.load(count, entries, place);
  OwnSegments const own =
      find_own_segments(job.bounds, from, to, Tile::own(), min(Tile::own() + Tile::items, count));
  spans[thread] = own.first;
  sync_block();

  tile.sort_own(own.joined, job.order);
#pragma unroll 1
  for (int width = 1; width * Tile::items < count; width *= 2) {
    int const middle = (thread & -(2 * width)) + width;
    WindowSpan const span = spans[middle];
    tile.merge(max(int(span.begin), (middle - width) * Tile::items), middle * Tile::items,
               min(int(span.end), (middle + width) * Tile::items), job.order,
               [&] { 2 * width <= warp_size ? sync_warp() : sync_block(); });
  }

  if (from.passes % 2 == 0 && to.passes % 2 == 0) {
    return tile.store(count, entries, place, [&](int) { return entries; });
  }
  int64_t const head = from.passes % 2 == 1 ? job.bounds(from.segment + 1) - from.item : 0;
  int64_t const tail = to.passes % 2 == 1 ? job.bounds(to.segment) - from.item : count;
  auto const spare = from_index(windows.spare, from.item);
  tile.store(count, entries, place, [&](int j) { return j < head || j >= tail ? spare : entries; });
}

template <class Job>
WindowShape window_shape(GpuBackend, Job const&) {
  using Windows = SortWindows<typename Job::Key, typename Job::Value>;
  return {Windows::step, Windows::reach};
}

template <class Job>
void segmented_sort_kernel(GpuBackend, Context<GpuSpace>& context, Job const& job) {
  using Windows = SortWindows<typename Job::Key, typename Job::Value>;
  int64_t const count = ceil_div(job.n, Windows::step);
  SpareEntries<typename Job::Key, typename Job::Value, GpuSpace> const spare(context, job.n);
  Scratch<WindowBorder, GpuSpace> const borders(context, count + 1);
  Scratch<MergeProgress, GpuSpace> const progress(context, 1);
  Scratch<int, GpuSpace> const cuts(context, count);
  if (context.is_dry()) return;
  Windows const windows{count, borders.data(), cuts.data(), progress.data(), spare.arrays()};
  for_each_index("Upsweep::gpu::find windows", context.exec(), count + 1,
                 FindWindows<Windows, decltype(job.bounds)>{windows, job.bounds});
  launch("Upsweep::gpu::sort windows", context.exec(), sort_windows<Job, Windows>, count, job,
         windows);
  if (count == 1) return;
  launch("Upsweep::gpu::merge runs", context.exec(), merge_runs<Job, Windows>,
         std::min<int64_t>(count - 1, GpuTuning::resident_blocks), job, windows);
}

}  // namespace Upsweep::Impl
