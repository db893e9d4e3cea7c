// SPDX-License-Identifier: BSD-3-Clause
#include <gtest/gtest.h>

#include <md/dump.hpp>
#include <md/lattice.hpp>
#include <md/simulation.hpp>

namespace Md {

Simulation melt(Settings const& settings, MPI_Comm comm = MPI_COMM_WORLD) {
  Process const process(comm);
  return {process, settings, make_crystal(process, settings)};
}

/// Atoms at rest, which all start on the last rank.
Simulation placed(Settings const& settings, std::vector<Vec3> const& positions) {
  Process const process(MPI_COMM_WORLD);
  Atoms atoms;
  if (process.ranks.rank() == process.ranks.size() - 1) {
    atoms.resize(int64_t(positions.size()));
    auto const x = to_device(positions, "given");
    Kokkos::parallel_for(
        x.size(), KOKKOS_LAMBDA(int i) {
          atoms.set(i, {x(i), {}, i + 1, 0});
        });
  }
  System system{.mass_of_type = to_device(std::vector{1.}, "masses"), .atoms = atoms};
  system.box.high = settings.box_side() * Vec3{1, 1, 1};
  return {process, settings, system};
}

struct Outcome {
  Thermo thermo;
  std::vector<Atom> atoms;  // on rank 0
};

Outcome after(int steps, Simulation& simulation) {
  while (simulation.step < steps) simulation.advance();
  return {simulation.thermo(), collect(simulation.process, simulation.atoms)};
}

Outcome after(int steps, Simulation&& simulation) { return after(steps, simulation); }

void expect_same_bits(Outcome const& a, Outcome const& b) {
  EXPECT_TRUE(a.thermo == b.thermo);
  EXPECT_TRUE(std::ranges::equal(a.atoms, b.atoms, [](Atom const& p, Atom const& q) {
    return p.id == q.id && squared(p.x - q.x) == 0 && squared(p.v - q.v) == 0;
  }));
}

/// Every ID is there once, and the pairs and their energy are those found by trying all. The lists
/// must be fresh.
void expect_sound(Settings const& settings, Outcome const& outcome, int64_t count) {
  EXPECT_EQ(outcome.thermo.atoms, count);
  if (outcome.atoms.empty()) return;
  double const side = settings.box_side();
  int const images = side < 2 * settings.reach() ? 27 : 1;
  int64_t id = 0;
  int64_t twice_the_pairs = 0;
  double energy = 0;
  for (Atom const& a : outcome.atoms) {
    ASSERT_EQ(a.id, ++id);
    for (Atom const& b : outcome.atoms) {
      for (int image = 0; image < images; ++image) {
        double r2 = 0;
        for (int axis = 0, rest = image; axis < 3; ++axis, rest /= 3) {
          double const apart = a.x[axis] - b.x[axis];
          double const nearest = apart - side * (std::round(apart / side) + (rest + 1) % 3 - 1);
          r2 += nearest * nearest;
        }
        if (r2 == 0) continue;
        twice_the_pairs += r2 < settings.reach() * settings.reach();
        if (r2 < settings.cutoff * settings.cutoff) {
          energy += 2 * (std::pow(r2, -6) - std::pow(r2, -3)) / double(count);
        }
      }
    }
  }
  EXPECT_EQ(id, count);
  EXPECT_EQ(2 * outcome.thermo.pairs, twice_the_pairs);
  EXPECT_NEAR(outcome.thermo.pair_energy, energy, 1e-10 * std::abs(energy));
}

Settings small(int cells, int rebuild_every) {
  Settings settings;
  settings.cells = cells;
  settings.rebuild_every = rebuild_every;
  return settings;
}

TEST(Melt, StartsWithTheStandardFigures) {
  Thermo const start = melt({}).thermo();
  EXPECT_EQ(start.atoms, 32'000);
  EXPECT_EQ(start.pairs, 1'248'000);
  EXPECT_NEAR(start.temperature, 1.44, 1e-12);
  EXPECT_NEAR(start.pair_energy, -6.7733681, 5e-8);
  EXPECT_NEAR(start.total_energy, -4.6134356, 5e-8);
  EXPECT_NEAR(start.pressure, -5.0197073, 5e-8);
}

TEST(Melt, KeepsItsEnergyAndMomentum) {
  Settings const settings = small(4, 20);
  Simulation simulation = melt(settings);
  Thermo const start = simulation.thermo();
  Outcome const end = after(60, simulation);
  EXPECT_LT(squared(velocity_of_centre(simulation.process, simulation)), 1e-25);
  EXPECT_NEAR(end.thermo.temperature, 0.74, 0.1);
  // The potential is cut and not shifted, so pairs that cross the cutoff change the energy.
  EXPECT_NEAR(end.thermo.total_energy, start.total_energy, 0.02);
  expect_sound(settings, end, 256);
}

TEST(Melt, HalfListsGiveTheSameRunUpToRounding) {
  // Only the largest box has inner atoms, and the smallest has bricks thinner than the halo.
  for (int const cells : {2, 4, 8}) {
    Settings settings = small(cells, 6);
    Outcome const full = after(12, melt(settings));
    settings.half = true;
    Outcome const half = after(12, melt(settings));
    expect_sound(settings, half, 4L * cells * cells * cells);
    EXPECT_NEAR(half.thermo.pressure, full.thermo.pressure, 1e-10);
    for (std::size_t i = 0; i < full.atoms.size(); ++i) {
      ASSERT_LT(squared(half.atoms[i].v - full.atoms[i].v), 1e-20);
    }
  }
}

TEST(Melt, InnerAtomsHaveNoGhostsAsNeighbours) {
  Simulation md = melt(small(12, 3));
  after(3, md);
  EXPECT_EQ(md.distribution.inner > 0, md.process.ranks.size() > 1);
  auto const counts =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), md.neighbours.counts);
  auto const table = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), md.neighbours.table);
  int highest = 0;
  for (int i = 0; i < md.distribution.inner; ++i) {
    for (int k = 0; k < counts(i); ++k) highest = std::max(highest, table(i, k));
  }
  EXPECT_LT(highest, md.atoms.owned);
}

TEST(Melt, ThatBlowsUpStopsOnAllRanks) {
  Settings settings = small(3, 1);
  settings.temperature = 1e6;
  settings.timestep = 1;
  Simulation simulation = melt(settings);
  EXPECT_THROW(after(20, simulation), BadInput);
}

TEST(Melt, OnOneRankRedistributesWithAtMostOneWait) {
  Simulation simulation = melt(small(6, 4), MPI_COMM_SELF);
  simulation.redistribute();  // so that both sets of arrays have room for the ghosts
  static int waits = 0;
  waits = 0;
  Kokkos::Tools::Experimental::set_begin_fence_callback(
      [](char const* name, std::uint32_t, std::uint64_t*) {
        waits += int(!std::string_view(name).starts_with("Kokkos::Tools"));
      });
  simulation.redistribute();
  Kokkos::Tools::Experimental::set_callbacks({});
  EXPECT_LE(waits, 1);
}

TEST(SameBits, OnTwoRuns) {
  Settings settings = small(6, 4);
  for (bool const half : {false, true}) {
    settings.half = half;
    expect_same_bits(after(12, melt(settings)), after(12, melt(settings)));
  }
}

TEST(SameBits, OnOneRankAndOnAllIfOrderedById) {
  // In the smaller box, bricks are thinner than the halo, and an atom sees several images of
  // another.
  for (auto [cells, atoms] : {std::pair(2, 32), {4, 256}}) {
    Settings settings = small(cells, 6);
    settings.order_by_id = true;
    settings.temperature = 5;
    Outcome const on_all = after(24, melt(settings));
    expect_sound(settings, on_all, atoms);
    if (!on_all.atoms.empty()) expect_same_bits(on_all, after(24, melt(settings, MPI_COMM_SELF)));
  }
}

TEST(NoAtomIsLost, OnTheFacesOfTheBoxAndOfTheBricks) {
  Settings settings = small(4, 1);
  settings.timestep = 0;
  double const side = settings.box_side();
  std::vector<Vec3> positions;
  for (double face : {0.0, -0.0, -1e-300, std::nextafter(side, 0.0), side, -side, side / 2,
                      std::nextafter(side / 2, 0.0)}) {
    // Each atom is on a face, and has a spot of its own there.
    auto const spot = int(positions.size() / 3);
    for (int axis = 0; axis < 3; ++axis) {
      Vec3& x = positions.emplace_back();
      x[axis] = face;
      x[(axis + 1) % 3] = 1.1 + 1.3 * (spot % 4);
      x[(axis + 2) % 3] = spot < 4 ? 1.2 : 2.4;
    }
  }
  positions.push_back({side, side, side});
  positions.push_back({side / 2, side / 2, side / 2});
  for (int steps : {0, 2}) expect_sound(settings, after(steps, placed(settings, positions)), 26);
}

TEST(NoAtomIsLost, WhenADenseClusterBurstsIntoEmptyRanks) {
  Settings settings = small(12, 5);
  settings.density = 0.5;
  settings.timestep = 0.004;
  std::vector<Vec3> positions;
  for (int k = 0; k < 343; ++k) {
    std::div_t const line = std::div(k, 7);
    std::div_t const plane = std::div(line.quot, 7);
    positions.push_back(Vec3{6, 6, 6} +
                        0.9 * Vec3{double(line.rem), double(plane.rem), double(plane.quot)});
  }
  Simulation simulation = placed(settings, positions);
  EXPECT_EQ(simulation.atoms.owned, simulation.process.is_first() ? 343 : 0);
  expect_sound(settings, after(0, simulation), 343);

  // Ranks that were empty now need room for atoms and lists.
  expect_sound(settings, after(100, simulation), 343);
  EXPECT_GT(simulation.atoms.owned, 0);
}

TEST(Droplet, HasIdsWithoutGaps) {
  Settings settings = small(6, 1);
  settings.droplet = 2.1;  // three shells around the middle site
  expect_sound(settings, after(1, melt(settings)), 1 + 12 + 6 + 24);
}

}  // namespace Md

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Kokkos::initialize(argc, argv);
  int const status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
