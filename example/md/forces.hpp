#pragma once

#include "cells.hpp"

namespace Md {

/// The Lennard-Jones force on each of the rank's own atoms, and its half of each pair's energy and
/// virial.
struct Forces {
  void compute(Atoms const& atoms, Rows const& neighbours, double cutoff);

  Vector<Vec3> force;
  Vector<double> energy, virial;
};

}  // namespace Md
