#include "forces.hpp"

namespace Md {

void Forces::compute(Atoms const& atoms, Rows const& neighbours, double cutoff) {
  auto const forces = room_in(force, atoms.owned, "forces");
  auto const energies = room_in(energy, atoms.owned, "energies");
  auto const virials = room_in(virial, atoms.owned, "virials");
  Kokkos::parallel_for(
      "forces", atoms.owned, KOKKOS_LAMBDA(int i) {
        Vec3 const here = atoms.x(i);
        Vec3 f = {};
        double e = 0;
        double w = 0;
        for (int const j : neighbours.row(i)) {
          Vec3 const apart = here - atoms.x(j);
          double const r2 = squared(apart);
          // Beyond the cutoff all terms are zero, without a branch that is hard to predict.
          double const inverse2 = double(r2 < cutoff * cutoff) / r2;
          double const inverse6 = inverse2 * inverse2 * inverse2;
          double const r_times_force = 48 * inverse6 * (inverse6 - 0.5);
          f = f + r_times_force * inverse2 * apart;
          e += 4 * inverse6 * (inverse6 - 1);
          w += r_times_force;
        }
        forces(i) = f;
        energies(i) = e / 2;
        virials(i) = w / 2;
      });
}

}  // namespace Md
