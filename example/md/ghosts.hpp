#pragma once

#include "cells.hpp"

namespace Md {

/// Gives each rank a copy of every atom, and of every periodic image, within its halo. It sends
/// whole cells, so it never has to look at a position.
class Ghosts {
 public:
  Ghosts(Domain const& domain, Grid const& grid);

  /// Decides which of this rank's sorted atoms go where, and sends their IDs and positions.
  void select(Process const& process, CellList const& cells, Atoms& atoms);

  /// Sends the new positions of the same atoms.
  void update(Process const& process, Atoms const& atoms) const;

  /// `rank` sees the atoms of `cell`, moved by `shift`.
  struct Route {
    int cell;
    int rank;
    Vec3 shift;
  };

  /// One ghost, as its sender knows it.
  struct Copy {
    int atom;
    int route;
  };

 private:
  Vector<Route> routes_;
  Vector<Copy> copies_;
  Vector<int> destinations_;
  Kokkos::View<int64_t, Kokkos::SharedHostPinnedSpace> count_{"number of ghosts to send"};
  int64_t sent_ = 0;
  Upsweep::MigrationPlan<Exec::memory_space> plan_;
};

}  // namespace Md
