// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "atoms.hpp"
#include "process.hpp"

namespace Md {

/// Reads a LAMMPS data file of atom style `atomic`. The first rank gets all atoms. Coefficients in
/// the file must be those of this program's potential, with this cutoff.
System load_data_file(Process const& process, std::string const& path, double cutoff);

}  // namespace Md
