// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The passes that merge the runs of long segments, in one launch, since the host does not know how
// many there are. Blocks draw tickets, each for a few cuts in one pass, and wait until the pass
// before is done. Its tickets were drawn earlier, so their blocks are running.

#include <upsweep/backend/gpu/prefetch.hpp>
#include <upsweep/backend/gpu/sort_windows.hpp>

namespace Upsweep::Impl {

/// A place in the result of a merge, and the places in its two inputs that lead up to it.
struct MergeSplit {
  int64_t place, a, b;
};

/// What a cut has to do in a pass. It writes the run after it, and the first cut also the one
/// before.
struct MergeTask {
  /// The borders of the run before, which may be empty, and of the one after.
  MergeSplit splits[3];
  bool is_wanted, ends_in_spare;
};

/// A warp finds where the run after a cut begins or ends in the two groups of runs that it merges.
template <class Job, class Windows>
__device__ __forceinline__ void plan_merge(Job const& job, Windows const& windows,
                                           typename Windows::Cut const& cut, int pass, int end,
                                           MergeTask& task) {
  bool const ends_in_spare = (cut.passes - pass) % 2 == 0;
  if (lane_index() == 0 && end == 0)
    task.is_wanted = pass < cut.passes, task.ends_in_spare = ends_in_spare;
  if (pass >= cut.passes) return;
  auto const keys = either(ends_in_spare, job.entries, windows.spare).keys;
  int64_t const width = int64_t(1) << pass, run = cut.window - cut.runs.first_window();
  int64_t const pair = run & -(2 * width);
  int64_t const low = cut.runs.start(pair), middle = cut.runs.start(pair + width);
  int64_t const high = cut.runs.start(pair + 2 * width), place = cut.runs.start(run + end);
  int64_t const a = warp_partition_point(
      max(low, place + middle - high), min(place, middle),
      [&](int64_t i) { return !job.order(keys(place + middle - 1 - i), keys(i)); });
  if (lane_index() > 0) return;
  MergeSplit const split{place, a, place + middle - a};
  task.splits[1 + end] = split;
  if (end == 0) task.splits[0] = run == 1 ? MergeSplit{low, low, middle} : split;
}

/// Writes one of a task's two runs. Addresses are read from the task again after the merge, which
/// needs the registers.
template <class Job, class Windows>
__device__ __forceinline__ void merge_run(Job const& job, Windows const& windows,
                                          MergeTask const& task, int run) {
  UPSWEEP_IMPL_SHARED(tile, typename Windows::Tile);
  MergeSplit const &from = task.splits[run], &to = task.splits[run + 1];
  auto const count = int(to.place - from.place);
  if (count == 0) return;
  // The splits may step back if the order is none.
  auto const from_a = int(Kokkos::clamp<int64_t>(to.a - from.a, 0, count));
  auto const source = [&] {
    auto const in = either(task.ends_in_spare, job.entries, windows.spare);
    return [from_a, a = from_index(in, from.a), b = from_index(in, from.b - from_a)](int j) {
      return either(j < from_a, a, b);
    };
  };
  if constexpr (Job::Arrays::has_values) {
    if (thread_index() == 0) {
      prefetch_items(source()(0).values, 0, from_a);
      prefetch_items(source()(from_a).values, from_a, count - from_a);
    }
  }
  tile.load(count, source());
  tile.merge(0, from_a, count, job.order, [] { sync_block(); });
  auto const out = from_index(either(task.ends_in_spare, windows.spare, job.entries), from.place);
  tile.store(count, source(), [out](int) { return out; });
  sync_block();
}

template <class Job, class Windows>
__global__ void UPSWEEP_IMPL_LAUNCH_BOUNDS(GpuTuning::threads, GpuTuning::merge_run_blocks)
    merge_runs(Job const job, Windows const windows) {
  using Word = MergeProgress::Word;
  UPSWEEP_IMPL_SHARED(tasks, MergeTask[block_warps / 2]);
  UPSWEEP_IMPL_SHARED(drawn, int64_t);
  MergeProgress& progress = *windows.progress;
  auto const cuts = int(progress.cuts);
  if (int(block_index()) >= cuts) return;
  // With work for all blocks, each searches for several cuts at once.
  int const batch = Kokkos::clamp(cuts / GpuTuning::resident_blocks, 1, block_warps / 2);
  int const tickets = (cuts + batch - 1) / batch;
  auto const passes = int(progress.passes);
  for (;;) {
    if (thread_index() == 0) {
      drawn = int64_t(fetch_add_relaxed(&progress.tickets, Word(1)));
      auto const pass = int(drawn / tickets);
      Word done = pass > 0 && pass < passes ? 0 : tickets;
      while (done < Word(tickets)) {
        load_relaxed<1>(progress.done + pass - 1, &done);
        if (done < Word(tickets)) pause_lane<GpuTuning::pass_poll_ns>();
      }
      Kokkos::memory_fence();
    }
    sync_block();
    auto const pass = int(drawn / tickets);
    if (pass >= passes) return;
    int const first = int(drawn - int64_t(pass) * tickets) * batch,
              count = min(batch, cuts - first);
    if (int const k = warp_index() / 2; k < count) {
      plan_merge(job, windows, windows.cuts[first + k], pass, warp_index() % 2, tasks[k]);
    }
    sync_block();
#pragma unroll 1
    for (int k = 0; k < 2 * count; ++k) {
      if (tasks[k / 2].is_wanted) merge_run(job, windows, tasks[k / 2], k % 2);
    }
    if (thread_index() > 0) continue;
    Kokkos::memory_fence();
    fetch_add_relaxed(progress.done + pass, Word(1));
  }
}

}  // namespace Upsweep::Impl
