// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The simulated machine.

#include <simgrid/s4u.hpp>
#include <vector>

namespace Simulated {

inline constexpr int nodes_per_leaf = 32;
inline constexpr int leaves = 32;

/// Sets the model of the network, and returns the nodes in order.
std::vector<simgrid::s4u::Host*> build_fat_tree();

}  // namespace Simulated
