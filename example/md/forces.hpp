#pragma once

#include "neighbours.hpp"

namespace Md {

/// The Lennard-Jones force on each of the rank's own atoms, and its share of each pair's energy and
/// virial. With half lists, the forces on ghosts follow, and still have to be sent to their atoms.
struct Forces {
  void compute(Process const& process, Settings const& settings, Atoms const& atoms,
               Rows const& neighbours);

  Vector<Vec3> force;
  Vector<double> energy, virial;
  /// With half lists, the force on the neighbour in each entry.
  Vector<Vec3> reaction;
};

}  // namespace Md
