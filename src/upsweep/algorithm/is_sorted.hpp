// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/item_mask.hpp>
#include <upsweep/algorithm/segments.hpp>
#include <upsweep/algorithm/sortedness.hpp>

namespace Upsweep {
namespace Impl {

/// The descents between two keys of one segment.
template <class Source, class Order>
struct DescentsWithin {
  using value_type = int;
  Descents<Source, Order> descents;
  ItemMask continues;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int64_t i) const {
    return continues(i + 1) ? descents(i) : 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION Source const& base() const { return descents.source; }
};

/// The descents among the keys that a call has taken.
template <class Source, class Order>
struct DescentsBefore {
  using value_type = int;
  Descents<Source, Order> descents;
  Length length;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int64_t i) const {
    return i + 1 < length() ? descents(i) : 0;
  }
};

template <class Target>
struct StoreIfNone {
  Target store;

  KOKKOS_FUNCTION void operator()(int any) const { store(any == 0); }
};

template <class Where, class... Options>
struct NeedsSortednessOptions {
  static constexpr bool has_bounds = !has<SegmentsKind, Options...> ||
                                     SegmentedByOffsets<Options...> ||
                                     SegmentedByRanges<Options...>;
  static constexpr bool has_result = !has<Deferred, Options...> || has<TotalKind, Options...>;
  static_assert(has_bounds,
                "Upsweep: is_sorted takes its segments from by_offsets(v) or by_ranges(b, e)");
  static_assert(has_result, "Upsweep: a deferred is_sorted returns nothing: pass total(view)");
  static constexpr bool value =
      has_bounds && has_result &&
      passes<NeedsSegmentsOf<ExecOf<Where>, OptionOf<SegmentsKind, Options...>>,
             Accepts<CountKind, Descending, Bits, CompareKind, SegmentsKind, TotalKind, Unchecked,
                     Deferred, UsePortable, Label>::Given<Options...>,
             NeedsDeferrable<Where, Options...>>;
};

struct IsSorted {
  template <FromHost Where, class Keys, class... Options>
  auto operator()(Where const& where, Keys const& keys, Options const&... options) const {
    if constexpr (!NeedsOneDevice<Where>::value) {
      return Misused{};
    } else if constexpr (is_taken<Keys> && !has<SegmentsKind, Options...>) {
      CallCounts<true, Where, Options...> const counts("is_sorted", where, keys);
      return (*this)(where, counts.items(keys), options..., counts.option());
    } else if constexpr (any_takes<Keys, Options...>) {
      return call_on_counts("is_sorted", *this, where, keys, options...);
    } else if constexpr (is_padded<Keys>) {
      if constexpr (passes<NeedsPaddedInput<Where, Keys>, NeedsSortednessOptions<Where, Options...>,
                           Accepts<Descending, Bits, CompareKind, TotalKind, Unchecked, Deferred,
                                   UsePortable, Label>::Given<Options...>>) {
        Call const call("is_sorted", options...);
        require_gaps(call, keys, total_argument(options...));
        call.require_apart(total_argument(options...), argument("table", keys.table));
        return test(call, where, padded_size(keys), source_of_rows(keys.table, width_of(keys)),
                    keys, options...);
      } else {
        return Misused{};
      }
    } else if constexpr (passes<NeedsInput<ExecOf<Where>, Keys>,
                                NeedsSortednessOptions<Where, Options...>>) {
      Call const call("is_sorted", options...);
      auto const input = argument("keys", keys);
      call.require_size(input, 0);
      call.require_apart(total_argument(options...), input);
      if constexpr (SegmentedByRanges<Options...>) {
        require_gaps(call, Impl::get<SegmentsKind>(options...), total_argument(options...));
      } else if constexpr (SegmentedByOffsets<Options...>) {
        call.require_apart(total_argument(options...), segments_argument(call, 0, options...));
      }
      return test(call, where, input.used, source_of(keys),
                  Impl::get<SegmentsKind>(options..., SegmentsKind{}), options...);
    } else {
      return Misused{};
    }
  }

 private:
  template <class Where, class Source, class Segments, class... Options>
  static auto test(Call const& call, Where const& where, int64_t n, Source const& keys,
                   [[maybe_unused]] Segments const& segments, Options const&... options) {
    auto order = order_of<ValueOf<Source>>(call, options...);
    using Order = decltype(order);
    Descents<Source, Order> const descents{keys, order};
    auto&& context = context_of(where);
    TotalTarget<bool, true, ExecOf<Where>, Options...> result(context, options...);
    auto const store = [&] { return StoreIfNone<decltype(result.store())>{result.store()}; };
    auto const find_any = [&](auto const& source) {
      run_job<Options...>(context, scan_job(std::max<int64_t>(n - 1, 0), source, Discard{}, Max{},
                                            Maybe<int>{}, true, store()));
    };
    [[maybe_unused]] auto const find_within = [&](auto const& bounds) {
      if (bounds.count == 0) return deliver(context.exec(), store(), 0);
      with_item_mask(context, n, bounds,
                     MaskRule{.has_gaps = !SegmentedByOffsets<Segments>, .has_heads = false},
                     [&](auto mask) {
                       find_any(DescentsWithin<Source, Order>{descents, mask});
                     });
    };
    if constexpr (SegmentedByOffsets<Segments>) {
      auto const offsets = argument("offsets", segments.offsets);
      with_valid<Options...>(call, context, offsets, Constraint{.highest = n, .sorted = true},
                             [&]<class Valid>(Valid const& valid) {
                               find_within(Bounds<Valid>{offsets.used - 1, valid});
                             });
    } else if constexpr (SegmentedByRanges<Segments> || is_padded<Segments>) {
      with_gaps<Options...>(call, context, segments, n, find_within);
    } else if constexpr (has<CountOnDevice, Options...>) {
      find_any(DescentsBefore<Source, Order>{descents, length_with(n, options...)});
    } else {
      find_any(descents);
    }
    return result.finish();
  }
};

}  // namespace Impl

/// `is_sorted(where, keys, options...)`: waits, and returns whether `sort` with the same options
/// would leave the keys as they are.
///
/// With `total`, the answer goes there as 1 or 0, and nothing is returned.
UPSWEEP_IMPL_FUNCTION<Impl::IsSorted> is_sorted{};

}  // namespace Upsweep
