#pragma once

// The permutation that sorts each segment. Items outside all segments stay where they are.

#include <upsweep/algorithm/grouping.hpp>
#include <upsweep/algorithm/padded_keys.hpp>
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

template <class Offsets, class Keys>
struct KeysInSegments {
  using value_type = Maybe<ValueOf<Keys>>;
  Bounds<Offsets> bounds;
  Keys keys;

  KOKKOS_FUNCTION value_type operator()(int64_t i) const {
    return i >= bounds(0) && i < bounds(bounds.count) ? value_type{keys(i), true} : value_type{};
  }
};

template <class Offsets, class Index>
struct InsideSegments {
  Bounds<Offsets> bounds;
  Index* indices;

  KOKKOS_FUNCTION void operator()(int64_t i, Index index) const {
    if (i >= bounds(0) && i < bounds(bounds.count)) indices[i] = index;
  }
};

template <class... Options, class Exec, class Keys, class Offsets, class Index, class Order>
void sort_indices_in_bounds(Context<Exec>& context, int64_t n, Keys const& keys,
                            Bounds<Offsets> const& bounds, Contiguous<Index> const& indices,
                            Order const& order) {
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  transform(backend, context, n, Multiples<Index>{}, indices);
  if (bounds.count == 0) return;

  if constexpr (waits_to_check<Options...>) {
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
  if constexpr (has<Deferred, Options...> && !ByRadix<Order>) {
    // Rows whose size only the device knows are sorted with the unused storage after them, which
    // the caller's order must not see.
    sort_indices<Options...>(context, n, KeysInSegments<Offsets, Keys>{bounds, keys}, by_key,
                             AbsentLast<Order>{order});
  } else {
    sort_indices<Options...>(context, n, keys, by_key, order);
  }
  Scratch<int64_t, Exec> const groups(context, n);
  transform(backend, context, n, GroupOfItem<Offsets>{bounds}, Contiguous<int64_t>{groups.data()});
  run_grouping<Options...>(
      context,
      group_job(n, indexed(Contiguous<int64_t>{groups.data()}, by_key), by_key, bounds.count + 2,
                Discard{}, InsideSegments<Offsets, Index>{bounds, indices.data}),
      Finding::unknown);
}

/// Checks `offsets`, and writes the permutation.
template <class... Options, class Exec, class Keys, class In, class Index, class Order>
void sort_indices_by_offsets(Call const& call, Context<Exec>& context, int64_t n, Keys const& keys,
                             Argument<In> const& offsets, Contiguous<Index> const& indices,
                             Order const& order) {
  with_valid<Options...>(call, context, offsets, Constraint{.highest = n, .sorted = true},
                         [&]<class Offsets>(Offsets const& valid) {
                           sort_indices_in_bounds<Options...>(
                               context, n, keys, Bounds<Offsets>{offsets.used - 1, valid}, indices,
                               order);
                         });
}

}  // namespace Upsweep::Impl
