// SPDX-License-Identifier: BSD-3-Clause
#include "simulation.hpp"

namespace Md {

/// Accelerates the atoms for the time `kick`, and then moves them for the time `drift`.
static void kick_and_drift(System const& system, Vector<Vec3> const& forces, double kick,
                           double drift) {
  auto const mass = system.mass_of_type;
  auto const atoms = system.atoms;
  Kokkos::parallel_for(
      "integrate", atoms.owned, KOKKOS_LAMBDA(int i) {
        atoms.v(i) = atoms.v(i) + kick / mass(atoms.type(i)) * forces(i);
        if (drift != 0) atoms.x(i) = atoms.x(i) + drift * atoms.v(i);
      });
}

static bool has_finite_positions(Process const& process, Atoms const& atoms) {
  auto const of_atom = KOKKOS_LAMBDA(int64_t i) { return squared(atoms.x(i)); };
  return std::isfinite(Upsweep::reduce(process.ranks, Upsweep::generate(atoms.owned, of_atom)));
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

Simulation::Simulation(Process const& on, Settings const& given, System start)
    : System(std::move(start)), process(on), settings(given), distribution(on, box, given.reach()) {
  neighbours.are_half = settings.half;
  int64_t const given_atoms = process.sum(atoms.owned);
  rebuild();
  finish_forces(0);
  at_start_ = measure(process, *this, neighbours, settings.cutoff, shares_);
  at_start_.atoms = given_atoms;
  if (!std::isfinite(at_start_.total_energy)) {
    throw BadInput("the energy at the start is not finite: two atoms may be in one place");
  }
  timers.are_on = settings.timers;
}

void Simulation::advance() {
  double const dt = settings.timestep;
  timers.time("integration", [&] { kick_and_drift(*this, forces_.on_atoms, dt / 2, dt); });
  if (++step % settings.rebuild_every == 0) {
    rebuild();
    finish_forces(0);
  } else {
    // The inner atoms get their forces while the ghosts travel.
    Upsweep::Pending ghosts;
    timers.time("halo", [&] { ghosts = distribution.update_ghosts(atoms); });
    start_forces(distribution.inner);
    timers.time("halo", [&] { ghosts.wait(); });
    finish_forces(distribution.inner);
  }
  timers.time("integration", [&] { kick_and_drift(*this, forces_.on_atoms, dt / 2, 0); });
}

void Simulation::redistribute() {
  // These phases throw on all ranks or on none, so all can look for the cause.
  auto const collectively = [&](char const* phase, std::function<void()> const& work) {
    try {
      timers.time(phase, work);
    } catch (Upsweep::Error const&) {
      if (has_finite_positions(process, atoms)) throw;
      fail_as_blown_up();
    }
  };
  collectively("rebuild: exchange", [&] { distribution.exchange(atoms); });
  timers.time("rebuild: sort", [&] { distribution.sort(atoms); });
  collectively("rebuild: ghosts", [&] { distribution.select_ghosts(atoms); });
}

void Simulation::rebuild() {
  redistribute();
  timers.time("rebuild: lists", [&] {
    neighbours.find(distribution, atoms, settings.reach());
    if (settings.order_by_id) neighbours.order_by_id(process, atoms);
  });
  forces_.resize(atoms, neighbours);
}

void Simulation::start_forces(int64_t last) {
  timers.time("forces", [&] { forces_.compute(atoms, neighbours, settings.cutoff, 0, last); });
}

void Simulation::finish_forces(int64_t first) {
  timers.time("forces", [&] {
    forces_.compute(atoms, neighbours, settings.cutoff, first, atoms.owned);
    if (neighbours.are_half) forces_.add_reactions(distribution, atoms, neighbours);
  });
}

Thermo Simulation::thermo() {
  Thermo now{};
  timers.time("thermodynamics",
              [&] { now = measure(process, *this, neighbours, settings.cutoff, shares_); });
  // A NaN fails the comparison too.
  double const drift = std::abs(now.total_energy - at_start_.total_energy);
  if (now.atoms == at_start_.atoms && drift <= tolerated_drift(at_start_, now, settings.cutoff)) {
    return now;
  }
  fail_as_blown_up();
}

void Simulation::fail_as_blown_up() const {
  throw BadInput("the run has blown up by step ", step, ": lower --timestep");
}

}  // namespace Md
