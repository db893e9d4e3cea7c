// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cmath>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>

namespace Md {

/// In Lennard-Jones units. The defaults are those of LAMMPS's standard melt.
struct Settings {
  int cells = 20;
  double density = 0.8442;
  /// Without one, a crystal gets 1.44, and the atoms of a data file keep their velocities.
  std::optional<double> temperature;
  double droplet = INFINITY;
  int seed = 87287;
  double cutoff = 2.5;
  double skin = 0.3;
  double timestep = 0.005;
  int steps = 100;
  int rebuild_every = 20;
  int report_every = 20;
  bool half = false;
  bool order_by_id = false;
  bool timers = false;
  std::string data;
  std::string dump;
  bool help = false;

  /// An fcc cell has four atoms.
  double lattice_constant() const { return std::cbrt(4 / density); }
  double box_side() const { return cells * lattice_constant(); }
  /// Atoms closer than this are neighbours.
  double reach() const { return cutoff + skin; }
};

/// Every rank throws this alike.
struct BadInput : std::runtime_error {
  template <class... Parts>
  explicit BadInput(Parts const&... parts)
      : std::runtime_error((std::ostringstream() << ... << parts).str()) {}
};

Settings parse_settings(int argc, char** argv);

extern char const* const usage;

}  // namespace Md
