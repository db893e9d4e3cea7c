// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The Lennard-Jones potential, with epsilon and sigma of 1.

#include "neighbours.hpp"

namespace Md {

KOKKOS_INLINE_FUNCTION Vec3 pair_force(Vec3 const& apart, double cutoff) {
  double const r2 = squared(apart);
  // Beyond the cutoff all terms are zero, without a branch that is hard to predict. A GPU would be
  // slow to divide that zero.
  double const inverse2 = double(r2 < cutoff * cutoff) * (1 / r2);
  double const inverse6 = inverse2 * inverse2 * inverse2;
  return 48 * inverse6 * (inverse6 - 0.5) * inverse2 * apart;
}

struct Forces {
  /// Makes room for the present atoms and lists.
  void resize(Atoms const& atoms, Neighbours const& neighbours);

  /// Sums the forces in the rows `first` up to `last`.
  void compute(Atoms const& atoms, Neighbours const& neighbours, double cutoff, int64_t first,
               int64_t last) const;

  /// With half lists, this follows the last `compute`. It adds the force of each pair to the
  /// neighbour, or for a ghost to its atom.
  void add_reactions(Distribution const& distribution, Atoms const& atoms,
                     Neighbours const& neighbours) const;

  Vector<Vec3> on_atoms;
  /// With half lists, the force on the neighbour in each place of the table, row after row.
  Vector<Vec3> reactions;
};

/// Writes each own atom's share of its pairs' energy, and of their virial.
void compute_energies(Atoms const& atoms, Neighbours const& neighbours, double cutoff,
                      Vector<double> const& energies, Vector<double> const& virials);

}  // namespace Md
