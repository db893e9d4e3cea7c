// SPDX-License-Identifier: BSD-3-Clause
#include "forces.hpp"

namespace Md {

void compute_forces(Atoms const& atoms, Neighbours const& neighbours, double cutoff, int64_t first,
                    int64_t last, Vector<Vec3> const& forces) {
  auto const x = atoms.x;
  Kokkos::parallel_for(
      "forces", Kokkos::RangePolicy<Exec>(first, last), KOKKOS_LAMBDA(int i) {
        Vec3 const here = x(i);
        Vec3 force = {};
        for (int k = 0, count = neighbours.counts(i); k < count; ++k) {
          Vec3 const apart = here - x(neighbours.table(i, k));
          double const r2 = squared(apart);
          // Beyond the cutoff all terms are zero, without a branch that is hard to predict.
          double const inverse2 = double(r2 < cutoff * cutoff) / r2;
          double const inverse6 = inverse2 * inverse2 * inverse2;
          force = force + 48 * inverse6 * (inverse6 - 0.5) * inverse2 * apart;
        }
        forces(i) = force;
      });
}

void compute_energies(Atoms const& atoms, Neighbours const& neighbours, double cutoff,
                      Vector<double> const& energies, Vector<double> const& virials) {
  Kokkos::parallel_for(
      "energies", atoms.owned, KOKKOS_LAMBDA(int i) {
        double energy = 0;
        double virial = 0;
        for (int k = 0; k < neighbours.counts(i); ++k) {
          double const r2 = squared(atoms.x(i) - atoms.x(neighbours.table(i, k)));
          double const inverse6 = double(r2 < cutoff * cutoff) / (r2 * r2 * r2);
          energy += 2 * inverse6 * (inverse6 - 1);
          virial += 24 * inverse6 * (inverse6 - 0.5);
        }
        energies(i) = energy;
        virials(i) = virial;
      });
}

}  // namespace Md
