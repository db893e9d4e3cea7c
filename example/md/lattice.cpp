// SPDX-License-Identifier: BSD-3-Clause
#include "lattice.hpp"

#include "thermo.hpp"

namespace Md {
namespace {

struct Lattice {
  int64_t cells;
  double constant;

  int64_t sites() const { return 4 * cells * cells * cells; }

  /// A cell has a site at its corner, and one in the middle of each face that meets there.
  KOKKOS_FUNCTION Vec3 position(int64_t site) const {
    Vec3 x;
    int64_t const kind = site % 4;
    int64_t cell = site / 4;
    for (int axis = 0; axis < 3; ++axis, cell /= cells) {
      x[axis] = constant * (double(cell % cells) + (kind == 3 || kind == axis ? 0 : 0.5));
    }
    return x;
  }
};

/// A hash in place of a generator, whose state would tie a velocity to the rank that draws it.
KOKKOS_INLINE_FUNCTION Vec3 random_velocity(int seed, int64_t id) {
  Vec3 v;
  for (int axis = 0; axis < 3; ++axis) {
    std::uint64_t bits = (std::uint64_t(seed) << 34) + 3 * std::uint64_t(id) + axis;
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U;
    v[axis] = double(bits >> 11) * 0x1p-53 - 0.5;
  }
  return v;
}

}  // namespace

System make_crystal(Process const& process, Settings const& settings) {
  Lattice const lattice{settings.cells, settings.lattice_constant()};
  int const rank = process.ranks.rank();
  int64_t const first_site = lattice.sites() * rank / process.ranks.size();
  int64_t const share = lattice.sites() * (rank + 1) / process.ranks.size() - first_site;
  Vec3 const middle = settings.box_side() / 2 * Vec3{1, 1, 1};
  double const radius = settings.droplet;
  auto const is_filled = KOKKOS_LAMBDA(int64_t site) {
    return squared(lattice.position(first_site + site) - middle) <= radius * radius;
  };

  // An atom's ID is its place among the filled sites of all ranks.
  Vector<int> const sites("filled sites", share);
  int64_t before = 0;
  int64_t all = 0;
  Atoms atoms;
  atoms.resize(Upsweep::select_indices(process.ranks, share, sites, is_filled,
                                       Upsweep::rank_offset(before), Upsweep::total(all)));
  if (all < 2) throw BadInput("the droplet has fewer than two atoms: raise --droplet");
  Kokkos::parallel_for(
      "place atoms", atoms.owned, KOKKOS_LAMBDA(int i) {
        atoms.set(i, {lattice.position(first_site + sites(i)), {}, before + i + 1, 0});
      });

  System crystal{.mass_of_type = to_device(std::vector{1.}, "masses"), .atoms = atoms};
  crystal.box.high = 2 * middle;
  draw_velocities(process, crystal, settings.temperature.value_or(1.44), settings.seed);
  return crystal;
}

void draw_velocities(Process const& process, System const& system, double wanted, int seed) {
  auto const mass = system.mass_of_type;
  auto const atoms = system.atoms;
  Kokkos::parallel_for(
      "draw velocities", atoms.owned, KOKKOS_LAMBDA(int i) {
        atoms.v(i) = 1 / Kokkos::sqrt(mass(atoms.type(i))) * random_velocity(seed, atoms.id(i));
      });
  Vec3 const drift = velocity_of_centre(process, system);
  Kokkos::parallel_for(
      "remove drift", atoms.owned, KOKKOS_LAMBDA(int i) { atoms.v(i) = atoms.v(i) - drift; });
  double const drawn = temperature(kinetic_energy(process, system), process.sum(atoms.owned));
  double const scale = std::sqrt(wanted / drawn);
  Kokkos::parallel_for(
      "set temperature", atoms.owned, KOKKOS_LAMBDA(int i) { atoms.v(i) = scale * atoms.v(i); });
}

}  // namespace Md
