// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sorting each segment alone. Items outside all segments stay where they are.

#include <upsweep/algorithm/segment_permutation.hpp>
#include <upsweep/backend/segmented_sort.hpp>

namespace Upsweep::Impl {

template <class Exec, class Key, class Value, class Order, class Segments, class... Options>
concept HasSegmentedSort = requires(Context<Exec>& context,
                                    SegmentedSortJob<SortJob<Key, Value, Order>, Segments> job) {
  segmented_sort_kernel(pick_backend<Exec, sizeof(Key), Options...>(), context, job);
};

/// As `sort_arrays`, for `bounds.count > 0` valid segments of `n > 0` items.
template <class... Options, class Exec, class Key, class Values, class Segments, class Order>
void sort_arrays_in_bounds(Context<Exec>& context, int64_t n, Contiguous<Key> const& keys,
                           Values const& values, Segments const& bounds, Order const& order) {
  using Sort = SortJob<Key, ValueOf<Values>, Order>;
  constexpr auto backend = pick_backend<Exec, sizeof(Key), Options...>();
  if constexpr (HasSegmentedSort<Exec, Key, ValueOf<Values>, Order, Segments, Options...>) {
    segmented_sort_kernel(backend, context,
                          SegmentedSortJob<Sort, Segments>{{n, {keys, values}, order}, bounds});
  } else {
    with_index_type(n, [&]<class Index>(Index) {
      Scratch<Index, Exec> const scratch(context, n);
      Contiguous<Index> const indices{scratch.data()};
      find_segment_permutation<Options...>(context, n, keys, bounds, indices, order);
      reserve_to_permute(context, std::max(packed_bytes(keys, n), packed_bytes(values, n)));
      permute(backend, context, n, keys, indices);
      permute(backend, context, n, values, indices);
    });
  }
}

/// Writes the permutation of valid segments.
template <class... Options, class Exec, class Keys, class Segments, class Index, class Order>
void sort_indices_in_bounds(Context<Exec>& context, int64_t n, Keys const& keys,
                            Segments const& bounds, Contiguous<Index> const& indices,
                            Order const& order) {
  using Key = ValueOf<Keys>;
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  if (n == 0 || bounds.count == 0) {
    transform(backend, context, n, Multiples<Index>{}, indices);
  } else if constexpr (HasSegmentedSort<Exec, Key, Index, Order, Segments, Options...>) {
    Scratch<Key, Exec> const copy(context, n);
    copy_with_indices<Options...>(context, n, keys, Contiguous<Key>{copy.data()}, indices);
    sort_arrays_in_bounds<Options...>(context, n, Contiguous<Key>{copy.data()}, indices, bounds,
                                      order);
  } else {
    find_segment_permutation<Options...>(context, n, keys, bounds, indices, order);
  }
}

/// Offsets that count from item `first`.
template <class Offsets>
struct OffsetsFrom {
  using value_type = int64_t;
  Offsets offsets;
  int64_t first;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t s) const {
    return int64_t(offsets(s)) - first;
  }
};

/// Sorts keys, and the rows of a table with them, unless that is `Discard`.
template <class... Options, class Exec, class Keys, class Values, class Offsets, bool HasGaps,
          class Order>
void sort_items_in_bounds(Context<Exec>& context, int64_t n, Keys const& keys, Values const& values,
                          SortBounds<Offsets, HasGaps> const& given, Order const& order) {
  auto const sort = [&](int64_t count, auto const& rows, auto const& bounds) {
    if (count == 0) return;
    sort_as_arrays<Options...>(
        context, count, rows, keys, values, [&](auto const& key_array, auto const& value_array) {
          sort_arrays_in_bounds<Options...>(context, count, key_array, value_array, bounds, order);
        });
  };
  if (given.count == 0) return;
  if constexpr (HostThreads<Exec>) {
    // The host can read the offsets, so the cost follows the segments, however long the keys are.
    sort(given(given.count) - given(0), CountFrom{given(0)},
         SortBounds<OffsetsFrom<Offsets>, HasGaps>{{given.count, {given.offsets, given(0)}}});
  } else {
    sort(n, InOrder{}, given);
  }
}

}  // namespace Upsweep::Impl
