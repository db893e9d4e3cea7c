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

Thermo measure(Process const& process, Settings const& settings, Atoms const& atoms,
               Rows const& neighbours, Forces const& forces);

int64_t count_atoms(Process const& process, Atoms const& atoms);
Vec3 momentum(Process const& process, Atoms const& atoms);
double kinetic_energy(Process const& process, Atoms const& atoms);

/// The centre of mass is at rest, which takes three degrees of freedom.
inline double temperature(double kinetic, int64_t atoms) {
  return 2 * kinetic / double(3 * atoms - 3);
}

}  // namespace Md
