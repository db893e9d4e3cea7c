// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The first `k` keys of each segment.

#include <upsweep/algorithm/segmented_sort.hpp>

namespace Upsweep::Impl {

/// One thread keeps the first keys of a short segment in order, in registers.
template <class Keys, class Offsets, class Out, class Order>
struct FirstInSegment {
  static constexpr int most = 16;
  static constexpr int64_t longest = 1024;
  Keys keys;
  Bounds<Offsets> bounds;
  int k;
  Out out;
  Order order;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    int64_t const first = bounds(s);
    auto const n = int(bounds(s + 1) - first);
    typename Order::Ordinal best[most];
    int places[most];
    UPSWEEP_IMPL_UNROLL
    for (int j = 0; j < most; ++j) best[j] = decltype(order.mask)(-1), places[j] = -1;
    for (int i = 0; i < n; ++i) {
      auto const key = order.ordinal(keys(first + i));
      // A key may equal the padding, so the empty places are told by their number.
      bool goes_before = i < most || key < best[most - 1];
      if (!goes_before) continue;
      UPSWEEP_IMPL_UNROLL
      for (int j = most - 1; j > 0; --j) {
        bool const goes_on = i < j || key < best[j - 1];
        best[j] = goes_on ? best[j - 1] : goes_before ? key : best[j];
        places[j] = goes_on ? places[j - 1] : goes_before ? i : places[j];
        goes_before = goes_on;
      }
      if (goes_before) best[0] = key, places[0] = i;
    }
    UPSWEEP_IMPL_UNROLL
    for (int j = 0; j < most; ++j) {
      if (j < k) out(s * k + j, j < n ? first + places[j] : -1);
    }
  }
};

template <class Offsets, class Index>
struct HeadsOfSegments {
  using value_type = int64_t;
  Bounds<Offsets> bounds;
  int64_t k;
  Index const* permutation;

  KOKKOS_FUNCTION int64_t operator()(int64_t j) const {
    int64_t const place = bounds(j / k) + j % k;
    return place < bounds(j / k + 1) ? int64_t(permutation[place]) : -1;
  }
};

template <class... Options, class Exec, class Keys, class Offsets, class Out, class Order>
void first_in_segments(Context<Exec>& context, int64_t n, Keys const& keys,
                       Bounds<Offsets> const& bounds, int64_t k, Out const& out,
                       Order const& order) {
  if (bounds.count == 0 || k == 0) return;
  with_index_type(n, [&]<class Index>(Index) {
    Scratch<Index, Exec> const permutation(context, n);
    auto const sort = [&] {
      sort_indices_in_bounds<Options...>(context, n, keys, SortBounds<Offsets, false>{bounds},
                                         Contiguous<Index>{permutation.data()}, order);
    };
    if constexpr (ByRadix<Order> && waits_to_check<Options...> && !RunsOnHost<Exec>) {
      using First = FirstInSegment<Keys, Offsets, Out, Order>;
      Lengths<Offsets> const lengths{bounds.offsets};
      if (k <= First::most &&
          await_fold<Options...>(context, bounds.count, lengths, Max{}) <= First::longest) {
        // The workspace must be warm for longer segments too.
        if constexpr (HasSegmentedSort<Exec, ValueOf<Keys>, Index, Order,
                                       SortBounds<Offsets, false>, Options...>) {
          context.reserve_for(sort);
        }
        return for_each_index("Upsweep::first in segments", context.exec(), bounds.count,
                              First{keys, bounds, int(k), out, order});
      }
    }
    sort();
    transform(pick_backend<Exec, 0, Options...>(), context, bounds.count * k,
              HeadsOfSegments<Offsets, Index>{bounds, k, permutation.data()}, out);
  });
}

}  // namespace Upsweep::Impl
