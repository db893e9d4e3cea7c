// SPDX-License-Identifier: BSD-3-Clause
#include "forces.hpp"

#include <Upsweep_Sort.hpp>

namespace Md {

template <bool Half>
void sum_rows(Atoms const& atoms, Neighbours const& neighbours, double cutoff, int64_t first,
              int64_t last, Forces const& forces) {
  // A GPU waits for the positions of so many neighbours at once, which halves its time.
  constexpr int batch = std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace> ? 1 : 4;
  auto const x = atoms.x;
  auto const width = neighbours.table.extent(1);
  Kokkos::parallel_for(
      "forces", Kokkos::RangePolicy<Exec>(first, last), KOKKOS_LAMBDA(int i) {
        Vec3 const here = x(i);
        Vec3 force = {};
        for (int k = 0, count = neighbours.counts(i); k < count; k += batch) {
          Vec3 apart[batch];
          for (int b = 0; b < batch; ++b) {
            apart[b] = k + b < count ? here - x(neighbours.table(i, k + b)) : Vec3{cutoff};
          }
          for (int b = 0; b < batch; ++b) {
            Vec3 const of_pair = pair_force(apart[b], cutoff);
            force = force + of_pair;
            if (Half && k + b < count) forces.reactions(i * width + k + b) = -1 * of_pair;
          }
        }
        forces.on_atoms(i) = force;
      });
}

void Forces::resize(Atoms const& atoms, Neighbours const& neighbours) {
  room_in(on_atoms, atoms.owned + atoms.ghosts, "forces");
  if (neighbours.are_half) room_in(reactions, int64_t(neighbours.table.size()), "reactions");
}

void Forces::compute(Atoms const& atoms, Neighbours const& neighbours, double cutoff, int64_t first,
                     int64_t last) const {
  auto const sum = neighbours.are_half ? sum_rows<true> : sum_rows<false>;
  sum(atoms, neighbours, cutoff, first, last, *this);
}

void Forces::add_reactions(Distribution const& distribution, Atoms const& atoms,
                           Neighbours const& neighbours) const {
  auto const width = int64_t(neighbours.table.extent(1));
  auto const neighbour = KOKKOS_LAMBDA(int64_t place) {
    int64_t const i = place / width, k = place % width;
    return k < neighbours.counts(i) ? neighbours.table(i, k) : -1;
  };
  Kokkos::deep_copy(Exec(), part(on_atoms, atoms.owned, atoms.ghosts), Vec3{});
  // Unlike atomics, this adds in a fixed order.
  Upsweep::scatter(distribution.process.local, reactions,
                   Upsweep::generate(atoms.owned * width, neighbour),
                   part(on_atoms, 0, atoms.owned + atoms.ghosts), Upsweep::Sum{},
                   Upsweep::drop_negative, Upsweep::unchecked);
  distribution.return_from_ghosts(atoms, on_atoms);
}

void compute_energies(Atoms const& atoms, Neighbours const& neighbours, double cutoff,
                      Vector<double> const& energies, Vector<double> const& virials) {
  Kokkos::parallel_for(
      "energies", atoms.owned, KOKKOS_LAMBDA(int i) {
        double energy = 0;
        double virial = 0;
        for (int k = 0; k < neighbours.counts(i); ++k) {
          double const r2 = squared(atoms.x(i) - atoms.x(neighbours.table(i, k)));
          double const inverse6 = double(r2 < cutoff * cutoff) * (1 / (r2 * r2 * r2));
          energy += 4 * inverse6 * (inverse6 - 1);
          virial += 48 * inverse6 * (inverse6 - 0.5);
        }
        energies(i) = energy / neighbours.rows_per_pair();
        virials(i) = virial / neighbours.rows_per_pair();
      });
}

}  // namespace Md
