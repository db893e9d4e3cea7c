// SPDX-License-Identifier: BSD-3-Clause
// The steps of a molecular dynamics code, on a periodic lattice with a cube of sites for each rank.
// From 3 x 3 x 3 ranks on, each has 26 peers.

#include <array>
#include <mpi/simulated/simulation.hpp>

namespace Simulated {
namespace {

using Plan = Upsweep::MigrationPlan<Kokkos::HostSpace>;
using Positions = Kokkos::View<double* [3], Kokkos::HostSpace>;
using Site = std::array<int, 3>;

constexpr int edge = 16;
constexpr int atoms = edge * edge * edge;
constexpr int width = 3;

/// An atom lies in the middle of each site. Sites are counted from the corner of this rank's cube.
struct Lattice {
  explicit Lattice(Ranks const& ranks) {
    MPI_Dims_create(ranks.size(), 3, cubes.data());
    for (int a = 2, rest = ranks.rank(); a >= 0; rest /= cubes[a--]) cube[a] = rest % cubes[a];
    for (int i = 0; i < atoms; ++i) {
      for (int a = 0; a < 3; ++a) x(i, a) = cube[a] * edge + site_of(i)[a] + 0.5;
      ids(i) = id_of(site_of(i));
    }
  }

  static Site site_of(int64_t i) {
    return {int(i / edge / edge), int(i / edge % edge), int(i % edge)};
  }

  /// `atoms * rank + index` of the atom of which a site has an image.
  int64_t id_of(Site const& site) const {
    int64_t rank = 0;
    int64_t index = 0;
    for (int a = 0; a < 3; ++a) {
      int const global = ((cube[a] + cubes[a]) * edge + site[a]) % (cubes[a] * edge);
      rank = rank * cubes[a] + global / edge;
      index = index * edge + global % edge;
    }
    return atoms * rank + index;
  }

  /// The sites outside the cube, and within `depth` of it, in order.
  static std::vector<Site> shell(int depth) {
    std::vector<Site> sites;
    for (int i = -depth; i < edge + depth; ++i) {
      for (int j = -depth; j < edge + depth; ++j) {
        for (int k = -depth; k < edge + depth; ++k) {
          if (std::min({i, j, k}) < 0 || std::max({i, j, k}) >= edge) sites.push_back({i, j, k});
        }
      }
    }
    return sites;
  }

  /// Whether the `ghosts` are the atoms of the shell, each once.
  bool is_halo(Positions const& ghosts) const {
    static auto const expected = shell(width);
    auto sites = tabulate(int64_t(ghosts.extent(0)), [&](int64_t g) {
      Site site;
      for (int a = 0; a < 3; ++a) site[a] = int(std::floor(ghosts(g, a))) - cube[a] * edge;
      return site;
    });
    std::ranges::sort(sites);
    return sites == expected;
  }

  Site cubes{};
  Site cube{};
  Positions x{"x", atoms};
  Vector<int64_t> ids{"ids", atoms};
};

/// Where the atom of a site goes if each two neighbours across a face, edge or corner swap places.
Site swapped(Site site) {
  for (int& c : site) c += c == 0 ? -1 : c == edge - 1 ? 1 : 0;
  return site;
}

void run_halo(Ranks const& ranks, Lattice const& lattice, Upsweep::Subdomains<3> const& parts) {
  static int64_t const shell_sites = std::ssize(Lattice::shell(width));
  Plan halo;
  auto const is_whole = [&] { return halo.size() == shell_sites; };
  measure(
      "plan_halo", [&] { halo = Upsweep::plan_halo(ranks, parts, lattice.x, width); }, is_whole);
  auto const peers = Upsweep::among(parts.neighbours(width));
  measure(
      "plan_halo among peers",
      [&] { halo = Upsweep::plan_halo(ranks, parts, lattice.x, width, peers); }, is_whole);

  Positions const ghosts("ghosts", halo.size());
  auto const forth = [&](auto... options) {
    return Upsweep::migrate(ranks, halo, lattice.x, ghosts, Upsweep::shifted(parts.box()),
                            options...);
  };
  auto const has_ghosts = [&] {
    bool const is_right = lattice.is_halo(ghosts);
    std::fill_n(ghosts.data(), ghosts.size(), 1.0);
    return is_right;
  };
  measure(
      "halo migrate", [&] { forth(); }, has_ghosts);
  measure(
      "halo migrate nonblocking", [&] { forth(Upsweep::nonblocking).wait(); }, has_ghosts);
  measure(
      "halo migrate deferred", [&] { forth(Upsweep::deferred); }, has_ghosts);

  // Each ghost now holds ones, so an atom gets the number of its ghosts.
  Positions const forces("forces", atoms);
  measure(
      "halo migrate_back deferred",
      [&] {
        Upsweep::migrate_back(ranks, halo, ghosts, forces, Upsweep::Sum{}, Upsweep::deferred);
      },
      [&] {
        ranks.check();
        for (int i = 0; i < atoms; ++i) {
          int images = 1;
          for (int const c : Lattice::site_of(i)) images *= c < width || c >= edge - width ? 2 : 1;
          if (forces(i, 0) != images - 1 || forces(i, 2) != images - 1) return false;
        }
        return true;
      });
}

/// The atoms on the surface of each cube leave it.
void run_exchange(Ranks const& ranks, Lattice const& lattice, Upsweep::Subdomains<3> const& parts) {
  Vector<int> const destinations("destinations", atoms);
  std::vector<int64_t> expected;
  for (int i = 0; i < atoms; ++i) {
    expected.push_back(lattice.id_of(swapped(Lattice::site_of(i))));
    destinations(i) = int(expected.back() / atoms);
  }
  std::ranges::sort(expected);
  auto const peers = Upsweep::among(parts.neighbours(1));

  Plan plan;
  Vector<int64_t> const ids("ids", atoms);
  auto const moves_all = [&] {
    Upsweep::migrate(ranks, plan, lattice.ids, ids);
    return plan.size() == atoms && holds(ids, expected, 0, atoms);
  };
  measure(
      "plan_migration to peers", [&] { plan = Upsweep::plan_migration(ranks, destinations); },
      moves_all);
  measure(
      "plan_migration among peers",
      [&] { plan = Upsweep::plan_migration(ranks, destinations, peers); }, moves_all);

  std::copy_n(lattice.ids.data(), atoms, ids.data());
  measure(
      "plan_exchange among peers and exchange",
      [&] { Upsweep::exchange(ranks, Upsweep::plan_exchange(ranks, destinations, peers), ids); },
      [&] {
        std::sort(ids.data(), ids.data() + atoms);
        return holds(ids, expected, 0, atoms);
      });
}

void run_fetch(Ranks const& ranks, Lattice const& lattice) {
  static auto const sites = Lattice::shell(1);
  int64_t const n = std::ssize(sites);
  auto const wanted = tabulate(n, [&](int64_t k) { return lattice.id_of(sites[k]); });
  Vector<int> const owners("owners", n);
  Vector<int> const indices("indices", n);
  for (int64_t k = 0; k < n; ++k) {
    owners(k) = int(wanted[k] / atoms);
    indices(k) = int(wanted[k] % atoms);
  }
  Plan plan;
  measure(
      "plan_fetch from peers", [&] { plan = Upsweep::plan_fetch(ranks, owners, indices); },
      [&] {
        Vector<int64_t> const fetched("fetched", plan.size());
        Upsweep::migrate(ranks, plan, lattice.ids, fetched);
        return holds(fetched, wanted, 0, n);
      });
}

}  // namespace

void run_halos(Ranks const& ranks) {
  Lattice const lattice(ranks);
  Upsweep::Box<3> box{.periodic = {true, true, true}};
  Kokkos::Array<double, 3> low;
  Kokkos::Array<double, 3> high;
  for (int a = 0; a < 3; ++a) {
    box.high[a] = edge * lattice.cubes[a];
    low[a] = double(lattice.cube[a]) / lattice.cubes[a];
    high[a] = double(lattice.cube[a] + 1) / lattice.cubes[a];
  }
  Upsweep::Subdomains<3> parts;
  measure(
      "Subdomains", [&] { parts = Upsweep::Subdomains<3>(ranks, box, low, high); },
      [&] {
        return std::ranges::all_of(Lattice::shell(1), [&](Site const& site) {
          Kokkos::Array<double, 3> point;
          for (int a = 0; a < 3; ++a) point[a] = lattice.cube[a] * edge + site[a] + 0.5;
          return parts.owner(point) == lattice.id_of(site) / atoms;
        });
      });
  run_halo(ranks, lattice, parts);
  run_exchange(ranks, lattice, parts);
  run_fetch(ranks, lattice);
}

}  // namespace Simulated
