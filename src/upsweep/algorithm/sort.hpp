#pragma once

#include <upsweep/algorithm/segmented_sort.hpp>
#include <upsweep/algorithm/segments.hpp>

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
using NeedsSortableValues = std::conjunction<NeedsView<Values>, NeedsMovable<Exec, Values, Values>>;

template <class Where, class... Options>
struct NeedsSortOptions {
  static constexpr bool by_offsets =
      !has<SegmentsKind, Options...> || SegmentedByOffsets<Options...>;
  static constexpr bool runs_here = !SegmentedByOffsets<Options...> || OneDevice<Where>;
  static_assert(by_offsets, "Upsweep: a sort takes its segments from by_offsets(v)");
  static_assert(runs_here,
                "Upsweep: a sort by_offsets is local to one rank: pass an execution space instance "
                "or a Workspace, not Ranks");
  static constexpr bool value =
      by_offsets && runs_here &&
      std::conjunction_v<NeedsSegmentsOf<ExecOf<Where>, OptionOf<SegmentsKind, Options...>>,
                         Accepts<Descending, Bits, CompareKind, SegmentsKind, Unchecked,
                                 UsePortable, Label>::Given<Options...>>;
};

template <class Values>
auto value_sink([[maybe_unused]] Argument<Values> const& values) {
  if constexpr (HasRows<Values>) {
    return grid_of(values.value);
  } else if constexpr (AnyView<Values>) {
    return sink_of(values.value);
  } else {
    return Discard{};
  }
}

/// Sorts `keys` in place, and `values` with them, unless those are `Absent`.
template <class Where, class Keys, class Values, class... Options>
void sort_in_place(Call const& call, Where const& where, Argument<Keys> const& keys,
                   Argument<Values> const& values, Options const&... options) {
  using Exec = ExecOf<Where>;
  using Key = ValueOf<Keys>;
  using Value = ValueOf<Values>;
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  int64_t const n = keys.used;
  require_length(call, values, n);
  call.require_all_apart(std::tuple(), keys, values);
  auto const order = order_of<Key>(call, options...);
  auto const key_items = sink_of(keys.value);
  auto const value_items = value_sink(values);
  auto&& context = context_of(where);
  // Taken early, so that a failed allocation cannot leave keys and values out of step.
  [[maybe_unused]] auto const reserve = [&](int64_t bytes) {
    Scratch<std::byte, Exec> const reserved(context, n * bytes);
  };

  if constexpr (has<SegmentsKind, Options...>) {
    auto const offsets = segments_argument(call, n, options...);
    call.require_all_apart(std::tuple(offsets), keys, values);
    with_index_type(n, [&]<class Index>(Index) {
      Scratch<Index, Exec> const scratch(context, n);
      Contiguous<Index> const indices{scratch.data()};
      sort_indices_by_offsets<Options...>(call, context, n, source_of(keys.value), offsets, indices,
                                          order);
      reserve(std::max(item_bytes(key_items), item_bytes(value_items)));
      permute(backend, context, n, key_items, indices);
      permute(backend, context, n, value_items, indices);
    });
  } else {
    AsArray<Key, Exec, decltype(sink_of(keys.value))> const key_array(context, n, key_items);
    key_array.load(backend, context);
    if constexpr (std::is_void_v<Value>) {
      sort_arrays<Options...>(context, n, key_array.array(), Discard{}, order);
    } else if constexpr (TravelsWithKey<Value> && !HasRows<Values>) {
      AsArray<Value, Exec, decltype(sink_of(values.value))> const value_array(context, n,
                                                                              value_items);
      value_array.load(backend, context);
      sort_arrays<Options...>(context, n, key_array.array(), value_array.array(), order);
      value_array.store(backend, context);
    } else {
      with_index_type(n, [&]<class Index>(Index) {
        Scratch<Index, Exec> const scratch(context, n);
        Contiguous<Index> const indices{scratch.data()};
        transform(backend, context, n, Multiples<Index>{}, indices);
        reserve(item_bytes(value_items));
        sort_arrays<Options...>(context, n, key_array.array(), indices, order);
        permute(backend, context, n, value_items, indices);
      });
    }
    key_array.store(backend, context);
  }
}

struct Sort {
  template <FromHost Where, class Keys, class... Options>
  void operator()(Where const& where, Keys const& keys, Options const&... options) const {
    if constexpr (passes<NeedsSortableKeys<ExecOf<Where>, Keys>,
                         NeedsSortOptions<Where, Options...>>) {
      Call const call("sort", options...);
      Absent const none{};
      auto const items = argument("keys", keys);
      if constexpr (is_ranks<Where>) {
        Distributed::sort(where, call, items, argument("values", none), options...);
      } else {
        sort_in_place(call, where, items, argument("values", none), options...);
      }
    }
  }
};

struct SortByKey {
  template <FromHost Where, class Keys, class Values, class... Options>
  void operator()(Where const& where, Keys const& keys, Values const& values,
                  Options const&... options) const {
    if constexpr (passes<NeedsSortableKeys<ExecOf<Where>, Keys>,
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
    if constexpr (passes<NeedsOneDevice<Where>, NeedsSortOptions<Where, Options...>,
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
      AsArray<Index, Exec, decltype(sink_of(permutation))> const indices(context, n,
                                                                         sink_of(permutation));
      if constexpr (has<SegmentsKind, Options...>) {
        auto const offsets = segments_argument(call, n, options...);
        call.require_apart(output, offsets);
        sort_indices_by_offsets<Options...>(call, context, n, source_of(keys), offsets,
                                            indices.array(), order);
      } else {
        sort_indices<Options...>(context, n, source_of(keys), indices.array(), order);
      }
      indices.store(pick_backend<Exec, 0, Options...>(), context);
    }
  }
};

}  // namespace Impl

/// `sort(where, keys, options...)`: a stable sort in place. With `by_offsets`, of each segment.
///
/// -0.0 ties with 0.0, negative NaNs go first and positive NaNs last, on every backend. The call
/// waits only to check offsets.
UPSWEEP_IMPL_FUNCTION<Impl::Sort> sort{};

/// `sort_by_key(where, keys, values, options...)`: as `sort`, and each value follows its key.
/// `values` may have any rank: then its rows follow the keys.
UPSWEEP_IMPL_FUNCTION<Impl::SortByKey> sort_by_key{};

/// `sort_permutation(where, keys, permutation, options...)`: `permutation[i]` is the index of the
/// key that `sort` would put at `i`. The keys stay as they are.
UPSWEEP_IMPL_FUNCTION<Impl::SortPermutation> sort_permutation{};

}  // namespace Upsweep
