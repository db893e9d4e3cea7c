// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <map>

#include "vector.hpp"

namespace Md {

/// The time spent in each phase. Timing one takes a wait for the device, so that is off unless
/// asked for.
struct Timers {
  /// Runs `work` as a Kokkos Tools region.
  template <class Work>
  void time(std::string const& phase, Work const& work) {
    Kokkos::Profiling::ScopedRegion const region(phase);
    if (!are_on) return work();
    Kokkos::Timer const timer;
    work();
    Exec().fence("end of a phase");
    seconds[phase] += timer.seconds();
  }

  bool are_on = false;
  std::map<std::string, double> seconds;
};

}  // namespace Md
