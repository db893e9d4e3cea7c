// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The permutation that sorts each segment, for a backend that has no kernel for that. Items outside
// all segments stay where they are.

#include <upsweep/algorithm/grouping.hpp>
#include <upsweep/algorithm/padded_keys.hpp>
#include <upsweep/algorithm/parents.hpp>
#include <upsweep/algorithm/sorting.hpp>
#include <upsweep/backend/jobs/segmented_sort.hpp>

namespace Upsweep::Impl {

/// Up to this length, comparing an item with its whole segment beats the passes of two sorts.
inline constexpr int64_t max_ranked_segment = 256;

/// The length of each segment, and 0 for a gap.
template <class Segments>
struct SortedLengths {
  using value_type = int64_t;
  Segments bounds;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t s) const {
    return bounds.is_gap(s) ? 0 : bounds(s + 1) - bounds(s);
  }
};

/// An `emit` that finds an item's place by counting the items that go before it.
template <class Segments, class Keys, class Order, class Index>
struct RankInSegment {
  Segments bounds;
  Keys keys;
  Order order;
  Index* indices;

  KOKKOS_FUNCTION void operator()(int64_t s, int64_t k, int64_t) const {
    int64_t const first = bounds(s);
    int const size = int(bounds(s + 1) - first);
    auto const key = keys(first + k);
    int rank = 0;
    for (int j = 0; j < size; ++j) {
      auto const other = keys(first + j);
      rank += int(order(other, key)) | (int(j < int(k)) & int(!order(key, other)));
    }
    indices[first + rank] = Index(first + k);
  }
};

template <class Segments>
KOKKOS_FUNCTION bool is_in_segment(Segments const& bounds, int64_t i) {
  return i >= bounds(0) && i < bounds(bounds.count) &&
         (!Segments::has_gaps || !bounds.is_gap(bounds.segment_at(i)));
}

/// Group 0 is before all segments, and the last group after them.
template <class Segments>
struct GroupOfItem {
  using value_type = int64_t;
  Segments bounds;

  KOKKOS_FUNCTION int64_t operator()(int64_t i) const { return bounds.segment_at(i) + 1; }
};

template <class Segments, class Keys>
struct KeysInSegments {
  using value_type = Maybe<ValueOf<Keys>>;
  Segments bounds;
  Keys keys;

  KOKKOS_FUNCTION value_type operator()(int64_t i) const {
    return is_in_segment(bounds, i) ? value_type{keys(i), true} : value_type{};
  }
};

template <class Segments, class Index>
struct InsideSegments {
  Segments bounds;
  Index* indices;

  KOKKOS_FUNCTION void operator()(int64_t i, Index index) const {
    if (is_in_segment(bounds, i)) indices[i] = index;
  }
};

template <class... Options, class Exec, class Keys, class Segments, class Index, class Order>
void find_segment_permutation(Context<Exec>& context, int64_t n, Keys const& keys,
                              Segments const& bounds, Contiguous<Index> const& indices,
                              Order const& order) {
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  transform(backend, context, n, Multiples<Index>{}, indices);
  if constexpr (waits_to_check<Options...>) {
    SortedLengths<Segments> const lengths{bounds};
    if (await_fold<Options...>(context, bounds.count, lengths, Max{}) <= max_ranked_segment) {
      RankInSegment<Segments, Keys, Order, Index> const rank{bounds, keys, order, indices.data};
      return run_expand<false, Options...>(context, bounds.count, lengths, rank, NoTotal{},
                                           nullptr);
    }
  }
  // Sort all items, and then group them by segment, which keeps that order.
  Scratch<Index, Exec> const scratch(context, n);
  Contiguous<Index> const by_key{scratch.data()};
  if constexpr (!ByRadix<Order>) {
    // The caller's order must not see what lies outside the segments, such as unused storage.
    sort_indices<Options...>(context, n, KeysInSegments<Segments, Keys>{bounds, keys}, by_key,
                             AbsentLast<Order>{order});
  } else {
    sort_indices<Options...>(context, n, keys, by_key, order);
  }
  Scratch<int64_t, Exec> const groups(context, n);
  transform(backend, context, n, GroupOfItem<Segments>{bounds}, Contiguous<int64_t>{groups.data()});
  run_grouping<Options...>(
      context,
      group_job(n, indexed(Contiguous<int64_t>{groups.data()}, by_key), by_key, bounds.count + 2,
                Discard{}, InsideSegments<Segments, Index>{bounds, indices.data}),
      Finding::unknown);
}

}  // namespace Upsweep::Impl
