// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A group is the members that make a call together. Each has a `rank()` below `size()`, meets the
// others at a `barrier()`, and does through `once(f)` what its lanes must not repeat. The groups
// here use only what Kokkos offers on every backend, and exchange values by broadcasts.

#include <upsweep/team/shuffle.hpp>

namespace Upsweep::Impl::Collective {

/// A host thread has one lane, whatever vector length the policy asks for.
template <class Team>
concept HostTeam = RunsOnHost<typename Team::execution_space>;

template <class Team>
class ThreadGroup {
 public:
  static constexpr bool shuffles = false;
  static constexpr bool on_host = HostTeam<Team>;

  KOKKOS_FUNCTION explicit ThreadGroup(Team const& team) : team_(team) {}

  KOKKOS_FUNCTION int rank() const { return team_.team_rank(); }
  KOKKOS_FUNCTION int size() const { return team_.team_size(); }

  KOKKOS_FUNCTION void barrier() const {
    if (!alone()) team_.team_barrier();
  }

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void once(F const& f) const {
    if constexpr (on_host) {
      f();
    } else {
      Kokkos::single(Kokkos::PerThread(team_), f);
    }
  }

  /// Takes the word from the lane on which `once` runs.
  KOKKOS_FUNCTION std::uint64_t broadcast(std::uint64_t word, int source) const {
    if (!alone()) team_.team_broadcast(word, source);
    return word;
  }

 private:
  KOKKOS_FUNCTION bool alone() const { return on_host && size() == 1; }

  Team const& team_;
};

template <class Team>
class LaneGroup {
 public:
  static constexpr bool shuffles = false;
  static constexpr bool on_host = HostTeam<Team>;

  // Kokkos tells a lane neither its rank nor the vector length, but deals out indices in turn.
  KOKKOS_FUNCTION explicit LaneGroup(Team const& team) : team_(team) {
    if constexpr (!on_host) {
      constexpr int most_lanes = 64;
      int turns = 0;
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, most_lanes), [&](int i) {
        if (turns++ == 0) rank_ = i;
      });
      size_ = most_lanes / turns;
    }
  }

  KOKKOS_FUNCTION int rank() const { return on_host ? 0 : rank_; }
  KOKKOS_FUNCTION int size() const { return on_host ? 1 : size_; }

  // Lanes meet at the end of a vector loop.
  KOKKOS_FUNCTION void barrier() const {
    if constexpr (!on_host) Kokkos::parallel_for(Kokkos::ThreadVectorRange(team_, 0), [](int) {});
  }

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void once(F const& f) const {
    f();
  }

  KOKKOS_FUNCTION std::uint64_t broadcast(std::uint64_t word, [[maybe_unused]] int source) const {
    if constexpr (on_host) {
      return word;
    } else {
      std::uint64_t result = 0;
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team_, size_),
          [&](int lane, std::uint64_t& sum) { sum += lane == source ? word : 0; }, result);
      return result;
    }
  }

 private:
  Team const& team_;
  int rank_ = 0;
  int size_ = 1;
};

/// The value of member `source`. It travels a word at a time, since Kokkos broadcasts a larger one
/// through the caller's scratch.
template <class Group, class T>
KOKKOS_FUNCTION T broadcast(Group const& group, T value, int source) {
  std::uint64_t words[(sizeof(T) + 7) / 8] = {};
  memcpy(words, static_cast<void const*>(&value), sizeof(T));
  for (std::uint64_t& word : words) word = group.broadcast(word, source);
  memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

/// The fastest group that a backend has. Without shuffles, exchanges cost too much to give each
/// lane of a team its own work.
template <Members Kind, bool Portable, class Team>
KOKKOS_FORCEINLINE_FUNCTION auto make_group(Team const& team) {
  using Tuned = typename Shuffling<typename Team::execution_space, Kind>::type;
  if constexpr (!Portable && !std::is_void_v<Tuned>) {
    return Tuned(team);
  } else if constexpr (Kind == Members::lanes) {
    return LaneGroup<Team>(team);
  } else {
    return ThreadGroup<Team>(team);
  }
}

}  // namespace Upsweep::Impl::Collective
