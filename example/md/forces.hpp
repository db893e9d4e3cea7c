// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The Lennard-Jones potential, with epsilon and sigma of 1.

#include "neighbours.hpp"

namespace Md {

/// Writes the forces on own atoms `first` up to `last`.
void compute_forces(Atoms const& atoms, Neighbours const& neighbours, double cutoff, int64_t first,
                    int64_t last, Vector<Vec3> const& forces);

/// Writes each own atom's half of its pairs' energy, and of their virial.
void compute_energies(Atoms const& atoms, Neighbours const& neighbours, double cutoff,
                      Vector<double> const& energies, Vector<double> const& virials);

}  // namespace Md
