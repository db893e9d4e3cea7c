#include "simulation.hpp"

#include <algorithm>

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

/// How far the energy of an atom may be from its start in a run that is merely inaccurate.
static double tolerated_drift(Thermo const& start, Thermo const& now, double cutoff) {
  // The total may be near zero, so its parts set the scale. A cold, thin gas has neither, and gets
  // the depth of the potential.
  double const kinetic = start.total_energy - start.pair_energy;
  double const scale = kinetic + std::abs(start.pair_energy) + 1;
  // The potential is not shifted, so each pair that crosses the cutoff changes the energy.
  double const jump = 4 * std::abs(std::pow(cutoff, -12) - std::pow(cutoff, -6));
  return scale + jump * double(std::max(start.pairs, now.pairs)) / double(start.atoms);
}

Simulation::Simulation(Process const& on, Settings const& given, Atoms start)
    : process(on), settings(given), domain(on, given), atoms(std::move(start)) {
  int64_t const given_atoms = count_atoms(process, atoms);
  redistribute();
  find_neighbours();
  compute_forces();
  at_start = measure(process, settings, atoms, neighbours.rows, forces);
  at_start.atoms = given_atoms;
}

void Simulation::advance() {
  double const dt = settings.timestep;
  timers.time("integration", [&] { kick_and_drift(atoms, forces.force, dt / 2, dt); });
  if (++step % settings.rebuild_every == 0) {
    redistribute();
    find_neighbours();
  } else {
    timers.time("ghost update", [&] { distribution.update_ghosts(process, domain, atoms); });
  }
  compute_forces();
  timers.time("integration", [&] { kick_and_drift(atoms, forces.force, dt / 2, 0); });
}

void Simulation::redistribute() {
  // These phases throw on all ranks or on none, so all can look for the cause.
  auto const collectively = [&](char const* name, std::function<void()> const& work) {
    try {
      timers.time(name, work);
    } catch (Upsweep::Error const&) {
      if (std::isfinite(kinetic_energy(process, atoms))) throw;
      fail_as_blown_up();
    }
  };
  collectively("migration", [&] { distribution.migrate(process, domain, atoms); });
  timers.time("spatial sort", [&] { distribution.sort(process, domain, atoms); });
  collectively("ghost selection", [&] { distribution.select_ghosts(process, domain, atoms); });
}

void Simulation::find_neighbours() {
  timers.time("neighbour lists", [&] { neighbours.build(process, domain, settings, atoms); });
  if (settings.order_by_id) {
    timers.time("order by ID", [&] { neighbours.order_by_id(process, domain, atoms); });
  }
}

void Simulation::compute_forces() {
  timers.time("forces", [&] { forces.compute(process, settings, atoms, neighbours.rows); });
  if (settings.half) {
    timers.time("reverse sum", [&] { distribution.return_forces(process, atoms, forces.force); });
  }
}

Thermo Simulation::thermo() {
  Thermo now{};
  timers.time("thermodynamics",
              [&] { now = measure(process, settings, atoms, neighbours.rows, forces); });
  // A NaN fails the comparison too.
  double const drift = std::abs(now.total_energy - at_start.total_energy);
  if (now.atoms == at_start.atoms && drift <= tolerated_drift(at_start, now, settings.cutoff)) {
    return now;
  }
  fail_as_blown_up();
}

void Simulation::fail_as_blown_up() const {
  throw BadSettings("the run has blown up by step " + std::to_string(step) + ": lower --timestep");
}

}  // namespace Md
