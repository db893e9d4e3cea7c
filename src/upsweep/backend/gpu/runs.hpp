// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Segments by flags or keys, in one pass. A block loads a tile of values and one of keys, and each
// thread compares its neighbouring keys to find its heads. The look-back carries the fold of the
// open segment and, for a reduction, the count of heads so far, which says where each result goes.

#include <upsweep/backend/gpu/spill.hpp>

namespace Upsweep::Impl {

template <class T, class Key>
inline constexpr int run_items = items_per_thread<T, Key>(GpuTuning::keyed_bytes_per_thread,
                                                          mask_bits);

/// Writes the runs that the tile's heads end, and names those that they start. `values` are as
/// `fold_last_segment` notes them, and `sum` is what it returned.
template <class Job, class Segments, class Values, class Keys, class T>
__device__ __forceinline__ void write_runs(GridScan<RunFold<Job>>& grid, Job const& job,
                                           Segments const& runs,
                                           SpillOf<Job, Segments> const& spill, Values& values,
                                           Keys& keys, unsigned heads, T const& sum, int active) {
  int const count = warp_sum(count_bits(heads));
  bool const has_spill = spill.slots != nullptr;
  bool const spills = has_spill && sync_block_and(count <= spill.warp_heads) && grid.tile() > 0 &&
                      !grid.in_last_tile();
  if (spills) grid.stay_in_tile();
  // Nothing is folded before such a thread's items.
  bool const leads = spills && thread_index() == 0;
  int place = 0;
  auto const before =
      segmented_prefix(grid, job, sum, heads != 0 || leads, count, active, true, [&] {
        if (count == 0) return;
        place = warp_scan(count_bits(heads), Sum{}, warp_size) - count_bits(heads);
        values.compact(heads, place);
        if constexpr (Segments::named) keys.compact(heads, place);
      });
  if (int(thread_index()) == active - 1) {
    if (has_spill) spill.slots[grid.tile()].heads = spills ? int(before.heads) + count : 0;
    if (grid.in_last_tile()) {
      job.sums(before.heads + count - 1, heads != 0 ? sum : job.op(before.value, sum));
      runs.total(before.heads + count);
    }
  }
  if (leads) spill.slots[grid.tile()].starts_with_head = (heads & 1) != 0;
  if (count == 0) return;

  // The run that a thread's first head ends began before the thread's items.
  T* const sums = values.warp_tile();
  if (heads != 0 && !leads)
    sums[place] = heads & 1 ? before.value : job.op(before.value, sums[place]);
  sync_warp();
  if (!spills) {
    int const skipped = before.heads == 0 ? 1 : 0;  // the very first head ends no run
    Values::Copy::store(job.sums, before.heads - 1 + skipped, sums + skipped, count - skipped);
    if constexpr (Segments::named)
      Keys::Copy::store(runs.names, before.heads, keys.warp_tile(), count);
  } else if (int const k = lane_index(); k < count) {
    auto& slot = spill.slots[grid.tile()];
    slot.sums[before.heads + k] = sums[k];
    if constexpr (Segments::named) slot.names[before.heads + k] = keys.warp_tile()[k];
  }
}

template <class Job, class Segments>
__global__ void UPSWEEP_IMPL_LAUNCH_BOUNDS(GpuTuning::threads,
                                           sizeof(ValueOf<Job>) <= 8 ? GpuTuning::keyed_blocks : 1)
    scan_runs(Job const job, Segments const runs, LookBack<RunFold<Job>> const look_back,
              SpillOf<Job, Segments> const spill) {
  using T = ValueOf<Job>;
  using Key = typename Segments::Key;
  using Values = Tile<T, run_items<T, Key>>;
  using Keys = Tile<Key, Values::items>;
  UPSWEEP_IMPL_SHARED(values, Values);
  UPSWEEP_IMPL_SHARED(keys, Keys);
  GridScan<RunFold<Job>, WritesRealSums<Job>> grid(look_back);
  int64_t const first = grid.tile() * Values::size;
  int const count = int(min(job.n - first, int64_t(Values::size)));
  int const active = Values::active_threads(count);
  int const begin = int(thread_index()) * Values::items;

  Key previous = blank<Key>();
  if (lane_index() == 0 && begin < count && first + begin > 0) {
    previous = runs.keys(first + begin - 1);
  }
  keys.start_load(runs.keys, first, count);
  values.start_load(job.in, first, count);
  finish_loads();
  prefetch_ahead(first, count, job.n, job.in, runs.keys);
  if (lane_index() > 0 && begin < count) previous = keys[begin - 1];
  unsigned heads = 0;
  keys.template for_own_items<false>(count, [&](int k, Key const& key) {
    int64_t const i = first + begin + k;
    if ((k == 0 && i == 0) || runs.is_head(previous, key, i)) heads |= 1U << k;
    previous = key;
  });

  T const sum = fold_last_segment<Job::reduces>(job, values, count, heads);
  if constexpr (Job::writes) {
    scan_for_output(job, values, count, heads, segment_carry(grid, job, sum, heads != 0, active));
    values.store(job.out, first, count);
  } else {
    write_runs(grid, job, runs, spill, values, keys, heads, sum, active);
  }
}

template <class Job, AnyRuns Segments>
void segmented_kernel(GpuBackend, Context<GpuSpace>& context, Job const& job,
                      Segments const& runs) {
  using Spare = SpillOf<Job, Segments>;
  constexpr int items = run_items<ValueOf<Job>, typename Segments::Key>;
  int64_t const tiles = ceil_div(job.n, GpuTuning::threads * items);
  bool const has_spill = Job::reduces && tiles >= tuning_row.min_spill_tiles;
  Scratch<typename Spare::Slot, GpuSpace> const slots(context, has_spill ? tiles : 0);
  Spare const spill{has_spill ? slots.data() : nullptr};
  LookBack<RunFold<Job>> const look_back(context, tiles);
  if (context.is_dry()) return;
  launch("Upsweep::gpu::scan runs", context.exec(), scan_runs<Job, Segments>, tiles, job, runs,
         look_back, spill);
  if constexpr (Job::reduces) {
    if (!has_spill) return;
    launch("Upsweep::gpu::deliver runs", context.exec(), deliver_spill<Job, Segments>,
           ceil_div(tiles, block_warps), job, runs, look_back, spill, tiles);
  }
}

}  // namespace Upsweep::Impl
