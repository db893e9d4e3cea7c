#pragma once

// Selection in one pass. A warp takes its stretch in rounds of 32 items, so a predicate's own loads
// are coalesced. A tile is in shared memory before it posts, so the call may work in place.

#include <upsweep/backend/cuda/launch.hpp>
#include <upsweep/backend/cuda/prefetch.hpp>
#include <upsweep/backend/cuda/tile.hpp>
#include <upsweep/backend/jobs/select.hpp>

namespace Upsweep::Impl {

template <class T>
using SelectTile = Tile<T, items_per_thread<T>(CudaTuning::bytes_per_thread, 64)>;

template <class Job>
__global__ void __launch_bounds__(CudaTuning::threads)
    select_tiles(Job const job, Board<int64_t> const board) {
  using T = ValueOf<Job>;
  using Items = SelectTile<T>;
  __shared__ Items tile;
  GridScan<int64_t> grid(board);
  int64_t const tile_first = grid.tile() * Items::size;
  int const tile_count = int(min(job.n - tile_first, int64_t(Items::size)));
  int64_t const first = tile_first + warp_index() * Items::warp_items;
  int const count = min(tile_count - warp_index() * Items::warp_items, Items::warp_items);
  T* const items = tile.stretch();
  int const lane = lane_index();

  [[maybe_unused]] T before = blank<T>();
  if (Job::looks_back && lane == 0 && count > 0 && first > 0) before = job.in(first - 1);
  tile.start_load(job.in, tile_first, tile_count);
  await_loads();
  prefetch_ahead(tile_first, tile_count, job.n, job.in);

  std::uint64_t verdicts = 0;  // a bit for each round
  auto const judge = [&](int round) {
    int const j = round * warp_size + lane;
    bool kept = false;
    if constexpr (!Job::looks_back) {
      kept = job.keep(items[j], first + j);
    } else if (round == 0 && lane == 0) {
      kept = first == 0 || job.keep(before, items[0], first);
    } else {
      kept = job.keep(items[j - 1], items[j], first + j);
    }
    if (kept) verdicts |= std::uint64_t(1) << round;
  };
  if (count == Items::warp_items) {
#pragma unroll
    for (int round = 0; round < Items::items; ++round) judge(round);
  } else {
#pragma unroll 1
    for (int round = 0; round * warp_size + lane < count; ++round) judge(round);
  }

  // Calls `visit(j, kept, rank in the warp)` on each of the lane's places.
  constexpr bool gathers = !Job::drops && !Job::locates;
  constexpr int unrolled = gathers ? Items::items : 4;
  auto const rank_items = [&](auto const& visit) {
    int placed = 0;
#pragma unroll unrolled
    for (int round = 0; round < Items::items; ++round) {
      bool const kept = verdicts >> round & 1;
      unsigned const votes = __ballot_sync(whole_warp, kept);
      if (gathers && votes == 0) continue;
      visit(round * warp_size + lane, kept, placed + __popc(votes & ((1U << lane) - 1)));
      placed += __popc(votes);
    }
  };
  int const warp_kept = warp_sum(__popcll(verdicts));
  auto const prefix = [&](auto const& meanwhile) {
    return grid.prefix_of_warps(warp_kept, CudaTuning::threads, Sum{}, {}, true, meanwhile).value;
  };
  int64_t base = 0;
  if constexpr (gathers) {
    // With nothing else to write, kept items are gathered first, so that stores fill whole lines.
    base = prefix([&] {
      rank_items([&](int j, bool kept, int rank) {
        T const item = items[j];
        __syncwarp();
        if (kept) items[rank] = item;
      });
    });
    Items::Moves::store(job.kept, base, items, warp_kept);
  } else {
    base = prefix(Idle{});
    rank_items([&](int j, bool kept, int rank) {
      if (j < count) job.place(first + j, items[j], kept, base + rank);
    });
  }
  if (grid.in_last_tile() && threadIdx.x == CudaTuning::threads - 1) job.total(base + warp_kept);
}

template <class Job>
void select_kernel(CudaBackend, Context<Kokkos::Cuda>& context, Job const& job) {
  int64_t const tiles = ceil_div(job.n, SelectTile<ValueOf<Job>>::size);
  Board<int64_t> const board(context, tiles);
  if (context.is_dry()) return;
  launch("Upsweep::cuda::select", context.exec(), select_tiles<Job>, tiles, job, board);
}

}  // namespace Upsweep::Impl
