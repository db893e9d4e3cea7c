// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A stable merge sort of any length in place. A merge that is too long for a tile's buffer is cut
// into merges that are not.

#include <upsweep/team/sort_tile.hpp>

namespace Upsweep::Impl::Collective {

/// The group of a member that works by itself.
struct Alone {
  KOKKOS_FUNCTION static int rank() { return 0; }
  KOKKOS_FUNCTION static int size() { return 1; }
  KOKKOS_FUNCTION static void barrier() {}

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION static void once(F const& f) {
    f();
  }
};

template <class Group, class Tile, class Items, class Order>
KOKKOS_FORCEINLINE_FUNCTION void merge_in_place(Group const& group, Tile const& tile,
                                                Items const& items, RunPair<int64_t> runs,
                                                Order const& order) {
  // Each cut at least halves the tiles of a merge, so no more than this many wait their turn.
  constexpr int deepest = 50;
  int64_t middles[deepest], lasts[deepest];
  for (int waiting = 0;;) {
    bool const is_merged = runs.first == runs.middle || runs.middle == runs.last;
    if (!is_merged && runs.last - runs.first > tile.capacity()) {
      int64_t half = tile.capacity();
      while (2 * half < runs.last - runs.first) half *= 2;
      Halves const halves =
          cut_merge(group, {group.rank(), group.size()}, items, runs, runs.first + half, order);
      middles[waiting] = halves.right.middle;
      lasts[waiting++] = halves.right.last;
      runs = halves.left;
      continue;
    }
    tile.merge(runs);
    if (waiting-- == 0) return;
    runs = {runs.last, middles[waiting], lasts[waiting]};
  }
}

/// Sorts the items from `first` up to `last`.
template <class Group, class Tile, class Items, class Order>
KOKKOS_FORCEINLINE_FUNCTION void merge_sort(Group const& group, Tile const& tile,
                                            Items const& items, int64_t first, int64_t last,
                                            Order const& order) {
  UPSWEEP_IMPL_NO_UNROLL
  for (int64_t i = first; i < last; i += tile.run()) {
    tile.sort(i, int(Kokkos::min<int64_t>(tile.run(), last - i)));
  }
  for (int64_t run = tile.run(); run < last - first; run *= 2) {
    for (int64_t i = first; i + run < last; i += 2 * run) {
      merge_in_place(group, tile, items, {i, i + run, Kokkos::min(i + 2 * run, last)}, order);
    }
  }
}

/// For a group that shares no memory but the items. Each member sorts a chunk. Members then merge
/// in pairs, fours and so on: they cut their merge until each has the part that is its own chunk.
template <class Group, class Items, class Order>
KOKKOS_FUNCTION void sort_in_chunks(Group const& group, int64_t n, Items const& items,
                                    Order const& order) {
  constexpr int64_t shortest = Group::on_host ? 256 : 4;
  PrivateTile<Items, Order, Group::on_host ? 32 << 10 : 256> const tile(items, order);
  int64_t const chunk = Kokkos::max(ceil_div(n, group.size()), +shortest);
  int const rank = group.rank();
  auto const start = [&](int member) { return Kokkos::min(member * chunk, n); };
  group.once([&] { merge_sort(Alone{}, tile, items, start(rank), start(rank + 1), order); });
  for (int members = 2; members / 2 * chunk < n; members *= 2) {
    int const leader = rank & -members;
    RunPair<int64_t> runs{start(leader), start(leader + members / 2), start(leader + members)};
    group.barrier();
    for (int half = members / 2; half > 0; half /= 2) {
      int const first = rank & -(2 * half);
      Share const share{rank - first, Kokkos::min(2 * half, group.size() - first)};
      Halves const halves = cut_merge(group, share, items, runs, start(first + half), order);
      runs = share.rank < half ? halves.left : halves.right;
    }
    group.once([&] { merge_in_place(Alone{}, tile, items, runs, order); });
  }
  group.barrier();
}

/// The shared memory of a team's sorts. It holds 256 members' keys of 4 bytes. More would leave
/// room for too few small teams, and for too little scratch.
inline constexpr int sort_buffer_bytes = 9344;

/// How many items each member holds.
template <class T>
inline constexpr int sort_held_items = sizeof(T) <= 8    ? 9
                                       : sizeof(T) <= 16 ? 5
                                       : sizeof(T) <= 32 ? 3
                                                         : 1;

/// Sorts `n` items. It starts and ends with a barrier.
template <class Group, class Items, class Order>
KOKKOS_FORCEINLINE_FUNCTION void sort_range(Group const& group, int64_t n, Items const& items,
                                            Order const& order) {
  group.barrier();
  if constexpr (Group::shuffles) {
    using T = ValueOf<Items>;
    auto const buffer = group.template buffer<Packed<T>, sort_buffer_bytes>();
    SharedTile<Group, Items, Order, sort_held_items<T>> const tile(group, items, order, buffer.data,
                                                                   buffer.size);
    merge_sort(group, tile, items, 0, n, order);
  } else {
    sort_in_chunks(group, n, items, order);
  }
}

}  // namespace Upsweep::Impl::Collective
