// SPDX-License-Identifier: BSD-3-Clause
#include "thermo.hpp"

namespace Md {

/// The sum over all atoms of the mass times `f(v)`.
template <class F>
double weighted_sum(Process const& process, System const& system, F const& f) {
  auto const mass = system.mass_of_type;
  auto const atoms = system.atoms;
  auto const term = KOKKOS_LAMBDA(int64_t i) { return mass(atoms.type(i)) * f(atoms.v(i)); };
  return Upsweep::reduce(process.ranks, Upsweep::generate(atoms.owned, term),
                         Upsweep::reproducible);
}

Vec3 velocity_of_centre(Process const& process, System const& system) {
  double sums[4];
  for (int k = 0; k < 4; ++k) {
    sums[k] = weighted_sum(
        process, system, KOKKOS_LAMBDA(Vec3 v) { return k < 3 ? v[k] : 1; });
  }
  return 1 / sums[3] * Vec3{sums[0], sums[1], sums[2]};
}

double kinetic_energy(Process const& process, System const& system) {
  return weighted_sum(
      process, system, KOKKOS_LAMBDA(Vec3 v) { return squared(v) / 2; });
}

Thermo measure(Process const& process, System const& system, Neighbours const& neighbours,
               double cutoff, Vector<double>& buffer) {
  int64_t const n = system.atoms.owned;
  room_in(buffer, 2 * n, "energies and virials");
  compute_energies(system.atoms, neighbours, cutoff, part(buffer, 0, n), part(buffer, n, n));
  double const pair = Upsweep::reduce(process.ranks, part(buffer, 0, n), Upsweep::reproducible);
  double const virial = Upsweep::reduce(process.ranks, part(buffer, n, n), Upsweep::reproducible);
  double const kinetic = kinetic_energy(process, system);
  int64_t const all = process.sum(n);
  Vec3 const sides = system.box.high - system.box.low;
  return {.atoms = all,
          .pairs = Upsweep::reduce(process.ranks, part(neighbours.counts, 0, n),
                                   Upsweep::init(int64_t(0))) /
                   neighbours.rows_per_pair(),
          .temperature = temperature(kinetic, all),
          .pair_energy = pair / double(all),
          .total_energy = (pair + kinetic) / double(all),
          .pressure = (2 * kinetic + virial) / (3 * sides[0] * sides[1] * sides[2])};
}

}  // namespace Md
