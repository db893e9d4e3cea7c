// SPDX-License-Identifier: BSD-3-Clause
// Runs LAMMPS's standard melt twice, side by side: with LAMMPS's own lj/cut, and with neighbour
// lists and forces from Upsweep. The two runs must agree.

#include <cmath>
#include <cstdio>
#include <vector>

#include "external.hpp"

namespace Melt {

// The runs add in different orders, and the dynamics amplify that rounding.
constexpr double tolerance = 1e-9;

/// The thermodynamic state, and then every atom's force, in the order of the IDs.
std::vector<double> state_of(Simulation const& simulation) {
  std::vector<double> state;
  for (char const* keyword : {"temp", "pe", "etotal", "press", "pxy", "pxz", "pyz"}) {
    state.push_back(simulation.thermo(keyword));
  }
  std::size_t const first = state.size();
  state.resize(first + 3 * std::size_t(lammps_get_natoms(simulation.handle())));
  char property[] = "f";
  lammps_gather_atoms(simulation.handle(), property, /*doubles*/ 1, 3, &state[first]);
  return state;
}

double largest_difference(std::vector<double> const& a, std::vector<double> const& b) {
  double largest = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    double const difference = std::abs(a[k] - b[k]);
    if (difference > largest || std::isnan(difference)) largest = difference;
  }
  return largest;
}

bool compare() {
  Simulation const reference("log.lj_cut");
  reference.execute("pair_style lj/cut " + std::to_string(cutoff) + "\npair_coeff 1 1 1 1");
  Simulation const ours("log.upsweep");
  ExternalForces forces(ours);

  bool const prints = lammps_extract_setting(ours.handle(), "world_rank") == 0;
  if (prints) {
    std::printf("LAMMPS %d, %.0f atoms, ranks: %d (%s)\n", lammps_version(ours.handle()),
                lammps_get_natoms(ours.handle()),
                lammps_extract_setting(ours.handle(), "world_size"), Exec::name());
    std::puts("Step  Forces        Temp      PotEng      TotEng       Press");
  }
  bool agree = true;
  for (int step = 0; step <= 100; step += rebuild_every) {
    auto const advance = [&](Simulation const& simulation, char const* name) {
      simulation.execute("run " + std::to_string(step) + " upto pre no post no");
      auto state = state_of(simulation);
      if (prints) {
        std::printf("%4d  %-7s %10.7f %11.7f %11.7f %11.7f\n", step, name, state[0], state[1],
                    state[2], state[3]);
      }
      return state;
    };
    auto const expected = advance(reference, "lj/cut");
    double const difference = largest_difference(advance(ours, "Upsweep"), expected);
    if (prints) std::printf("      these and all forces differ by at most %.1e\n", difference);
    agree = agree && difference <= tolerance;
  }
  if (prints) std::puts(agree ? "The runs agree." : "The runs DIFFER.");
  return agree;
}

}  // namespace Melt

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  int status = 0;
  {
    Kokkos::ScopeGuard const kokkos(argc, argv);
    status = Melt::compare() ? 0 : 1;
  }
  MPI_Finalize();
  return status;
}
