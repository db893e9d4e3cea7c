// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Getting a total or a count, which every member has, to where the caller wants it.

#include <upsweep/core/error.hpp>
#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl::Collective {

/// The `total` as an output to check: only a View can overlap another.
template <class... Options>
KOKKOS_FORCEINLINE_FUNCTION auto total_output([[maybe_unused]] Options const&... options) {
  if constexpr (TotalIsView<Options...>) {
    return Impl::get<TotalKind>(options...).view;
  } else {
    return Discard{};
  }
}

/// Serves the `total` option, if there is one. What it writes, every member can read.
template <class Exec, class Group, class T, class... Options>
KOKKOS_FORCEINLINE_FUNCTION void store_total([[maybe_unused]] Group const& group,
                                             [[maybe_unused]] T const& value,
                                             [[maybe_unused]] Options const&... options) {
  using Total = TotalOf<Options...>;
  if constexpr (TotalIsView<Options...>) {
    using View = decltype(OptionOf<TotalKind, Options...>::view);
    static_assert(View::rank() == 0,
                  "Upsweep: total(view) needs a rank-0 View, such as Kokkos::subview(v, i)");
    static_assert(Reachable<View, Exec>,
                  "Upsweep: the kernel cannot write this total: use a View in its memory");
    Total* const target = Impl::get<TotalKind>(options...).view.data();
    if (!holds_or_abort(target != nullptr, "Upsweep: the View in total(x) is not allocated"))
      return;
    group.barrier();  // a member may still be reading the previous total
    if (group.rank() == 0) group.once([&] { *target = static_cast<Total>(value); });
    group.barrier();
  } else if constexpr (TotalIsVariable<Options...>) {
    *Impl::get<TotalKind>(options...).variable = static_cast<Total>(value);
  }
}

/// As `store_total`, for a call that returns the value when there is no `total`.
template <class Exec, class Group, class T, class... Options>
KOKKOS_FORCEINLINE_FUNCTION auto result_of(Group const& group, T const& value,
                                           Options const&... options) {
  store_total<Exec>(group, value, options...);
  if constexpr (!has<TotalKind, Options...>) return value;
}

}  // namespace Upsweep::Impl::Collective
