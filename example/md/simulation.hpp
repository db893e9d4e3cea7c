#pragma once

#include "distribution.hpp"
#include "neighbours.hpp"
#include "thermo.hpp"
#include "timers.hpp"

namespace Md {

/// Atoms of unit mass that move at constant energy. Every call is collective.
struct Simulation {
  /// The atoms may start on any rank.
  Simulation(Process const& on, Settings const& given, Atoms start);

  /// One step of velocity Verlet.
  void advance();

  /// Gives each atom to the rank and the cell that it is in now, and selects new ghosts.
  void redistribute();

  void find_neighbours();
  void compute_forces();

  /// Throws if the run has blown up: it has lost atoms, or its energy is far from that at the
  /// start.
  Thermo thermo();
  [[noreturn]] void fail_as_blown_up() const;

  Process process;
  Settings settings;
  Domain domain;
  Atoms atoms;
  Thermo at_start{};
  int step = 0;

  Distribution distribution;
  NeighbourLists neighbours;
  Forces forces;
  Timers timers;
};

}  // namespace Md
