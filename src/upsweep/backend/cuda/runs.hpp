#pragma once

// Segments by flags or keys, in one pass.

#include <upsweep/backend/cuda/stash.hpp>

namespace Upsweep::Impl {

template <class T, class Key>
inline constexpr int run_items = items_per_thread<T, Key>(CudaTuning::keyed_bytes_per_thread,
                                                          mask_bits);

/// Writes the runs that the tile's heads end, and names those that they start. `values` are as
/// `fold_last_segment` notes them, and `sum` is what it returned.
template <class Job, class Segments, class Values, class Keys, class T>
__device__ __forceinline__ void write_runs(GridScan<RunFold<Job>>& grid, Job const& job,
                                           Segments const& runs,
                                           StashOf<Job, Segments> const& stash, Values& values,
                                           Keys& keys, unsigned heads, T const& sum, int active) {
  int const count = warp_sum(__popc(heads));
  bool const has_stash = stash.slots != nullptr;
  bool const stashes = has_stash && __syncthreads_and(count <= stash.warp_heads) &&
                       grid.tile() > 0 && !grid.in_last_tile();
  if (stashes) grid.stay_in_tile();
  // Nothing is folded before such a thread's items.
  bool const leads = stashes && threadIdx.x == 0;
  int place = 0;
  auto const before =
      segmented_prefix(grid, job, sum, heads != 0 || leads, count, active, true, [&] {
        if (count == 0) return;
        place = warp_scan(__popc(heads), Sum{}, warp_size) - __popc(heads);
        values.compact(heads, place);
        if constexpr (Segments::named) keys.compact(heads, place);
      });
  if (int(threadIdx.x) == active - 1) {
    if (has_stash) stash.slots[grid.tile()].heads = stashes ? int(before.heads) + count : 0;
    if (grid.in_last_tile()) {
      job.sums(before.heads + count - 1, heads != 0 ? sum : job.op(before.value, sum));
      runs.total(before.heads + count);
    }
  }
  if (leads) stash.slots[grid.tile()].starts_with_head = (heads & 1) != 0;
  if (count == 0) return;

  // The run that a thread's first head ends began before the thread's items.
  T* const sums = values.stretch();
  if (heads != 0 && !leads)
    sums[place] = heads & 1 ? before.value : job.op(before.value, sums[place]);
  __syncwarp();
  if (!stashes) {
    int const skipped = before.heads == 0 ? 1 : 0;  // the very first head ends no run
    Values::Moves::store(job.sums, before.heads - 1 + skipped, sums + skipped, count - skipped);
    if constexpr (Segments::named)
      Keys::Moves::store(runs.names, before.heads, keys.stretch(), count);
  } else if (int const k = lane_index(); k < count) {
    auto& slot = stash.slots[grid.tile()];
    slot.sums[before.heads + k] = sums[k];
    if constexpr (Segments::named) slot.names[before.heads + k] = keys.stretch()[k];
  }
}

template <class Job, class Segments>
__global__ void __launch_bounds__(CudaTuning::threads,
                                  sizeof(ValueOf<Job>) <= 8 ? CudaTuning::keyed_blocks : 1)
    scan_runs(Job const job, Segments const runs, Board<RunFold<Job>> const board,
              StashOf<Job, Segments> const stash) {
  using T = ValueOf<Job>;
  using Key = typename Segments::Key;
  using Values = Tile<T, run_items<T, Key>>;
  using Keys = Tile<Key, Values::items>;
  __shared__ Values values;
  __shared__ Keys keys;
  GridScan<RunFold<Job>, WritesRealSums<Job>> grid(board);
  int64_t const first = grid.tile() * Values::size;
  int const count = int(min(job.n - first, int64_t(Values::size)));
  int const active = Values::active_threads(count);
  int const begin = int(threadIdx.x) * Values::items;

  Key previous = blank<Key>();
  if (lane_index() == 0 && begin < count && first + begin > 0) {
    previous = runs.keys(first + begin - 1);
  }
  keys.start_load(runs.keys, first, count);
  values.start_load(job.in, first, count);
  await_loads();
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
    write_runs(grid, job, runs, stash, values, keys, heads, sum, active);
  }
}

template <class Job, AnyRuns Segments>
void segmented_kernel(CudaBackend, Context<Kokkos::Cuda>& context, Job const& job,
                      Segments const& runs) {
  using Spare = StashOf<Job, Segments>;
  constexpr int items = run_items<ValueOf<Job>, typename Segments::Key>;
  int64_t const tiles = ceil_div(job.n, CudaTuning::threads * items);
  bool const has_stash = Job::reduces && tiles >= CudaTuning::min_stash_tiles;
  Scratch<typename Spare::Slot, Kokkos::Cuda> const slots(context, has_stash ? tiles : 0);
  Spare const stash{has_stash ? slots.data() : nullptr};
  Board<RunFold<Job>> const board(context, tiles);
  if (context.is_dry()) return;
  launch("Upsweep::cuda::scan runs", context.exec(), scan_runs<Job, Segments>, tiles, job, runs,
         board, stash);
  if constexpr (Job::reduces) {
    if (!has_stash) return;
    launch("Upsweep::cuda::deliver runs", context.exec(), deliver_stash<Job, Segments>,
           ceil_div(tiles, block_warps), job, runs, board, stash, tiles);
  }
}

}  // namespace Upsweep::Impl
