#pragma once

// Segments by flags or keys, in one pass.

#include <upsweep/backend/cuda/stash.hpp>

namespace Upsweep::Impl {

template <class T, class Key>
inline constexpr int run_items = items_per_thread<T, Key>(CudaTuning::keyed_bytes_per_thread,
                                                          mask_bits);

/// Writes the thread's items that are at heads, from `at` on. Position -1 is skipped: the very
/// first head ends no run.
template <class Out, class Items>
__device__ void store_each_head(Out const& out, int64_t at, Items& items, unsigned heads) {
  for (; heads != 0; heads &= heads - 1, ++at) {
    if (at >= 0) out(at, items[int(threadIdx.x) * Items::items + __ffs(heads) - 1]);
  }
}

/// The same for the warp's `count` such items, from `first` on. Those of this thread come after
/// `place` others.
template <class Out, class Items>
__device__ void store_at_heads(Out const& out, int64_t first, Items& items, unsigned heads,
                               int place, int count) {
  if (count <= CudaTuning::few_heads) {
    store_each_head(out, first + place, items, heads);
  } else {
    int const skipped = first < 0 ? 1 : 0;
    items.compact(heads, place);
    Items::Moves::store(out, first + skipped, items.stretch() + skipped, count - skipped);
  }
}

template <class Job, class Segments>
__global__ void __launch_bounds__(CudaTuning::threads)
    scan_runs(Job const job, Segments const runs, Board<RunFold<Job>> const board,
              StashOf<Job, Segments> const stash) {
  using T = ValueOf<Job>;
  using Key = typename Segments::Key;
  using Values = Tile<T, run_items<T, Key>>;
  using Keys = Tile<Key, Values::items>;
  __shared__ Values values;
  __shared__ Keys keys;
  GridScan<RunFold<Job>> grid(board);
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

  int const own_heads = __popc(heads);
  int const warp_heads = Job::reduces ? warp_sum(own_heads) : 0;
  T const sum = fold_last_segment<Job::reduces>(job, values, count, heads);
  bool const has_stash = Job::reduces && stash.slots != nullptr;
  bool const stashes = has_stash && __syncthreads_and(warp_heads <= stash.warp_heads) &&
                       first > 0 && !grid.in_last_tile();
  if (stashes) grid.stay_in_tile();
  // Nothing is folded before such a thread's items.
  bool const leads = stashes && threadIdx.x == 0;
  auto const before = segmented_prefix(grid, job, sum, heads != 0 || leads, warp_heads, active);
  if constexpr (Job::writes) {
    scan_for_output(job, values, count, heads, before.value);
    values.store(job.out, first, count);
  } else {
    if (grid.in_last_tile() && int(threadIdx.x) == active - 1) {
      job.sums(before.heads + warp_heads - 1, heads != 0 ? sum : job.op(before.value, sum));
      runs.total(before.heads + warp_heads);
    }
    if (has_stash && int(threadIdx.x) == active - 1) {
      stash.slots[grid.tile()].heads = stashes ? int(before.heads) + warp_heads : 0;
    }
    if (leads) stash.slots[grid.tile()].starts_with_head = (heads & 1) != 0;
    if (warp_heads == 0) return;
    // The run that a thread's first head ends began before the thread's items.
    if (int const k = __ffs(heads) - 1; k >= 0 && !leads) {
      values[begin + k] = k == 0 ? before.value : job.op(before.value, values[begin + k]);
    }
    int const place = warp_scan(own_heads, Sum{}, warp_size) - own_heads;
    if (stashes) {
      auto& slot = stash.slots[grid.tile()];
      store_each_head(Contiguous<T>{slot.sums}, before.heads + place, values, heads);
      if constexpr (Segments::named) {
        store_each_head(Contiguous<Key>{slot.names}, before.heads + place, keys, heads);
      }
      return;
    }
    store_at_heads(job.sums, before.heads - 1, values, heads, place, warp_heads);
    if constexpr (Segments::named) {
      store_at_heads(runs.names, before.heads, keys, heads, place, warp_heads);
    }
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
  launch("Upsweep::cuda::scan runs", context.exec(), scan_runs<Job, Segments>, tiles, job, runs,
         board, stash);
  if constexpr (Job::reduces) {
    if (!has_stash) return;
    launch("Upsweep::cuda::deliver runs", context.exec(), deliver_stash<Job, Segments>,
           ceil_div(tiles, block_warps), job, runs, board, stash, tiles);
  }
}

}  // namespace Upsweep::Impl
