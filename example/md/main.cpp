// A Lennard-Jones melt, on CPUs or GPUs and at any number of ranks. docs/md.md is its guide, and
// simulation.cpp the place to start reading.

#include <cinttypes>
#include <cstdio>
#include <fstream>

#include "dump.hpp"
#include "lattice.hpp"
#include "simulation.hpp"

namespace Md {
namespace {

/// However rare the reports are, a run that has blown up stops within so many steps.
constexpr int check_every = 20;

/// Only rank 0 writes, so it tells the others.
void require_written(Process const& process, std::ofstream& dump, std::string const& path) {
  int good = process.rank != 0 || dump.flush() ? 1 : 0;
  MPI_Bcast(&good, 1, MPI_INT, 0, process.comm);
  if (good == 0) throw BadSettings("cannot write to '" + path + "'");
}

void report(Simulation& simulation) {
  Thermo const now = simulation.thermo();
  if (simulation.process.rank != 0) return;
  if (simulation.step == 0) {
    std::printf("%" PRId64 " atoms in a box of side %g; ranks: %d; backend: %s\n\n", now.atoms,
                simulation.domain.side, simulation.process.size, Exec::name());
    std::printf("%8s %12s %12s %12s %12s %12s\n", "Step", "Temp", "E_pair", "TotEng", "Press",
                "Pairs");
  }
  std::printf("%8d %12.7f %12.7f %12.7f %12.7f %12" PRId64 "\n", simulation.step, now.temperature,
              now.pair_energy, now.total_energy, now.pressure, now.pairs);
  std::fflush(stdout);
}

void run(Process const& process, Settings const& settings) {
  std::ofstream dump;
  if (!settings.dump.empty()) {
    if (process.rank == 0) dump.open(settings.dump);
    require_written(process, dump, settings.dump);
  }

  Simulation simulation(process, settings, make_crystal(process, settings));
  for (;; simulation.advance()) {
    bool const is_last = simulation.step == settings.steps;
    if (!is_last && simulation.step % settings.report_every != 0) {
      if (simulation.step % check_every == 0) simulation.thermo();
      continue;
    }
    report(simulation);
    if (!settings.dump.empty()) {
      simulation.timers.time("dump", [&] {
        auto const atoms = collect(process, simulation.atoms);
        if (process.rank == 0) write_frame(dump, simulation.step, simulation.domain.side, atoms);
        require_written(process, dump, settings.dump);
      });
    }
    if (is_last) break;
  }
  simulation.timers.print(process);
}

/// Returns the exit status.
int run_command(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos;
  Process const process(MPI_COMM_WORLD);
  try {
    Settings const settings = parse_settings(argc, argv);
    if (!settings.help) run(process, settings);
    if (settings.help && process.rank == 0) std::fputs(usage, stdout);
    return 0;
  } catch (BadSettings const& error) {
    if (process.rank == 0) std::fprintf(stderr, "md: %s\n", error.what());
    return 2;
  } catch (std::exception const& error) {
    // This rank alone may be out of memory, while the others wait for it.
    std::fprintf(stderr, "md: %s\n", error.what());
    return MPI_Abort(process.comm, 1);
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
