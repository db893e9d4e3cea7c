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
    std::uint64_t bits = (std::uint64_t(seed) << 34) + 3 * id + axis;
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U;
    v[axis] = double(bits >> 11) * 0x1p-53 - 0.5;
  }
  return v;
}

}  // namespace

Atoms make_crystal(Process const& process, Settings const& settings) {
  Lattice const lattice{settings.cells, settings.lattice_constant()};
  int64_t const first_site = lattice.sites() * process.rank / process.size;
  int64_t const share = lattice.sites() * (process.rank + 1) / process.size - first_site;
  Vec3 const middle = settings.box_side() / 2 * Vec3{1, 1, 1};
  double const radius = settings.droplet;
  auto const is_filled = KOKKOS_LAMBDA(int64_t site) {
    return squared(lattice.position(first_site + site) - middle) <= radius * radius;
  };

  // An atom's ID is its place among the filled sites of all ranks.
  Vector<int> const sites("filled sites", share);
  int64_t before = 0;
  Atoms atoms;
  atoms.resize(Upsweep::select_indices(process.ranks, share, sites, is_filled,
                                       Upsweep::rank_offset(before)));
  int64_t const all = count_atoms(process, atoms);
  if (all < 2) throw BadSettings("the droplet has fewer than two atoms: raise --droplet");

  int const seed = settings.seed;
  Kokkos::parallel_for(
      "place atoms", atoms.owned, KOKKOS_LAMBDA(int i) {
        int64_t const id = before + i + 1;
        atoms.set(i, {lattice.position(first_site + sites(i)), random_velocity(seed, id), id});
      });

  Vec3 const drift = 1 / double(all) * momentum(process, atoms);
  Kokkos::parallel_for(
      "remove drift", atoms.owned, KOKKOS_LAMBDA(int i) { atoms.v(i) = atoms.v(i) - drift; });
  double const scale =
      std::sqrt(settings.temperature / temperature(kinetic_energy(process, atoms), all));
  Kokkos::parallel_for(
      "set temperature", atoms.owned, KOKKOS_LAMBDA(int i) { atoms.v(i) = scale * atoms.v(i); });
  return atoms;
}

}  // namespace Md
