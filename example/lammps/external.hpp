// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Upsweep_MPI.hpp>

#include "lennard_jones.hpp"
#include "simulation.hpp"

namespace Melt {

/// Supplies a simulation's forces through `fix external`. LAMMPS still integrates, migrates atoms
/// and updates ghosts, but has no pair style and builds no neighbour list.
class ExternalForces {
 public:
  explicit ExternalForces(Simulation const& simulation) : lammps_(simulation.handle()) {
    simulation.execute("comm_modify cutoff " + std::to_string(cutoff + skin));
    simulation.execute("fix upsweep all external pf/callback 1 1");
    auto const callback = [](void* self, auto step, int owned, auto* /*ids*/, double** x,
                             double** forces) {
      static_cast<ExternalForces*>(self)->supply(step, owned, x[0], forces[0]);
    };
    lammps_set_fix_external_callback(lammps_, "upsweep", callback, this);
  }
  ExternalForces(ExternalForces const&) = delete;
  ExternalForces& operator=(ExternalForces const&) = delete;

 private:
  using HostVectors = Kokkos::View<double* [3], Kokkos::LayoutRight, Kokkos::HostSpace>;

  void supply(int64_t step, int owned, double* host_x, double* host_forces) {
    // LAMMPS renumbers atoms and ghosts on these steps only.
    bool const rebuilds = step % rebuild_every == 0;
    if (rebuilds) {
      Kokkos::realloc(x_, owned + lammps_extract_setting(lammps_, "nghost"));
      Kokkos::realloc(forces_, owned);
      Kokkos::realloc(shares_, owned);
    }
    Kokkos::deep_copy(x_, HostVectors(host_x, x_.extent(0)));
    if (rebuilds) {
      Upsweep::find_pairs(workspace_, x_, subdomain(), cutoff + skin, neighbours_,
                          Upsweep::owned(owned));
    }
    lennard_jones(x_, neighbours_, forces_, shares_);
    Kokkos::deep_copy(HostVectors(host_forces, owned), forces_);
    // The example reads the thermodynamic state on the same steps.
    if (rebuilds) report_sums();
  }

  /// It is open, since LAMMPS's ghosts stand for the periodic images.
  Upsweep::Box<3> subdomain() const {
    auto const* const low = static_cast<double const*>(lammps_extract_global(lammps_, "sublo"));
    auto const* const high = static_cast<double const*>(lammps_extract_global(lammps_, "subhi"));
    return {.low = {low[0], low[1], low[2]}, .high = {high[0], high[1], high[2]}};
  }

  void report_sums() const {
    double sums[7];
    for (int k = 0; k < 7; ++k) {
      sums[k] =
          Upsweep::reduce(ranks_, Kokkos::subview(shares_, Kokkos::ALL, k), Upsweep::reproducible);
    }
    lammps_fix_external_set_energy_global(lammps_, "upsweep", sums[0]);
    lammps_fix_external_set_virial_global(lammps_, "upsweep", sums + 1);
  }

  void* lammps_;
  Upsweep::Workspace<> workspace_{Exec()};
  Upsweep::Ranks<> ranks_{Exec(), MPI_COMM_WORLD};
  Vectors x_{"positions", 0};
  Vectors forces_{"forces", 0};
  Shares shares_{"shares", 0};
  Rows neighbours_;
};

}  // namespace Melt
