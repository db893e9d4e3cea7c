// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/selection.hpp>
#include <upsweep/team/select.hpp>

namespace Upsweep {
namespace Impl {

struct Select {
  template <FromHost Where, class In, class Out, class Predicate, class... Options>
  auto operator()(Where const& where, In const& in, Out const& out, Predicate const& predicate,
                  Options const&... options) const {
    if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, in, out, predicate, options...);
    } else if constexpr (is_taken<In>) {
      CallCounts<true, Where, Options...> const counts("select", where, in);
      return (*this)(where, counts.items(in), out, predicate, options..., counts.option());
    } else if constexpr (passes<NeedsItems<ExecOf<Where>, In>, NeedsOutput<ExecOf<Where>, Out>,
                                NeedsPredicateOfItem<Predicate, In>,
                                Accepts<CountKind, TotalKind, RankOffsetKind, WhatFits, Unchecked,
                                        Deferred, UseNative, UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call("select", options...);
      KeepByValue<Predicate> const keep{predicate};
      return select_into(where, call, selection_of_items(call, in, out, keep, options...),
                         options...);
    } else {
      return Misused{};
    }
  }
};

struct SelectIndices {
  template <FromHost Where, class Out, class Predicate, class... Options>
  auto operator()(Where const& where, int64_t n, Out const& out, Predicate const& predicate,
                  Options const&... options) const {
    if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, n, out, predicate, options...);
    } else if constexpr (passes<NeedsOutput<ExecOf<Where>, Out>, NeedsPredicateOfIndex<Predicate>,
                                Accepts<TotalKind, RankOffsetKind, WhatFits, Unchecked, Deferred,
                                        UseNative, UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call("select_indices", options...);
      auto const output = argument("output", out, n);
      auto const check = [&] {
        call.require_count(n);
        call.require_range(output, n - 1);
        call.require_all_apart(std::tuple(), output, total_argument(options...),
                               offset_argument(options...));
      };
      auto const job = plain_selection(n, IndicesFor<Out>{}, KeepByIndex<Predicate>{predicate},
                                       capped_sink_of(out));
      return select_into(
          where, call,
          selection_of(signature_of<int64_t>(call), check, Room::of<Options...>(n, output), job),
          options...);
    } else {
      return Misused{};
    }
  }
};

}  // namespace Impl

/// `select(where, in, out, predicate, options...)`: copies, in order, the items for which
/// `predicate(item)` holds. Returns how many there are. If `out` is too short for them, that is a
/// fault, unless `what_fits`.
///
/// `out` may be exactly `in`. The call waits, unless the count goes to a View by `total`.
// Functions, since an object would be ambiguous with POSIX's `select` after a using-directive.
template <Impl::FromHost Where, class... Arguments>
auto select(Where const& where, Arguments const&... arguments) {
  return Impl::Function<Impl::Select>{}(where, arguments...);
}

template <Impl::InKernel Where, class In, class Out, class Predicate, class... Options>
KOKKOS_FORCEINLINE_FUNCTION auto select(Where const& where, In const& in, Out const& out,
                                        Predicate const& predicate, Options... options) {
  return Impl::TeamSelect{}(where, in, out, predicate, options...);
}

/// `select_indices(where, n, out, predicate, options...)`: as `select`, for the indices below `n`.
UPSWEEP_IMPL_FUNCTION<Impl::SelectIndices, Impl::TeamSelectIndices> select_indices{};

}  // namespace Upsweep
