// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/options.hpp>
#include <upsweep/team/group.hpp>

namespace Upsweep {

/// What `lanes(team)` returns. It refers to the team, and so must not outlive it.
template <class Team>
struct Lanes {
  using execution_space = typename Team::execution_space;
  Team const& team;

  /// This lane's place among `size()`. A host thread has one lane.
  KOKKOS_FUNCTION int rank() const {
    return Impl::Collective::make_group<Impl::Collective::Members::lanes, false>(team).rank();
  }
  KOKKOS_FUNCTION int size() const {
    return Impl::Collective::make_group<Impl::Collective::Members::lanes, false>(team).size();
  }
};

namespace Impl {

template <class T>
inline constexpr bool is_lanes = false;
template <class Team>
inline constexpr bool is_lanes<Upsweep::Lanes<Team>> = true;

/// First arguments for which a call is made inside a kernel.
template <class T>
concept InKernel = is_lanes<T> || Kokkos::is_team_handle_v<T>;

namespace Collective {

/// The group that makes a call. A tile belongs to threads; a range has work for every lane.
template <bool OnTile, class... Options, class Where>
KOKKOS_FORCEINLINE_FUNCTION auto group_of(Where const& where) {
  constexpr bool plain = has<UsePortable, Options...>;
  if constexpr (is_lanes<Where>) {
    return make_group<Members::lanes, plain>(where.team);
  } else {
    constexpr Members kind = OnTile ? Members::threads : Members::everyone;
    return make_group<kind, plain>(where);
  }
}

}  // namespace Collective
}  // namespace Impl

/// As a first argument: the call runs across the vector lanes of the calling thread. The other
/// threads of the team take no part.
template <class Team>
KOKKOS_FUNCTION Lanes<Team> lanes(Team const& team) {
  static_assert(Kokkos::is_team_handle_v<Team>,
                "Upsweep: lanes(team) needs the member that a TeamPolicy passes to its kernel");
  return {team};
}

}  // namespace Upsweep
