// SPDX-License-Identifier: BSD-3-Clause
// LAMMPS writes a data file, and both codes run from it.

#include <gtest/gtest.h>
#include <lammps/library.h>

#include <md/data_file.hpp>
#include <md/simulation.hpp>

#include "scratch_file.hpp"

namespace Md {

void expect_lammps_results(std::string const& region) {
  ScratchFile const file{Process(MPI_COMM_WORLD)};
  char const* arguments[] = {"lammps", "-screen", "none", "-log", "none", "-nocite"};
  std::unique_ptr<void, void (*)(void*)> const lammps(
      lammps_open(int(std::size(arguments)), const_cast<char**>(arguments), MPI_COMM_WORLD,
                  nullptr),
      lammps_close);
  auto const execute = [&](std::string const& lines) {
    lammps_commands_string(lammps.get(), lines.c_str());
  };
  execute("lattice fcc 0.8442\nregion all " + region + R"(
    create_box 2 all
    create_atoms 1 box
    set group all type/fraction 2 0.3 1
    mass 1 1
    mass 2 2.5
    velocity all create 1.44 87287
    pair_style lj/cut 2.5
    pair_coeff * * 1 1
    neighbor 0.3 bin
    neigh_modify delay 0 every 20 check no
    fix move all nve
    run 40
    write_data )" +
          file.path);
  Simulation md(file.process, {}, load_data_file(file.process, file.path, 2.5));
  while (md.step < 100) {
    execute("run 20");
    for (int k = 0; k < 20; ++k) md.advance();
    Thermo const now = md.thermo();
    EXPECT_NEAR(now.temperature, lammps_get_thermo(lammps.get(), "temp"), 1e-9);
    EXPECT_NEAR(now.pair_energy, lammps_get_thermo(lammps.get(), "pe"), 1e-9);
    EXPECT_NEAR(now.total_energy, lammps_get_thermo(lammps.get(), "etotal"), 1e-9);
    EXPECT_NEAR(now.pressure, lammps_get_thermo(lammps.get(), "press"), 1e-9);
  }
}

TEST(BesideLammps, InAnUprightBox) { expect_lammps_results("block -2 3 0 6 1 9"); }

TEST(BesideLammps, InATiltedBox) { expect_lammps_results("prism -2 4 0 6 1 9 2 -1 3"); }

}  // namespace Md
