// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <lammps/library.h>

#include <iterator>
#include <string>

namespace Melt {

inline constexpr double skin = 0.3;
inline constexpr int rebuild_every = 20;

/// One instance of LAMMPS on all ranks, with its standard melt of 32,000 atoms but no forces yet.
class Simulation {
 public:
  /// LAMMPS writes all its output, errors included, to the file `log`.
  explicit Simulation(char const* log) {
    char const* arguments[] = {"lammps", "-screen", "none", "-log", log, "-nocite"};
    handle_ = lammps_open(int(std::size(arguments)), const_cast<char**>(arguments), MPI_COMM_WORLD,
                          nullptr);
    execute(R"(
      units lj
      atom_modify map array sort 1000 1.4
      lattice fcc 0.8442
      region cube block 0 20 0 20 0 20
      create_box 1 cube
      create_atoms 1 box
      mass 1 1
      velocity all create 1.44 87287 loop geom
      thermo_style custom step temp pe etotal press pxy pxz pyz
      fix integrate all nve)");
    execute("neighbor " + std::to_string(skin) + " bin");
    execute("neigh_modify delay 0 check no every " + std::to_string(rebuild_every));
  }
  Simulation(Simulation const&) = delete;
  Simulation& operator=(Simulation const&) = delete;
  ~Simulation() { lammps_close(handle_); }

  void* handle() const { return handle_; }
  void execute(std::string const& lines) const { lammps_commands_string(handle_, lines.c_str()); }
  double thermo(char const* keyword) const { return lammps_get_thermo(handle_, keyword); }

 private:
  void* handle_;
};

}  // namespace Melt
