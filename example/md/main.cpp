// SPDX-License-Identifier: BSD-3-Clause
// A Lennard-Jones melt, on CPUs or GPUs and at any number of ranks. docs/md.md is its guide, and
// simulation.cpp the place to start reading.

#include <cinttypes>
#include <cstdio>
#include <fstream>

#include "data_file.hpp"
#include "dump.hpp"
#include "lattice.hpp"
#include "simulation.hpp"

namespace Md {
namespace {

/// However rare the reports are, a run that has blown up stops within so many steps.
constexpr int check_every = 100;

System starting_state(Process const& process, Settings const& settings) {
  if (settings.data.empty()) return make_crystal(process, settings);
  System system = load_data_file(process, settings.data, settings.cutoff);
  if (settings.temperature) draw_velocities(process, system, *settings.temperature, settings.seed);
  return system;
}

void report(Simulation& simulation) {
  Thermo const now = simulation.thermo();
  if (!simulation.process.is_first()) return;
  if (simulation.step == 0) {
    Vec3 const sides = simulation.box.high - simulation.box.low;
    std::printf("%" PRId64 " atoms in a box of %g x %g x %g; ranks: %d; backend: %s\n\n", now.atoms,
                sides[0], sides[1], sides[2], simulation.process.ranks.size(), Exec::name());
    std::printf("%8s %16s %16s %16s %16s %12s\n", "Step", "Temp", "E_pair", "TotEng", "Press",
                "Pairs");
  }
  std::printf("%8d %16.11f %16.11f %16.11f %16.11f %12" PRId64 "\n", simulation.step,
              now.temperature, now.pair_energy, now.total_energy, now.pressure, now.pairs);
  std::fflush(stdout);
}

/// Prints the slowest rank's time for each step.
void print_time(Simulation const& simulation, std::string const& what, double seconds) {
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, simulation.process.ranks.comm());
  if (!simulation.process.is_first() || simulation.step == 0) return;
  std::printf("%-18s %12.1f us a step\n", what.c_str(), 1e6 * seconds / simulation.step);
}

void run(Process const& process, Settings const& settings) {
  Simulation simulation(process, settings, starting_state(process, settings));
  std::ofstream dump;
  Kokkos::Timer timer;
  for (;; simulation.advance()) {
    bool const is_last = simulation.step == settings.steps;
    if (!is_last && simulation.step % settings.report_every != 0) {
      if (simulation.step % check_every == 0) simulation.thermo();
      continue;
    }
    report(simulation);
    if (!settings.dump.empty()) {
      auto const atoms = collect(process, simulation.atoms);
      process.on_first_rank([&] {
        if (simulation.step == 0) dump.open(settings.dump);
        write_frame(dump, simulation.step, simulation.box, atoms);
        if (!dump.flush()) throw BadInput("cannot write to '", settings.dump, "'");
      });
    }
    if (is_last) break;
    if (simulation.step > 0) continue;
    simulation.timers.seconds.clear();
    timer.reset();
  }
  double const in_all = timer.seconds();
  if (process.is_first()) std::puts("");
  for (auto const& [phase, time] : simulation.timers.seconds) print_time(simulation, phase, time);
  print_time(simulation, "in all", in_all);
}

/// Returns the exit status.
int run_command(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos;
  Process const process(MPI_COMM_WORLD);
  try {
    Settings const settings = parse_settings(argc, argv);
    if (!settings.help) run(process, settings);
    if (settings.help && process.is_first()) std::fputs(usage, stdout);
    return 0;
  } catch (BadInput const& error) {
    if (process.is_first()) std::fprintf(stderr, "md: %s\n", error.what());
    return 2;
  } catch (std::exception const& error) {
    // This rank alone may be out of memory, while the others wait for it.
    std::fprintf(stderr, "md: %s\n", error.what());
    return MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

}  // namespace
}  // namespace Md

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int const status = Md::run_command(argc, argv);
  MPI_Finalize();
  return status;
}
