#pragma once

// The passes that merge the runs of long segments, in one launch, since the host does not know how
// many there are. Blocks draw tickets, each for one cut in one pass, and wait until the pass before
// is done. Its tickets were drawn earlier, so their blocks are running.

#include <upsweep/backend/gpu/sort_windows.hpp>

namespace Upsweep::Impl {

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

/// Writes the places of one run, after a pass that merges groups of `width` runs.
template <class Job, class Tile, class Runs>
__device__ __forceinline__ void merge_into_run(Job const& job, Tile& tile, Runs const& runs,
                                               int64_t run, int64_t width,
                                               typename Job::Arrays const& in,
                                               typename Job::Arrays const& out) {
  UPSWEEP_IMPL_SHARED(splits, int64_t[2]);
  int64_t const pair = run & -(2 * width);
  int64_t const low = runs.start(pair), middle = runs.start(pair + width);
  int64_t const high = runs.start(pair + 2 * width);
  int64_t const first = runs.start(run);
  auto const count = int(runs.start(run + 1) - first);
  if (warp_index() < 2) {
    int64_t const place = first + warp_index() * count;
    int64_t const split = warp_partition_point(
        max(low, place + middle - high), min(place, middle),
        [&](int64_t i) { return !job.order(in.keys(place + middle - 1 - i), in.keys(i)); });
    if (lane_index() == 0) splits[warp_index()] = split;
  }
  sync_block();
  // The splits may step back if the order is none.
  int64_t const a = splits[0];
  auto const from_a = int(Kokkos::clamp<int64_t>(splits[1] - a, 0, count));
  int64_t const b = first + middle - a - from_a;
  auto const place = [&](int j) { return (j < from_a ? a : b) + j; };
  tile.load(count, in, place);
  tile.merge(0, from_a, count, job.order, [] { sync_block(); });
  tile.store(count, in, place, [to = from_index(out, first)](int) { return to; });
  sync_block();
}

template <class Job, class Windows>
__global__ void UPSWEEP_IMPL_LAUNCH_BOUNDS(GpuTuning::threads, GpuTuning::sort_blocks)
    merge_runs(Job const job, Windows const windows) {
  using Word = MergeProgress::Word;
  UPSWEEP_IMPL_SHARED(tile, typename Windows::Tile);
  UPSWEEP_IMPL_SHARED(drawn, Word);
  MergeProgress& progress = *windows.progress;
  Word const cuts = progress.cuts, tickets = cuts * progress.passes;
  while (block_index() < cuts) {
    sync_block();
    if (thread_index() == 0) drawn = fetch_add_relaxed(&progress.tickets, Word(1));
    sync_block();
    if (drawn >= tickets) return;
    auto const pass = int(drawn / cuts);
    int const window = windows.cuts[drawn - pass * cuts];
    WindowBorder const border = windows.borders[window];
    if (pass < border.passes) {
      if (thread_index() == 0 && pass > 0) {
        for (Word done = 0; load_relaxed<1>(progress.done + pass - 1, &done), done < cuts;) {
          pause_lane<GpuTuning::pass_poll_ns>();
        }
        Kokkos::memory_fence();
      }
      sync_block();
      typename Windows::Runs const runs{job.bounds(border.segment), job.bounds(border.segment + 1)};
      bool const ends_in_spare = (border.passes - pass) % 2 == 0;
      int64_t const own = window - runs.first_window();
      // A cut has the run after it, and the first cut also the one before.
      for (int64_t run = own == 1 ? 0 : own; run <= own; ++run) {
        merge_into_run(job, tile, runs, run, int64_t(1) << pass,
                       ends_in_spare ? job.entries : windows.spare,
                       ends_in_spare ? windows.spare : job.entries);
      }
    }
    if (thread_index() > 0) continue;
    Kokkos::memory_fence();
    fetch_add_relaxed(progress.done + pass, Word(1));
  }
}

}  // namespace Upsweep::Impl
