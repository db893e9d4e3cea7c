// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/nesting.hpp>

namespace Upsweep::Impl {

/// Without this, a body of over 512 bytes goes through a GPU's constant memory. That waits for the
/// last kernel that did so, and cannot be replayed from a graph.
using AsParameters = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

/// Queues `body(i)` for each `i` below `n`.
template <class Exec, class Body>
void for_each_index(char const* label, Exec const& exec, int64_t n, Body const& body) {
  if constexpr (LocksWhileRunning<Exec>) {
    if (runs_on_caller<Exec>()) {
      return run_on_caller(label, exec, [&] {
        for (int64_t i = 0; i < n; ++i) body(i);
      });
    }
  }

  Kokkos::parallel_for(
      label, Kokkos::RangePolicy<Exec, Kokkos::IndexType<int64_t>, AsParameters>(exec, 0, n), body);
}

template <class Target, class T>
struct Deliver {
  Target target;
  T value;

  KOKKOS_FUNCTION void operator()(int64_t) const { target(value); }
};

/// Queues `target(value)`: how a value that the host knows reaches a total on the device.
template <class Exec, class Target, class T>
void deliver(Exec const& exec, Target const& target, T const& value) {
  for_each_index("Upsweep::write total", exec, 1, Deliver<Target, T>{target, value});
}

}  // namespace Upsweep::Impl
