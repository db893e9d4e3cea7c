// SPDX-License-Identifier: BSD-3-Clause
#include <gtest/gtest.h>

#include <fstream>
#include <md/data_file.hpp>
#include <md/dump.hpp>
#include <md/simulation.hpp>

#include "scratch_file.hpp"

namespace Md {

// Line 1 is the title, and the atoms start on line 17.
constexpr char const* three_atoms = R"(any title, even 7 atoms

3 atoms
2 atom types
-1 9 xlo xhi
0 8 ylo yhi
0 7.5 zlo zhi
2 -1 0.5 xy xz yz

Masses

1 1
2 4

Atoms # atomic

30 2 1 1 1
10 1 2.25 1 1
20 1 -29 4 5

Velocities

20 0 0 -1
30 0.5 0 0
10 0 2 0
)";

/// Replaces each `from` in that file by `to`.
System load_with(std::string const& from, std::string const& to) {
  std::string text = three_atoms;
  EXPECT_NE(text.find(from), text.npos) << from;
  for (std::size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  ScratchFile const file{Process(MPI_COMM_WORLD)};
  if (file.process.is_first()) std::ofstream(file.path) << text;
  return load_data_file(file.process, file.path, 2.5);
}

TEST(DataFile, GivesOneStateHoweverItIsWritten) {
  std::pair<char const*, char const*> const changes[] = {
      {"\n", "\r\n"},
      {" ", " \t "},
      {"any title", "\xEF\xBB\xBF# a title"},
      {"any title, even 7 atoms", ""},
      {"\n\n", "\n\n# a comment\n \n"},
      {" 1\n", " 1 # a comment\n"},
      {"10 0 2 0\n", "10 0 +2.0E+00 -0"},
      {" # atomic", ""},
      {"1 1 1\n10 1 2.25 1 1\n20 1 -29 4 5",
       "1 1 1 0 0 0\n10 1 2.25 1 1 -1 3 0\n20 1 1 4 5 -3 0 0"},
      {"-1 9 xlo xhi\n0 8 ylo yhi\n0 7.5 zlo zhi\n2 -1 0.5 xy xz yz",
       "10 0 0 avec\n2 8 0 bvec\n-1 0.5 7.5 cvec\n-1 0 0 abc origin"},
      {"3 atoms", "3 atoms\n0 bonds\n0 bond types\n0 extra bond per atom"},
      {"Masses\n\n1 1\n2 4", "Atom Type Labels\n\n1 Ar\n2 Kr\n\nMasses\n\nKr 4\nAr 1"},
      {"Atoms #", "Pair Coeffs # lj/cut/kk\n\n1 1 1\n2 1 1\n\nAtoms #"},
      {"Atoms #", "PairIJ Coeffs # lj/cut\n\n1 1 1 1 2.5\n1 2 1 1 2.5\n2 2 1 1 2.5\n\nAtoms #"}};
  Process const process(MPI_COMM_WORLD);
  for (auto const& [from, to] : changes) {
    SCOPED_TRACE(to);
    Simulation md(process, {}, load_with(from, to));
    Thermo const start = md.thermo();
    double const pair = 4 * (std::pow(1.25, -12) - std::pow(1.25, -6));
    EXPECT_EQ(start.pairs, 1);
    EXPECT_NEAR(start.pair_energy, pair / 3, 1e-14);
    EXPECT_NEAR(start.total_energy, (pair + 3) / 3, 1e-14);
    EXPECT_EQ(squared(md.box.tilt - Vec3{2, -1, 0.5}), 0);
    auto const atoms = collect(process, md.atoms);
    if (!process.is_first()) continue;
    ASSERT_EQ(atoms.size(), 3U);
    EXPECT_LT(squared(atoms[1].x - Vec3{1, 4, 5}), 1e-24);
    EXPECT_EQ(squared(atoms[1].v - Vec3{0, 0, -1}), 0);
    EXPECT_EQ(atoms[2].id, 30);
    EXPECT_EQ(atoms[2].type, 1);
  }
}

TEST(DataFile, WithATurnedBoxIsTurnedBack) {
  System const system = load_with("-1 9 xlo xhi\n0 8 ylo yhi\n0 7.5 zlo zhi\n2 -1 0.5 xy xz yz",
                                  "0 10 0 avec\n0 2 8 bvec\n7.5 -1 0.5 cvec\n-1 0 0 abc origin");
  EXPECT_EQ(squared(system.box.high - Vec3{9, 8, 7.5}), 0);
  EXPECT_EQ(squared(system.box.tilt - Vec3{2, -1, 0.5}), 0);
  auto const atoms = collect(Process(MPI_COMM_WORLD), system.atoms);
  if (atoms.empty()) return;
  EXPECT_EQ(squared(atoms[1].x - Vec3{3, 5, -28}), 0);
  EXPECT_EQ(squared(atoms[1].v - Vec3{0, -1, 0}), 0);
}

TEST(DataFile, ThatIsBadIsRefusedOnAllRanksWithItsLine) {
  char const* const faults[][3] = {
      {"3 atoms", "4 atoms", "line 21: line 4 of the 4 in 'Atoms' needs 5 values"},
      {"3 atoms", "2 atoms", "line 19: '20 1 -29 4 5' is no section"},
      {"3 atoms", "3 atoms\n2 bonds", "line 4: '2 bonds' is no header line"},
      {"-1 9 xlo xhi\n0 8 ylo yhi\n0 7.5 zlo zhi\n2 -1 0.5 xy xz yz",
       "1 0 0 avec\n0 0 1 bvec\n0 1 0 cvec", "line 9: the box has no length"},
      {"2 -1 0.5 xy xz yz", "0 9 0 bvec", "line 10: the header gives the box by its bounds and by"},
      {"-1 9 xlo", "0 xlo", "line 5: '0 xlo xhi' is no header line"},
      {"-29", "1e12", "line 19: this atom is over a million boxes away"},
      {"Masses", "Atom Type Labels\n\n1 A\n2 A\n\nMasses",
       "line 13: a second type has the label A"},
      {"Atoms #", "Pair Coeffs\n\n1 1 1\n7 1 1\n\nAtoms #", "line 18: 7 is not from 1 to 2"},
      {"3 atoms", "", "line 10: the header must give at least 2 atoms"},
      {"2 atom types", "", "line 10: the header lacks the number of atom types"},
      {"0 8 ylo", "8 8 ylo", "line 10: the box has no length along y"},
      {"2 4", "2 0", "line 13: 0 is not from"},
      {"2 4", "1 4", "line 13: a second mass"},
      {"# atomic", "# charge", "line 15: the style is charge"},
      {"30 2 1", "30 2 0.5 1", "line 17: line 1 of the 3 in 'Atoms' needs 5 values"},
      {"30 2 1 1 1", "30 2 1 1 1 0.5 0 0", "line 17: '0.5' is no whole number"},
      {"30 2 1", "30 3 1", "line 17: 3 is not from 1 to 2"},
      {"2.25", "2,25", "line 18: '2,25' is no finite number"},
      {"2.25", "nan", "line 18: 'nan' is no finite number"},
      {"20 1 -29", "10 1 -29", "line 19: a second atom has the ID 10"},
      {"20 0 0", "21 0 0", "line 23: no atom has the ID 21"},
      {"10 0 2 0\n", "", "line 24: the file ends after 2 of the 3 lines of 'Velocities'"},
      {"Velocities", "Masses", "line 21: a second section 'Masses'"},
      {"Atoms #", "Pair Coeffs\n\n1 1 1\n2 1 3.4\n\nAtoms #",
       "line 18: only an epsilon and a sigma"},
      {"Atoms #", "Pair Coeffs\n\n1 1 1 3\n2 1 1\n\nAtoms #", "line 17: this cutoff is not"}};
  bool const is_first = Process(MPI_COMM_WORLD).is_first();
  for (auto const& [from, to, message] : faults) {
    try {
      load_with(from, to);
      ADD_FAILURE() << "no error for " << to;
    } catch (BadInput const& error) {
      EXPECT_TRUE(!is_first || std::strstr(error.what(), message) != nullptr) << error.what();
    }
  }
}

TEST(DataFile, WithTwoAtomsInOnePlaceIsRefused) {
  EXPECT_THROW(Simulation(Process(MPI_COMM_WORLD), {}, load_with("2.25", "1")), BadInput);
}

}  // namespace Md
