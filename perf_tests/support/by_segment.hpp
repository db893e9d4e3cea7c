// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The ways in which users give each segment to a thread, a few lanes or a team. Which is fastest
// depends on the lengths.

#include <support/by_hand.hpp>

namespace Bench {

using Team = Kokkos::TeamPolicy<Exec>::member_type;

/// Enters `by_thread(s)`, and `by_members(s, range)`, where `range(first, last)` is a nested
/// policy.
template <class ByThread, class ByMembers>
void enter_by_segment(Race& race, int64_t segments, ByThread const& by_thread,
                      ByMembers const& by_members, Target target = {}) {
  using Teams = Kokkos::TeamPolicy<Exec>;
  race.enter(
      "a thread for each", [=] { Kokkos::parallel_for(Range(0, segments), by_thread); }, target);
  // On a CPU, a team is one thread with one lane.
  if (!on_gpu) return;
  auto const by_lanes = KOKKOS_LAMBDA(Team const& team) {
    int64_t const s = int64_t(team.league_rank()) * team.team_size() + team.team_rank();
    if (s >= segments) return;
    by_members(s,
               [&](int first, int last) { return Kokkos::ThreadVectorRange(team, first, last); });
  };
  for (int const lanes : {4, 8, 32}) {
    int const threads = 256 / lanes;
    race.enter(
        "a few lanes for each",
        [=] {
          Kokkos::parallel_for(Teams(int((segments - 1) / threads + 1), threads, lanes), by_lanes);
        },
        target);
  }
  auto const by_team = KOKKOS_LAMBDA(Team const& team) {
    by_members(team.league_rank(),
               [&](int first, int last) { return Kokkos::TeamThreadRange(team, first, last); });
  };
  race.enter(
      "a team for each", [=] { Kokkos::parallel_for(Teams(int(segments), Kokkos::AUTO), by_team); },
      target);
}

}  // namespace Bench
