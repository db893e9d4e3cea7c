// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Data with missing entries: `index[i]` says where entry `i` is stored, or is negative.

#include <upsweep/algorithm/selection.hpp>

namespace Upsweep {
namespace Impl {

template <class Index>
KOKKOS_FORCEINLINE_FUNCTION bool is_present([[maybe_unused]] Index index) {
  if constexpr (std::is_signed_v<Index>) {
    return index >= 0;
  } else {
    return true;
  }
}

struct KeepPresentEntry {
  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Entry const& entry, int64_t) const {
    return is_present(entry.first);
  }
};

template <class Carry, class Parents>
struct SplitEntry {
  Carry carry;
  Parents parents;

  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t position, Entry const& entry) const {
    carry(position, entry.first);
    parents(position, entry.second);
  }
};

struct CompactIndex {
  template <FromHost Where, class Index, class Parents, class Carry, class ParentsOut,
            class Positions, class... Options>
  auto operator()(Where const& where, Index const& index, Parents const& parents,
                  Carry const& carry_out, ParentsOut const& parents_out,
                  Positions const& position_out, Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (any_takes<Index, Parents>) {
      return call_on_counts("compact_index", *this, where, index, parents, carry_out, parents_out,
                            position_out, options...);
    } else if constexpr (passes<NeedsOneDevice<Where>, NeedsIntegers<Role::indices, Exec, Index>,
                                NeedsIntegers<Role::parents, Exec, Parents>,
                                NeedsOutput<Exec, Carry>, NeedsOutput<Exec, ParentsOut>,
                                NeedsOutput<Exec, Positions>, NeedsSigned<Positions>,
                                Accepts<TotalKind, WhatFits, Unchecked, Deferred, UseNative,
                                        UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call("compact_index", options...);
      int64_t const n = size_of(index);
      std::tuple const inputs(argument("index", index), argument("parents", parents));
      auto const positions = argument("position_out", position_out, n);
      call.require_same_size(std::get<0>(inputs), std::get<1>(inputs));
      call.require_size(positions, n);
      call.require_range(positions, n - 1);
      auto const carried = argument("carry_out", carry_out, n);
      auto const kept_parents = argument("parents_out", parents_out, n);
      call.require_all_apart(inputs, carried, kept_parents, positions, total_argument(options...));

      Zipped<decltype(source_of(index)), decltype(source_of(parents))> const entries{
          source_of(index), source_of(parents)};
      SplitEntry<decltype(capped_sink_of(carry_out)), decltype(capped_sink_of(parents_out))> const
          kept{capped_sink_of(carry_out), capped_sink_of(parents_out)};
      auto&& context = context_of(where);
      auto const work = [&](auto total) {
        run_selection<Options...>(context, select_job(n, entries, KeepPresentEntry{}, kept,
                                                      Discard{}, sink_of(position_out), total));
      };
      return with_count(context, Room::of<Options...>(n, carried, kept_parents), work, options...);
    } else {
      return Misused{};
    }
  }
};

template <class Index>
struct KeepPresent {
  Index index;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int64_t, int64_t i) const {
    return is_present(index(i));
  }
};

template <class Out>
struct DistanceMoved {
  Out out;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t position, int64_t i) const {
    out(position, i - position);
  }
};

struct CountMissingBefore {
  template <FromHost Where, class Index, class Out, class... Options>
  auto operator()(Where const& where, Index const& index, Out const& out,
                  Options const&... options) const {
    if constexpr (any_takes<Index>) {
      return call_on_counts("count_missing_before", *this, where, index, out, options...);
    } else if constexpr (passes<NeedsOneDevice<Where>,
                                NeedsIntegers<Role::indices, ExecOf<Where>, Index>,
                                NeedsOutput<ExecOf<Where>, Out>,
                                Accepts<TotalKind, WhatFits, Unchecked, Deferred, UseNative,
                                        UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call("count_missing_before", options...);
      auto const input = argument("index", index);
      auto const output = argument("output", out, input.used);
      call.require_size(input, 0);
      call.require_range(output, input.used - 1);
      call.require_all_apart(std::tuple(input), output, total_argument(options...));
      KeepPresent<decltype(source_of(index))> const keep{source_of(index)};
      DistanceMoved<decltype(capped_sink_of(out))> const kept{capped_sink_of(out)};
      auto&& context = context_of(where);
      auto const work = [&](auto total) {
        run_selection<Options...>(context, select_job(input.used, IndicesFor<Out>{}, keep, kept,
                                                      Discard{}, Discard{}, total));
      };
      return with_count(context, Room::of<Options...>(input.used, output), work, options...);
    } else {
      return Misused{};
    }
  }
};

}  // namespace Impl

/// `compact_index(where, index, parents, carry_out, parents_out, position_out, options...)`: for
/// each entry that is present, in order, copies `index[i]` to `carry_out` and `parents[i]` to
/// `parents_out`. `position_out[i]` is that place, or -1. Returns how many are present.
UPSWEEP_IMPL_FUNCTION<Impl::CompactIndex> compact_index{};

/// `count_missing_before(where, index, out, options...)`: for each entry that is present, in order,
/// how many before it are missing. Returns how many are present.
UPSWEEP_IMPL_FUNCTION<Impl::CountMissingBefore> count_missing_before{};

}  // namespace Upsweep
