#include "forces.hpp"

#include <Upsweep_Sort.hpp>

namespace Md {

template <bool Half>
static void sum_over_rows(Atoms const& atoms, Rows const& neighbours, double cutoff, Forces& out) {
  auto const entries = neighbours.content();
  auto const starts = neighbours.offsets();
  auto const forces = room_in(out.force, atoms.owned + (Half ? atoms.ghosts : 0), "forces");
  auto const energies = room_in(out.energy, atoms.owned, "energies");
  auto const virials = room_in(out.virial, atoms.owned, "virials");
  auto const reactions = room_in(out.reaction, Half ? int64_t(entries.size()) : 0, "reactions");
  Kokkos::parallel_for(
      "forces", forces.size(), KOKKOS_LAMBDA(int i) {
        if (i >= atoms.owned) return void(forces(i) = {});
        Vec3 const here = atoms.x(i);
        Vec3 f = {};
        double e = 0;
        double w = 0;
        for (int64_t k = starts(i), end = starts(i + 1); k < end; ++k) {
          Vec3 const apart = here - atoms.x(entries(k));
          double const r2 = squared(apart);
          // Beyond the cutoff all terms are zero, without a branch that is hard to predict.
          double const inverse2 = double(r2 < cutoff * cutoff) / r2;
          double const inverse6 = inverse2 * inverse2 * inverse2;
          double const r_times_force = 48 * inverse6 * (inverse6 - 0.5);
          f = f + r_times_force * inverse2 * apart;
          if (Half) reactions(k) = -r_times_force * inverse2 * apart;
          e += 4 * inverse6 * (inverse6 - 1);
          w += r_times_force;
        }
        forces(i) = f;
        energies(i) = Half ? e : e / 2;
        virials(i) = Half ? w : w / 2;
      });
}

void Forces::compute(Process const& process, Settings const& settings, Atoms const& atoms,
                     Rows const& neighbours) {
  if (!settings.half) return sum_over_rows<false>(atoms, neighbours, settings.cutoff, *this);
  sum_over_rows<true>(atoms, neighbours, settings.cutoff, *this);
  // Unlike atomics, this adds in a fixed order.
  Upsweep::scatter(process.local, reaction, neighbours.content(), force, Upsweep::Sum{},
                   Upsweep::unchecked);
}

}  // namespace Md
