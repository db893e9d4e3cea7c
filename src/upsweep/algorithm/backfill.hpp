// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/selection.hpp>

namespace Upsweep {
namespace Impl {

/// The sinks of a selection that keeps the leavers: one for those, and one for the survivors. Both
/// get an item's rank among its kind. Survivors past the new length fill the holes, last one first.
template <bool OfLeavers, class Leavers, class Fillers>
struct PairOff {
  Leavers leavers;
  Fillers fillers;
  int64_t n;
  int64_t const* leaving;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t rank, int64_t i) const {
    int64_t const staying = n - *leaving;
    if constexpr (OfLeavers) {
      leavers(rank, i);
      if (i >= staying) fillers(rank, int64_t(-1));
    } else if (i >= staying) {
      fillers(staying - 1 - rank, i);
    }
  }
};

struct Backfill {
  template <FromHost Where, class Leavers, class Fillers, class Predicate, class... Options>
  auto operator()(Where const& where, int64_t n, Leavers const& leavers, Fillers const& fillers,
                  Predicate const& leaves, Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (passes<NeedsOneDevice<Where>, NeedsOutput<Exec, Leavers>,
                         NeedsOutput<Exec, Fillers>, NeedsSigned<Fillers>,
                         NeedsPredicateOfIndex<Predicate>,
                         Accepts<TotalKind, WhatFits, Unchecked, Deferred, UseNative, UsePortable,
                                 Label>::Given<Options...>,
                         NeedsDeferrable<Where, Options...>>) {
      Call const call("backfill", options...);
      call.require_count(n);
      auto const first_output = argument("leavers", leavers, n);
      auto const second_output = argument("fillers", fillers, n);
      call.require_range(first_output, n - 1);
      call.require_range(second_output, n - 1);
      call.require_all_apart(std::tuple(), first_output, second_output, total_argument(options...));

      auto&& context = context_of(where);
      IndicesFor<Leavers> const indices{};
      KeepByIndex<Predicate> const keep{leaves};
      Scratch<int64_t, Exec> const leaving(context, 1);
      count_kept<Options...>(context, n, indices, keep, leaving.data());
      auto const sink = [&]<bool OfLeavers>(std::bool_constant<OfLeavers>) {
        return PairOff<OfLeavers, decltype(capped_sink_of(leavers)),
                       decltype(capped_sink_of(fillers))>{
            capped_sink_of(leavers), capped_sink_of(fillers), n, leaving.data()};
      };
      auto const work = [&](auto total) {
        run_selection<Options...>(context, select_job(n, indices, keep, sink(std::true_type()),
                                                      sink(std::false_type()), Discard{}, total));
      };
      return with_count(context, Room::of<Options...>(n, first_output, second_output), work,
                        options...);
    } else {
      return Misused{};
    }
  }
};

}  // namespace Impl

/// `backfill(where, n, leavers, fillers, leaves, options...)`: plans the removal of the items for
/// which `leaves(i)` holds, so that as few items move as can. Returns how many leave.
///
/// `leavers` gets their indices, in order. `fillers[k]` is the survivor to move into the hole
/// `leavers[k]`, taken from the end, or -1 if that hole is past the new length. An output that
/// is too short is a fault, unless `what_fits`.
UPSWEEP_IMPL_FUNCTION<Impl::Backfill> backfill{};

}  // namespace Upsweep
