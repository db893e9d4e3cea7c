// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <iosfwd>
#include <vector>

#include "atoms.hpp"
#include "process.hpp"

namespace Md {

/// On rank 0, the atoms of all ranks in the order of their IDs. The others get none.
std::vector<Atom> collect(Process const& process, Atoms const& atoms);

/// Appends a frame in LAMMPS's text format, with enough digits to restore every bit.
void write_frame(std::ostream& out, int step, Upsweep::Box<3> const& box,
                 std::vector<Atom> const& atoms);

}  // namespace Md
