// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The peers that users write themselves: one body, run by Kokkos and by a plain loop.

#include <support/data.hpp>

namespace Bench {

using Counter = Kokkos::View<int64_t, Exec>;

struct KokkosLoops {
  // With a total, as a count needs; in a View, so that the call does not wait.
  Kokkos::View<int, Exec> total{"total"};

  template <class Body>
  void scan(int64_t n, Body const& body) const {
    Kokkos::parallel_scan("by hand", Kokkos::RangePolicy<Exec>(0, n), body, total);
  }

  template <class Body>
  void count(int64_t n, Body const& body, Kokkos::View<int, Exec> const& result) const {
    Kokkos::parallel_reduce(n, body, result);
  }
};

struct SerialLoops {
  template <class Body>
  void scan(int64_t n, Body const& body) const {
    for (int i = 0, sum = 0; i < n; ++i) body(i, sum, true);
  }

  template <class Body>
  void count(int64_t n, Body const& body, Kokkos::View<int, Exec> const& result) const {
    int sum = 0;
    for (int i = 0; i < n; ++i) body(i, sum);
    result() = sum;
  }
};

/// Enters `by_hand(loops)`, for each kind of loops that can run here.
template <class ByHand>
void enter_by_hand(Race& race, Target target, ByHand const& by_hand) {
  race.enter(
      "parallel_scan", [by_hand, loops = KokkosLoops()] { by_hand(loops); }, target);
  if constexpr (!on_gpu) {
    race.enter(
        "serial loop", [by_hand] { by_hand(SerialLoops()); }, target);
  }
}

/// A hash of the items and their places.
template <class T>
std::uint64_t digest(Vector<T> const& v) {
  std::uint64_t sum = 0;
  Kokkos::parallel_reduce(
      Range(0, v.size()),
      KOKKOS_LAMBDA(int64_t i, std::uint64_t & partial) {
        partial += scramble(int64_t(v(i)) * 0x10001 + scramble(i));
      },
      sum);
  return sum;
}

/// Runs a race in which every peer must write what Upsweep writes.
template <class... T>
void run_agreeing(Race& race, Vector<T> const&... outputs) {
  spoil(true, outputs...);
  std::vector<std::uint64_t> ours;
  race.run([&] {
    std::vector<std::uint64_t> const theirs{digest(outputs)...};
    if (ours.empty()) ours = theirs;
    return spoil(theirs == ours, outputs...);
  });
}

}  // namespace Bench
