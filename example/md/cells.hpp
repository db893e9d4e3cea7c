#pragma once

#include <Upsweep_OneToMany.hpp>

#include "atoms.hpp"
#include "domain.hpp"

namespace Md {

using Rows = Upsweep::OneToMany<int, Exec::memory_space>;

/// Cells that cover a rank's brick, and one more layer for its ghosts. They are so wide that an
/// atom's neighbours are all in the 27 around it.
struct Grid {
  Grid(Domain const& domain, Settings const& settings);

  KOKKOS_FUNCTION int size() const { return int(cells[0] * cells[1] * cells[2]); }

  KOKKOS_FUNCTION int index(int const (&along)[3]) const {
    return along[0] + int(cells[0]) * (along[1] + int(cells[1]) * along[2]);
  }

  /// The nearest cell. The outer layer is for ghosts only.
  KOKKOS_FUNCTION int cell_of(Vec3 const& x, bool is_own) const {
    int along[3];
    for (int axis = 0; axis < 3; ++axis) {
      double const unbounded = (x[axis] - origin[axis]) * cells_per_length[axis];
      double const first = is_own;
      auto const last = double(cells[axis] - 1 - is_own);
      // In a run that has blown up, it may be NaN, or too large for an `int`.
      double const above = unbounded > first ? unbounded : first;
      along[axis] = int(above < last ? above : last);
    }
    return index(along);
  }

  int64_t cells[3] = {};
  Vec3 origin = {};
  Vec3 cells_per_length = {};
};

/// Which atoms are in which cell.
class CellList {
 public:
  explicit CellList(Grid const& cells) : grid(cells) {}

  /// Puts the rank's own atoms in the order of their cells, which also keeps neighbours close in
  /// memory. Cell `c` then has those from `owned.offsets()(c)` on.
  void sort_atoms(Process const& process, Atoms& atoms);

  Grid grid;
  Rows owned;

 private:
  Vector<int> keys_;
  Atoms spare_;
};

}  // namespace Md
