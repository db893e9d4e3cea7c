#include "simulation.hpp"

namespace Md {

/// Accelerates the atoms for the time `kick`, and then moves them for the time `drift`.
static void kick_and_drift(Atoms const& atoms, Vector<Vec3> const& force, double kick,
                           double drift) {
  Kokkos::parallel_for(
      "integrate", atoms.owned, KOKKOS_LAMBDA(int i) {
        atoms.v(i) = atoms.v(i) + kick * force(i);
        if (drift != 0) atoms.x(i) = atoms.x(i) + drift * atoms.v(i);
      });
}

Simulation::Simulation(Process const& on, Settings const& given, Atoms start)
    : process(on),
      settings(given),
      domain(on, given),
      atoms(std::move(start)),
      atoms_at_start(count_atoms(on, atoms)),
      cells(Grid(domain, given)),
      ghosts(domain, cells.grid) {
  redistribute();
  find_neighbours();
  timers.time("forces", [&] { forces.compute(atoms, neighbours.rows, settings.cutoff); });
}

void Simulation::advance() {
  double const dt = settings.timestep;
  timers.time("integration", [&] { kick_and_drift(atoms, forces.force, dt / 2, dt); });
  if (++step % settings.rebuild_every == 0) {
    redistribute();
    find_neighbours();
  } else {
    timers.time("ghost update", [&] { ghosts.update(process, atoms); });
  }
  timers.time("forces", [&] { forces.compute(atoms, neighbours.rows, settings.cutoff); });
  timers.time("integration", [&] { kick_and_drift(atoms, forces.force, dt / 2, 0); });
}

void Simulation::redistribute() {
  timers.time("migration", [&] { migration.run(process, domain, atoms); });
  timers.time("binning and sort", [&] { cells.sort_atoms(process, atoms); });
  timers.time("ghost selection", [&] { ghosts.select(process, cells, atoms); });
  timers.time("ghost binning", [&] { cells.bin_ghosts(process, atoms); });
}

void Simulation::find_neighbours() {
  timers.time("neighbour lists", [&] { neighbours.build(process, settings, cells, atoms); });
  if (settings.order_by_id) {
    timers.time("order by ID", [&] { neighbours.order_by_id(process, domain, atoms); });
  }
}

Thermo Simulation::thermo() {
  Thermo now{};
  timers.time("thermodynamics",
              [&] { now = measure(process, domain, atoms, neighbours.rows, forces); });
  if (now.atoms == atoms_at_start && std::isfinite(now.total_energy)) return now;
  throw BadSettings("the run has blown up by step " + std::to_string(step) + ": lower --timestep");
}

}  // namespace Md
