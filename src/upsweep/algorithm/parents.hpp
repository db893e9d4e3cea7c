// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Conversions between the two descriptions of sorted groups: offsets, and each item's parent.

#include <upsweep/algorithm/expand.hpp>
#include <upsweep/backend/map.hpp>
#include <upsweep/backend/portable/offsets.hpp>

namespace Upsweep {
namespace Impl {

/// The lengths of the segments between offsets.
template <class Offsets>
struct Lengths {
  using value_type = int64_t;
  Offsets offsets;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t s) const {
    return static_cast<int64_t>(offsets(s + 1)) - static_cast<int64_t>(offsets(s));
  }
};

inline void require_groups(Call const& call, int64_t groups) {
  if (groups < 0) call.fail("the number of groups is negative: ", groups);
  // Past this, the size of their offsets in bytes would wrap.
  if (groups >= INT64_MAX / 8) call.fail("cannot allocate offsets for ", groups, " groups");
}

struct ParentsToOffsets {
  template <FromHost Where, class Parents, class Offsets, class... Options>
  void operator()(Where const& where, Parents const& parents, int64_t groups,
                  Offsets const& offsets, Options const&... options) const {
    if constexpr (any_takes<Parents>) {
      call_on_counts("parents_to_offsets", *this, where, parents, groups, offsets, options...);
    } else if constexpr (passes<NeedsOneDevice<Where>,
                                NeedsIntegers<Role::parents, ExecOf<Where>, Parents>,
                                NeedsOutput<ExecOf<Where>, Offsets>,
                                Accepts<Unchecked, Deferred, UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call("parents_to_offsets", options...);
      require_groups(call, groups);
      auto const input = argument("parents", parents);
      auto const output = argument("offsets", offsets, groups + 1);
      call.require_size(input, 0);
      call.require_size(output, groups + 1);
      call.require_range(output, input.used);
      call.require_apart(output, input);
      auto&& context = context_of(where);
      with_valid<Options...>(call, context, input,
                             Constraint{.highest = groups - 1, .sorted = true},
                             [&](auto const& valid) {
                               offsets_kernel(pick_backend<ExecOf<Where>, 0, Options...>(), context,
                                              input.used, valid, groups, sink_of(offsets));
                             });
    }
  }
};

/// The `emit` and the total with which `expand` writes parents.
template <class Offsets, class Parents, class Total>
struct ParentWriter {
  Offsets offsets;
  Parents parents;
  Total total;

  KOKKOS_FUNCTION int64_t offset(int64_t s) const { return static_cast<int64_t>(offsets(s)); }
  KOKKOS_FUNCTION void operator()(int64_t s, int64_t k, int64_t) const {
    parents(offset(s) + k, s);
  }

  struct End {
    ParentWriter writer;
    KOKKOS_FUNCTION void operator()(int64_t items) const { writer.total(writer.offset(0) + items); }
  };
};

/// Writes the parents of the items of `count` segments, whose offsets are valid.
template <class... Options, class Exec, class Offsets, class Parents, class Total>
void write_parents(Context<Exec>& context, int64_t count, Offsets const& offsets,
                   Parents const& parents, Total const& total) {
  using Writer = ParentWriter<Offsets, Parents, Total>;
  Writer const writer{offsets, parents, total};
  run_expand<false, Options...>(context, count, Lengths<Offsets>{offsets}, writer,
                                typename Writer::End{writer}, nullptr);
}

struct OffsetsToParents {
  template <FromHost Where, class Offsets, class Parents, class... Options>
  auto operator()(Where const& where, Offsets const& offsets, Parents const& parents,
                  Options const&... options) const {
    if constexpr (any_takes<Offsets>) {
      return call_on_counts("offsets_to_parents", *this, where, offsets, parents, options...);
    } else if constexpr (passes<NeedsOneDevice<Where>,
                                NeedsIntegers<Role::offsets, ExecOf<Where>, Offsets>,
                                NeedsOutput<ExecOf<Where>, Parents>,
                                Accepts<TotalKind, WhatFits, Unchecked, Deferred, UsePortable,
                                        Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call("offsets_to_parents", options...);
      auto const input = argument("offsets", offsets);
      auto const output = argument("parents", parents);
      call.require_size(input, 1);
      call.require_range(output, input.used - 2);
      call.require_all_apart(std::tuple(input), output, total_argument(options...));
      auto&& context = context_of(where);
      Room const room = Room::of<Options...>(highest_count<ValueOf<Offsets>>(), output);
      auto const write = [&](auto const& valid) {
        auto const work = [&](auto total) {
          write_parents<Options...>(context, input.used - 1, valid, capped_sink_of(parents), total);
        };
        return with_count(context, room, work, options...);
      };
      return with_valid<Options...>(call, context, input,
                                    Constraint{.highest = INT64_MAX, .sorted = true}, write);
    } else {
      return Misused{};
    }
  }
};

}  // namespace Impl

/// `parents_to_offsets(where, parents, groups, offsets, options...)`: the `groups + 1` offsets of
/// parents that do not decrease. Waits to check them, unless `deferred` or `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::ParentsToOffsets> parents_to_offsets{};

/// `offsets_to_parents(where, offsets, parents, options...)`: `parents[i] = s` for each item `i` of
/// segment `s`. Returns the length needed, which is the last offset.
UPSWEEP_IMPL_FUNCTION<Impl::OffsetsToParents> offsets_to_parents{};

}  // namespace Upsweep
