#pragma once

// The permutation that sorts each segment. Items outside all segments stay where they are.

#include <upsweep/algorithm/grouping.hpp>
#include <upsweep/algorithm/parents.hpp>
#include <upsweep/algorithm/sorting.hpp>
#include <upsweep/backend/jobs/segmented.hpp>

namespace Upsweep::Impl {

/// Up to this length, comparing an item with its whole segment beats the passes of two sorts.
inline constexpr int64_t max_ranked_segment = 256;

/// An `emit` that finds an item's place by counting the items that go before it.
template <class Offsets, class Keys, class Order, class Index>
struct RankInSegment {
  Bounds<Offsets> bounds;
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

/// Group 0 is before all segments, and the last group after them.
template <class Offsets>
struct GroupOfItem {
  using value_type = int64_t;
  Bounds<Offsets> bounds;

  KOKKOS_FUNCTION int64_t operator()(int64_t i) const { return bounds.segment_at(i) + 1; }
};

template <class Offsets, class Index>
struct InsideSegments {
  Bounds<Offsets> bounds;
  Index* indices;

  KOKKOS_FUNCTION void operator()(int64_t i, Index index) const {
    if (i >= bounds(0) && i < bounds(bounds.count)) indices[i] = index;
  }
};

/// Checks `offsets`, which waits, and writes the permutation.
template <class... Options, class Exec, class Keys, class In, class Index, class Order>
void sort_indices_by_offsets(Call const& call, Context<Exec>& context, int64_t n, Keys const& keys,
                             Argument<In> const& offsets, Contiguous<Index> const& indices,
                             Order const& order) {
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  using Offsets = decltype(source_of(offsets.value));
  Bounds<Offsets> const bounds{offsets.used - 1, source_of(offsets.value)};
  require_valid<Options...>(call, context, offsets, Constraint{.highest = n, .sorted = true});
  transform(backend, context, n, Multiples<Index>{}, indices);
  if (bounds.count == 0) return;

  if constexpr (!has<Unchecked, Options...>) {
    Lengths<Offsets> const lengths{bounds.offsets};
    if (await_fold<Options...>(context, bounds.count, lengths, Max{}) <= max_ranked_segment) {
      RankInSegment<Offsets, Keys, Order, Index> const rank{bounds, keys, order, indices.data};
      return run_expand<false, Options...>(context, bounds.count, lengths, rank, NoTotal{},
                                           nullptr);
    }
  }
  // Sort all items, and then group them by segment, which keeps that order.
  Scratch<Index, Exec> const scratch(context, n);
  Contiguous<Index> const by_key{scratch.data()};
  sort_indices<Options...>(context, n, keys, by_key, order);
  Scratch<int64_t, Exec> const groups(context, n);
  transform(backend, context, n, GroupOfItem<Offsets>{bounds}, Contiguous<int64_t>{groups.data()});
  run_grouping<Options...>(
      context,
      group_job(n, indexed(Contiguous<int64_t>{groups.data()}, by_key), by_key, bounds.count + 2,
                Discard{}, InsideSegments<Offsets, Index>{bounds, indices.data}),
      Finding::unknown);
}

}  // namespace Upsweep::Impl
