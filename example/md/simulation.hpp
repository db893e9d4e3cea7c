// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "thermo.hpp"
#include "timers.hpp"

namespace Md {

/// Atoms that move at constant energy. Every call is collective.
struct Simulation : System {
  Simulation(Process const& on, Settings const& given, System start);

  /// One step of velocity Verlet.
  void advance();

  /// Gives each atom to the rank and the cell that it is in now, and selects new ghosts.
  void redistribute();

  /// Throws if the run has blown up: it has lost atoms, or its energy is far from its start.
  Thermo thermo();

  Process process;
  Settings settings;
  Distribution distribution;
  Neighbours neighbours;
  Timers timers;
  int step = 0;

 private:
  void rebuild();
  void start_forces(int64_t last);
  void finish_forces(int64_t first);
  [[noreturn]] void fail_as_blown_up() const;

  Forces forces_;
  Vector<double> shares_;
  Thermo at_start_{};
};

}  // namespace Md
