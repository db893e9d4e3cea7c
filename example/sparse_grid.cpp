// SPDX-License-Identifier: BSD-3-Clause
// Deposits the mass of particles on a ring onto a grid of 2^40 cells, of which only the blocks that
// get some are stored.

#include <Upsweep_Scan.hpp>
#include <Upsweep_SparseMap.hpp>
#include <cstdio>

using Exec = Kokkos::DefaultExecutionSpace;
using Teams = Kokkos::TeamPolicy<Exec>;

constexpr int teams = 100;
constexpr int particles_per_team = 500;
constexpr int edge = 4;  // of a block, in cells

struct Block {
  double mass[edge][edge];
  int deposits;  // in the last flush
};

using Buffer = Upsweep::InsertBuffer<std::int64_t, Block>;

/// Each particle shares a mass of 1 among the four nearest cells.
void deposit(Buffer const& buffer) {
  Kokkos::parallel_for(
      Teams(teams, Kokkos::AUTO), KOKKOS_LAMBDA(Teams::member_type const& team) {
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, particles_per_team), [&](int k) {
          int const particle = team.league_rank() * particles_per_team + k;
          double const x = (1 << 19) + 900 * Kokkos::cos(double(particle));
          double const y = (1 << 19) + 900 * Kokkos::sin(double(particle));
          for (int corner = 0; corner < 4; ++corner) {
            int const i = int(x) + corner % 2;
            int const j = int(y) + corner / 2;
            Block block{};
            block.mass[j % edge][i % edge] = (1 - Kokkos::abs(x - i)) * (1 - Kokkos::abs(y - j));
            // The last argument fixes the order of the sums, whichever thread comes first.
            buffer.append(team, std::int64_t(j / edge) << 32 | i / edge, block,
                          4 * particle + corner);
          }
        });
      });
}

bool run() {
  Upsweep::Workspace const ws{Exec()};
  Upsweep::SparseMap<std::int64_t, Block> grid;
  auto const rules = Upsweep::per_field(Upsweep::field<&Block::mass>(Upsweep::Sum{}),
                                        Upsweep::field<&Block::deposits>(Upsweep::Count{}));
  Buffer buffer(ws, teams, particles_per_team);  // a guess, which is too small
  for (;;) {
    deposit(buffer);
    Upsweep::Needed const needed = grid.flush(ws, buffer, rules, Upsweep::what_fits);
    if (needed.fits) break;
    buffer.reset(ws, needed.rows, needed.items);
  }

  auto const blocks = grid.values();
  auto const cell_mass = KOKKOS_LAMBDA(std::int64_t c) {
    return blocks(c / (edge * edge)).mass[c / edge % edge][c % edge];
  };
  double const mass = Upsweep::reduce(ws, Upsweep::generate(grid.size() * edge * edge, cell_mass));
  std::printf("%d blocks hold a mass of %.6f\n", int(grid.size()), mass);
  return std::abs(mass - teams * particles_per_team) < 1e-6;
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return run() ? 0 : 1;
}
