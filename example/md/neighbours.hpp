#pragma once

#include "cells.hpp"

namespace Md {

/// Calls `add(j, true)` for each atom or ghost `j` within reach of the rank's own atom `i`, and
/// `add(j, false)` for others nearby.
class NeighbourSearch {
 public:
  NeighbourSearch(CellList const& cells, Atoms const& atoms, double reach)
      : grid_(cells.grid),
        x_(atoms.x),
        owned_start_(cells.owned.offsets()),
        ghost_start_(cells.ghosts.offsets()),
        ghosts_(cells.ghosts.content()),
        first_ghost_(int(atoms.owned)),
        reach_squared_(reach * reach) {}

  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, Add& add) const {
    Vec3 const here = x_(i);
    int const home = grid_.cell_of(here, true);
    auto const consider = [&](int j) {
      bool const is_other = j != int(i);
      bool const is_near = squared(x_(j) - here) < reach_squared_;
      add(j, is_other & is_near);
    };
    for (int dz = -1; dz <= 1; ++dz) {
      for (int dy = -1; dy <= 1; ++dy) {
        // Three cells in a line along x have their atoms in one stretch.
        int const cell = home + grid_.index({0, dy, dz});
        int const owned_end = int(owned_start_(cell + 2));
        int const ghost_end = int(ghost_start_(cell + 2));
        for (int j = int(owned_start_(cell - 1)); j < owned_end; ++j) consider(j);
        for (int k = int(ghost_start_(cell - 1)); k < ghost_end; ++k) {
          consider(first_ghost_ + ghosts_(k));
        }
      }
    }
  }

 private:
  Grid grid_;
  Vector<Vec3> x_;
  Vector<int64_t> owned_start_, ghost_start_;
  Vector<int> ghosts_;
  int first_ghost_;
  double reach_squared_;
};

/// A row for each of the rank's own atoms. A pair is in the rows of both, so forces need no
/// atomics.
class NeighbourLists {
 public:
  void build(Process const& process, Settings const& settings, CellList const& cells,
             Atoms const& atoms);

  /// Gives each row an order that does not depend on how the box is divided.
  void order_by_id(Process const& process, Domain const& domain, Atoms const& atoms);

  Rows rows;

 private:
  Vector<int64_t> keys_;
};

}  // namespace Md
