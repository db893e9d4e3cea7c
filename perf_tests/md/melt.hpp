// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <md/lattice.hpp>
#include <md/simulation.hpp>
#include <support/data.hpp>

namespace Bench {

using Md::Atoms;
using Md::Simulation;
using Md::operator+;
using Md::operator-;
using Md::operator*;
using Md::squared;

/// The standard melt, `steps` into its run.
inline Simulation melt(Race& race, int cells, int steps, int rebuild_every = 20) {
  race.largest = [](double x) {
    MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return x;
  };
  Md::Process const process(MPI_COMM_WORLD);
  Md::Settings settings;
  settings.cells = cells;
  settings.rebuild_every = rebuild_every;
  Simulation simulation(process, settings, make_crystal(process, settings));
  while (simulation.step < steps) simulation.advance();
  return simulation;
}

/// The end of a case's name, for so many lattice cells along a side.
inline std::string of_atoms(int64_t cells) {
  return ", " + std::to_string(4 * cells * cells * cells) + " atoms";
}

void add_pair_cases();

}  // namespace Bench
