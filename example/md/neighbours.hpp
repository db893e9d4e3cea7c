// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "distribution.hpp"

namespace Md {

/// Own atom `i` has the neighbours `table(i, k)`, for each `k` below `counts(i)`. A pair is in the
/// rows of both its atoms, or with half lists in one row on one rank.
struct Neighbours {
  void find(Distribution const& distribution, Atoms const& atoms, double reach);

  /// Gives each row an order that does not depend on how the box is divided.
  void order_by_id(Process const& process, Atoms const& atoms) const;

  KOKKOS_FUNCTION int rows_per_pair() const { return are_half ? 1 : 2; }

  bool are_half = false;
  Vector<int> counts;
  Kokkos::View<int**> table{"neighbours", 0, 0};
};

}  // namespace Md
