#pragma once

#include "ghosts.hpp"
#include "migration.hpp"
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

  /// Throws if the run has blown up: it has lost atoms, or its energy is far from that at the
  /// start.
  Thermo thermo();

  Process process;
  Settings settings;
  Domain domain;
  Atoms atoms;
  Thermo at_start{};
  int step = 0;

  Migration migration;
  CellList cells;
  Ghosts ghosts;
  NeighbourLists neighbours;
  Forces forces;
  Timers timers;
};

}  // namespace Md
