// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/adaptive_sort.hpp>
#include <upsweep/algorithm/padded_keys.hpp>
#include <upsweep/algorithm/padded_sort.hpp>
#include <upsweep/algorithm/segments.hpp>
#include <upsweep/team/sort.hpp>

namespace Upsweep {
namespace Impl {

template <class Items>
struct NeedsView : std::bool_constant<AnyView<Items>> {
  static_assert(AnyView<Items>, "Upsweep: a sort works in place, so it needs Views");
};

template <class Exec, class Keys>
using NeedsSortableKeys =
    std::conjunction<NeedsView<Keys>, NeedsOutput<Exec, Keys>, NeedsPlainItems<Keys>>;

template <class Exec, class Values>
using NeedsSortableValues =
    std::conjunction<std::conditional_t<AnyFields<Values>, std::true_type, NeedsView<Values>>,
                     NeedsMovable<Exec, Values, Values>>;

template <class Where, class... Options>
struct NeedsSortOptions {
  static constexpr bool has_bounds = !has<SegmentsKind, Options...> ||
                                     SegmentedByOffsets<Options...> ||
                                     SegmentedByRanges<Options...>;
  static constexpr bool runs_here = !has<SegmentsKind, Options...> || OneDevice<Where>;
  static_assert(has_bounds,
                "Upsweep: a sort takes its segments from by_offsets(v) or by_ranges(b, e)");
  static_assert(
      !has_bounds || runs_here,
      "Upsweep: a sort of segments is local to one rank: pass an execution space instance "
      "or a Workspace, not Ranks");
  static constexpr bool value =
      has_bounds && runs_here &&
      std::conjunction_v<NeedsSegmentsOf<ExecOf<Where>, OptionOf<SegmentsKind, Options...>>,
                         Accepts<CountKind, Descending, Bits, CompareKind, SegmentsKind, Unchecked,
                                 Deferred, UsePortable, Label>::Given<Options...>,
                         NeedsDeferrable<Where, Options...>>;
};

/// Sorts `n` keys, and the rows of a table with them, unless that is `Discard`.
template <class... Options, class Exec, class Keys, class Values, class Order>
void sort_items(Context<Exec>& context, int64_t n, Keys const& keys, Values const& values,
                Order const& order) {
  sort_as_arrays<Options...>(context, n, InOrder{}, keys, values,
                             [&](auto const& key_array, auto const& value_array) {
                               sort_arrays<Options...>(context, n, key_array, value_array, order);
                             });
}

/// Checks the segments of a sort of `n` items, and calls `work(SortBounds)`. `apart(input)` checks
/// that an input is none of the call's outputs.
template <class Exec, class Apart, class Work, class... Options>
void with_sort_bounds(Call const& call, Context<Exec>& context, int64_t n, Apart const& apart,
                      Work const& work, Options const&... options) {
  if constexpr (SegmentedByRanges<Options...>) {
    auto const& ranges = Impl::get<SegmentsKind>(options...);
    require_gaps(call, ranges);
    apart(argument("begins", ranges.begins));
    apart(argument("ends", ranges.ends));
    with_gaps<Options...>(call, context, ranges, n,
                          [&]<class Offsets>(Bounds<Offsets> const& valid) {
                            work(SortBounds<Offsets, true>{valid});
                          });
  } else {
    auto const offsets = segments_argument(call, n, options...);
    apart(offsets);
    with_valid<Options...>(call, context, offsets, Constraint{.highest = n, .sorted = true},
                           [&]<class Offsets>(Offsets const& valid) {
                             work(SortBounds<Offsets, false>{{offsets.used - 1, valid}});
                           });
  }
}

/// Sorts `keys` in place, and `values` with them, unless those are `Absent`.
template <class Where, class Keys, class Values, class... Options>
void sort_in_place(Call const& call, Where const& where, Argument<Keys> const& keys,
                   Argument<Values> const& values, Options const&... options) {
  int64_t const n = keys.used;
  require_length(call, values, n);
  if constexpr (AnyFields<Values>) require_same_rows(call, values, values);
  call.require_apart(keys);
  require_items_apart(call, values, keys);
  auto const order = order_of<ValueOf<Keys>>(call, options...);
  auto const key_items = sink_of(keys.value);
  auto const value_items = table_of<true>(values.value);
  auto&& context = context_of(where);
  if constexpr (has<SegmentsKind, Options...>) {
    auto const apart = [&](auto const& input) {
      call.require_apart(keys, input);
      require_items_apart(call, values, input);
    };
    auto const work = [&](auto const& bounds) {
      sort_items_in_bounds<Options...>(context, n, key_items, value_items, bounds, order);
    };
    with_sort_bounds(call, context, n, apart, work, options...);
  } else if constexpr (has<CountOnDevice, Options...>) {
    with_padded_keys<Options...>(length_with(n, options...), key_items, order,
                                 [&](auto const& padded, auto const& padded_order) {
                                   sort_items<Options...>(context, n, padded, value_items,
                                                          padded_order);
                                 });
  } else if constexpr (is_ranks<Where>) {
    // Ranks have taken their scratch before they agreed to go on.
    sort_items<Options...>(context, n, key_items, value_items, order);
  } else {
    sort_as_arrays<Options...>(context, n, InOrder{}, key_items, value_items,
                               [&](auto const& key_array, auto const& value_array) {
                                 sort_adaptively<Options...>(context, n, key_array, value_array,
                                                             order);
                               });
  }
}

struct Sort {
  template <FromHost Where, class Keys, class... Options>
  void operator()(Where const& where, Keys const& keys, Options const&... options) const {
    if constexpr (is_padded<Keys>) {
      sort_padded("sort", where, keys, Absent{}, options...);
    } else if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, keys, options...);
    } else if constexpr (is_taken<Keys> && !has<SegmentsKind, Options...>) {
      CallCounts<true, Where, Options...> const counts("sort", where, keys);
      (*this)(where, counts.items(keys), options..., counts.option());
    } else if constexpr (any_takes<Keys, Options...>) {
      call_on_counts("sort", *this, where, keys, options...);
    } else if constexpr (passes<NeedsSortableKeys<ExecOf<Where>, Keys>,
                                NeedsSortOptions<Where, Options...>>) {
      Call const call("sort", options...);

      auto const items = argument("keys", keys);
      if constexpr (is_ranks<Where>) {
        Distributed::sort(where, call, items, absent_argument(), options...);
      } else {
        sort_in_place(call, where, items, absent_argument(), options...);
      }
    }
  }
};

struct SortByKey {
  template <FromHost Where, class Keys, class Values, class... Options>
  void operator()(Where const& where, Keys const& keys, Values const& values,
                  Options const&... options) const {
    if constexpr (is_padded<Keys>) {
      sort_padded("sort_by_key", where, keys, values, options...);
    } else if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, keys, values, options...);
    } else if constexpr (any_takes<Keys, Values> && !has<SegmentsKind, Options...>) {
      CallCounts<true, Where, Options...> const counts("sort_by_key", where, keys, INT64_MAX,
                                                       values);
      (*this)(where, counts.items(keys), counts.items(values), options..., counts.option());
    } else if constexpr (any_takes<Keys, Values, Options...>) {
      call_on_counts("sort_by_key", *this, where, keys, values, options...);
    } else if constexpr (passes<NeedsSortableKeys<ExecOf<Where>, Keys>,
                                NeedsSortableValues<ExecOf<Where>, Values>,
                                NeedsSortOptions<Where, Options...>>) {
      Call const call("sort_by_key", options...);
      auto const items = argument("keys", keys);
      auto const with_items = items_argument("values", values, items.used);
      if constexpr (is_ranks<Where>) {
        Distributed::sort(where, call, items, with_items, options...);
      } else {
        sort_in_place(call, where, items, with_items, options...);
      }
    }
  }
};

struct SortPermutation {
  template <FromHost Where, class Keys, class Out, class... Options>
  void operator()(Where const& where, Keys const& keys, Out const& permutation,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (is_taken<Keys> && !has<SegmentsKind, Options...>) {
      CallCounts<true, Where, Options...> const counts("sort_permutation", where, keys,
                                                       size_of(permutation));
      (*this)(where, counts.items(keys), permutation, options..., counts.option());
    } else if constexpr (any_takes<Keys, Options...>) {
      call_on_counts("sort_permutation", *this, where, keys, permutation, options...);
    } else if constexpr (passes<NeedsOneDevice<Where>, NeedsSortOptions<Where, Options...>,
                                NeedsItems<Exec, Keys>, NeedsOutput<Exec, Out>>) {
      using Index = std::conditional_t<Integer<ValueOf<Out>>, ValueOf<Out>, int64_t>;

      Call const call("sort_permutation", options...);
      int64_t const n = size_of(keys);
      auto const input = argument("keys", keys);
      auto const output = argument("permutation", permutation, n);
      call.require_size(input, 0);
      call.require_size(output, n);
      call.require_range(output, n - 1);
      call.require_apart(output, input);
      auto const order = order_of<ValueOf<Keys>>(call, options...);
      auto&& context = context_of(where);
      // A sort that may wait must not write before it throws a kept fault.
      if (may_adapt<Exec, Options...>(n) && !is_capturing(context.exec()))
        context.throw_kept_fault();
      auto out = head_of(sink_of(permutation), options...);
      AsArray<Index, Exec, decltype(out)> const indices(context, n, out);
      if constexpr (has<SegmentsKind, Options...>) {
        auto const apart = [&](auto const& segments) { call.require_apart(output, segments); };
        auto const work = [&](auto const& bounds) {
          sort_indices_in_bounds<Options...>(context, n, source_of(keys), bounds, indices.array(),
                                             order);
        };
        with_sort_bounds(call, context, n, apart, work, options...);
      } else {
        auto const work = [&]<class Padded>(Padded const& padded, auto const& padded_order) {
          Scratch<ValueOf<Padded>, Exec> const copy(context, n);
          Contiguous<ValueOf<Padded>> const sorted{copy.data()};
          copy_with_indices<Options...>(context, n, padded, sorted, indices.array());
          sort_adaptively<Options...>(context, n, sorted, indices.array(), padded_order);
        };
        with_padded_keys<Options...>(length_with(n, options...), source_of(keys), order, work);
      }
      indices.store(pick_backend<Exec, 0, Options...>(), context);
    }
  }
};

}  // namespace Impl

/// `sort(where, keys, options...)`: a stable sort in place. With `by_offsets` or `by_ranges`, of
/// each segment; if the keys are `padded_rows`, of each row.
///
/// -0.0 ties with 0.0, negative NaNs go first and positive NaNs last, on every backend. The call
/// waits to check segments, and on a GPU for a sample of very many keys, unless `deferred` or
/// `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::Sort, Impl::TeamSort> sort{};

/// `sort_by_key(where, keys, values, options...)`: as `sort`, and each value follows its key.
/// `values` may be a View of any rank, or fields.
UPSWEEP_IMPL_FUNCTION<Impl::SortByKey, Impl::TeamSortByKey> sort_by_key{};

/// `sort_permutation(where, keys, permutation, options...)`: `permutation[i]` is the index of the
/// key that `sort` would put at `i`. The keys stay as they are.
UPSWEEP_IMPL_FUNCTION<Impl::SortPermutation> sort_permutation{};

}  // namespace Upsweep
