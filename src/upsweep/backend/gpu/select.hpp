// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Selection in one pass. A warp tests its items in rounds of one for each lane, so a predicate's
// own loads are coalesced. A ballot ranks the kept items of each round, and the look-back (Merrill
// and Garland, 2016) adds the count of all earlier tiles. A tile is in shared memory before it
// posts its count, so the call may work in place.

#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/gpu/prefetch.hpp>
#include <upsweep/backend/gpu/tile.hpp>
#include <upsweep/backend/jobs/select.hpp>
#include <upsweep/backend/portable/map.hpp>

namespace Upsweep::Impl {

template <class T>
using SelectTile = Tile<T, items_per_thread<T>(GpuTuning::bytes_per_thread, 64)>;

/// Calls `work(held)` once each lane holds its item of every round, and none reads the tile any
/// more.
template <class T, int... Round, class Work>
__device__ __forceinline__ void with_own_items(T const* items, std::integer_sequence<int, Round...>,
                                               Work const& work) {
  T const held[] = {items[Round * warp_size + lane_index()]...};
  sync_warp();
  work(held);
}

template <class Job>
__global__ void __launch_bounds__(GpuTuning::threads)
    select_tiles(Job const job, LookBack<int64_t> const look_back) {
  using T = ValueOf<Job>;
  using Items = SelectTile<T>;
  UPSWEEP_IMPL_SHARED(tile, Items);
  GridScan<int64_t> grid(look_back);
  int64_t const tile_first = grid.tile() * Items::size;
  int const tile_count = int(min(job.n - tile_first, int64_t(Items::size)));
  int64_t const first = tile_first + warp_index() * Items::warp_items;
  int const count = min(tile_count - warp_index() * Items::warp_items, Items::warp_items);
  T* const items = tile.warp_tile();
  int const lane = lane_index();

  [[maybe_unused]] T before = blank<T>();
  if (Job::looks_back && lane == 0 && count > 0 && first > 0) before = job.in(first - 1);
  tile.start_load(job.in, tile_first, tile_count);
  finish_loads();
  prefetch_ahead(tile_first, tile_count, job.n, job.in);

  std::uint64_t kept_rounds = 0;  // a bit for each round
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
    if (kept) kept_rounds |= std::uint64_t(1) << round;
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
  auto const rank_items = [&](auto const& visit) {
    [[maybe_unused]] constexpr int unrolled = Job::locates ? 4 : Items::items;
    int placed = 0;
#pragma unroll unrolled
    for (int round = 0; round < Items::items; ++round) {
      bool const kept = kept_rounds >> round & 1;
      LaneMask const votes = ballot(kept);
      if (gathers && votes == 0) continue;
      visit(round * warp_size + lane, kept, placed + count_bits(votes & lanes_below()));
      placed += count_bits(votes);
    }
  };
  int const warp_kept = warp_sum(count_bits(kept_rounds));
  auto const prefix = [&](auto const& meanwhile) {
    return grid.prefix_of_warps(warp_kept, GpuTuning::threads, Sum{}, {}, true, meanwhile).value;
  };
  int64_t base = 0;
  if constexpr (gathers) {
    // With nothing else to write, kept items are gathered first, so that stores fill whole lines.
    base = prefix([&] {
      rank_items([&](int j, bool kept, int rank) {
        T const item = items[j];
        sync_warp();
        if (kept) items[rank] = item;
      });
    });
    Items::Copy::store(job.kept, base, items, warp_kept);
  } else if constexpr (!Job::locates) {
    // The same for both kinds: the dropped items follow the kept ones.
    base = prefix([&] {
      with_own_items(items, std::make_integer_sequence<int, Items::items>(), [&](T const* held) {
        int round = 0;
        rank_items([&](int j, bool kept, int rank) {
          items[kept ? rank : warp_kept + j - rank] = held[round++];
        });
      });
    });
    Items::Copy::store(job.kept, base, items, warp_kept);
    Items::Copy::store(job.dropped, first - base, items + warp_kept, count - warp_kept);
  } else {
    base = prefix(Idle{});
    rank_items([&](int j, bool kept, int rank) {
      if (j < count) job.place(first + j, items[j], kept, base + rank);
    });
  }
  if (grid.in_last_tile() && thread_index() == GpuTuning::threads - 1) job.total(base + warp_kept);
}

/// A tile compares its first item with the last of the tile before. In place, that may already have
/// been overwritten, but only with itself. So only a conversion to another type makes a difference.
template <class Job>
concept ComparesAndConverts =
    Job::looks_back && !OneOf<ValueOf<decltype(Job::kept)>, ValueOf<Job>, void>;

template <class Job>
void select_kernel(GpuBackend backend, Context<GpuSpace>& context, Job const& given) {
  StableSource const stable(backend, context, given.in, given.n,
                            ComparesAndConverts<Job> && given.in_place);
  Job const job = select_job(given.n, stable.source(), given.keep, given.kept, given.dropped,
                             given.positions, given.total);
  int64_t const tiles = ceil_div(job.n, SelectTile<ValueOf<Job>>::size);
  LookBack<int64_t> const look_back(context, tiles);
  if (context.is_dry()) return;
  launch("Upsweep::gpu::select", context.exec(), select_tiles<Job>, tiles, job, look_back);
}

}  // namespace Upsweep::Impl
