// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "atoms.hpp"
#include "process.hpp"

namespace Md {

/// A warm fcc crystal. IDs, positions and velocities do not depend on the number of ranks.
System make_crystal(Process const& process, Settings const& settings);

/// Gives the atoms random velocities of this temperature, with the centre of mass at rest.
void draw_velocities(Process const& process, System const& system, double wanted, int seed);

}  // namespace Md
