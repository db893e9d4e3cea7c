#include "forces.hpp"

namespace Md {

/// So many neighbours are taken at once, each with sums of its own. A CPU then uses its vector
/// units, and a GPU has several loads under way, while the order of the additions stays fixed.
constexpr int lanes = 4;

void compute_forces(Atoms const& atoms, Neighbours const& neighbours, double cutoff, int64_t first,
                    int64_t last, Vector<Vec3> const& forces) {
  auto const x = atoms.x;
  Kokkos::parallel_for(
      "forces", Kokkos::RangePolicy<Exec>(first, last), KOKKOS_LAMBDA(int i) {
        Vec3 const here = x(i);
        double sums[3][lanes] = {};
        for (int k = 0, count = neighbours.counts(i); k < count; k += lanes) {
          double apart[3][lanes];
          for (int l = 0; l < lanes; ++l) {
            Vec3 const d =
                k + l < count ? here - x(neighbours.table(i, k + l)) : Vec3{cutoff, 0, 0};
            for (int axis = 0; axis < 3; ++axis) apart[axis][l] = d[axis];
          }
          for (int l = 0; l < lanes; ++l) {
            double const r2 = squared({apart[0][l], apart[1][l], apart[2][l]});
            // Beyond the cutoff all terms are zero, without a branch that is hard to predict.
            double const inverse2 = double(r2 < cutoff * cutoff) / r2;
            double const inverse6 = inverse2 * inverse2 * inverse2;
            double const factor = 48 * inverse6 * (inverse6 - 0.5) * inverse2;
            for (int axis = 0; axis < 3; ++axis) sums[axis][l] += factor * apart[axis][l];
          }
        }
        Vec3 force = {};
        for (int l = 0; l < lanes; ++l) force = force + Vec3{sums[0][l], sums[1][l], sums[2][l]};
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
