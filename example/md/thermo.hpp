// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sums over all atoms. They are `reproducible`, so their bits depend neither on the order of the
// atoms nor on the ranks that hold them.

#include "forces.hpp"

namespace Md {

struct Thermo {
  int64_t atoms;
  int64_t pairs;  // in the neighbour lists
  double temperature;
  double pair_energy;   // of an atom
  double total_energy;  // of an atom
  double pressure;

  bool operator==(Thermo const&) const = default;
};

/// `buffer` is for each atom's energy and virial.
Thermo measure(Process const& process, System const& system, Neighbours const& neighbours,
               double cutoff, Vector<double>& buffer);

Vec3 velocity_of_centre(Process const& process, System const& system);
double kinetic_energy(Process const& process, System const& system);

/// The centre of mass takes three degrees of freedom, as in LAMMPS.
inline double temperature(double kinetic, int64_t atoms) {
  return 2 * kinetic / double(3 * atoms - 3);
}

}  // namespace Md
