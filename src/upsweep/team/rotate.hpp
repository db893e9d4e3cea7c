// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Cutting a merge in two without a buffer. The merge path (Odeh, Green, Mwassi, Shmueli and Birk,
// 2012) tells which items of each run belong before the cut, and a rotation brings them there, as
// in `std::inplace_merge`.

#include <upsweep/arch/config.hpp>

namespace Upsweep::Impl::Collective {

/// Two sorted runs, from `first` up to `middle` and from there up to `last`.
template <class Index>
struct RunPair {
  Index first, middle, last;
};

/// Where the items of the first run end that go before `position`. Ties take from that run.
template <class Index, class KeyAt, class Order>
KOKKOS_FORCEINLINE_FUNCTION Index merge_path(RunPair<Index> const& runs, Index position,
                                             KeyAt const& key_at, Order const& order) {
  Index low = Kokkos::max(runs.first, position - (runs.last - runs.middle));
  Index high = Kokkos::min(position, runs.middle);
  Index const mirror = runs.middle + position - 1;
  while (low < high) {
    Index const i = (low + high) >> 1;
    if (order(key_at(mirror - i), key_at(i))) {
      high = i;
    } else {
      low = i + 1;
    }
  }
  return low;
}

/// A member's part in work that `size` members share.
struct Share {
  int rank, size;
};

/// Exchanges the `count` items from `a` on with those from `b` on, which go by `Step`.
template <int Step, class Items>
KOKKOS_FORCEINLINE_FUNCTION void swap_items(Share share, Items const& items, int64_t a, int64_t b,
                                            int64_t count) {
  for (int64_t k = share.rank; k < count; k += share.size) {
    auto const x = items(a + k), y = items(b + Step * k);
    items(a + k, y);
    items(b + Step * k, x);
  }
}

template <class Items>
KOKKOS_FORCEINLINE_FUNCTION void reverse_items(Share share, Items const& items, int64_t first,
                                               int64_t last) {
  swap_items<-1>(share, items, first, last - 1, (last - first) / 2);
}

struct Halves {
  RunPair<int64_t> left, right;
};

/// Turns one merge into two that meet at `cut`. Each member of the group makes the call, and those
/// with the same `runs` share the work. It follows a barrier, and ends with one.
template <class Group, class Items, class Order>
KOKKOS_FORCEINLINE_FUNCTION Halves cut_merge(Group const& group, Share share, Items const& items,
                                             RunPair<int64_t> const& runs, int64_t cut,
                                             Order const& order) {
  int64_t const from = merge_path(runs, cut, items.keys, order);
  int64_t const going_right = runs.middle - from, going_left = cut - from;
  int64_t const to = runs.middle + going_left;
  // Equal parts just trade places, as they always do where the cut is between the runs.
  bool const rotates = going_left != going_right && going_left > 0 && going_right > 0;
  group.barrier();
  group.once([&] {
    if (going_left == going_right) swap_items<1>(share, items, from, runs.middle, going_left);
    if (rotates) reverse_items(share, items, from, runs.middle);
    if (rotates) reverse_items(share, items, runs.middle, to);
  });
  group.barrier();
  if (rotates) group.once([&] { reverse_items(share, items, from, to); });
  group.barrier();
  return {{runs.first, from, cut}, {cut, to, runs.last}};
}

}  // namespace Upsweep::Impl::Collective
