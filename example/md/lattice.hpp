#pragma once

#include "atoms.hpp"
#include "process.hpp"
#include "settings.hpp"

namespace Md {

/// This rank's share of a warm fcc crystal, wherever in the box that lies. IDs, positions and
/// velocities do not depend on the number of ranks.
Atoms make_crystal(Process const& process, Settings const& settings);

}  // namespace Md
