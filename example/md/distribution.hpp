// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "atoms.hpp"
#include "process.hpp"

namespace Md {

/// Keeps each atom on the rank of its brick, and a ghost of it on each rank whose halo it is in.
/// The calls that make a plan throw on all ranks if a position is NaN.
struct Distribution {
  Distribution(Process const& on, Upsweep::Box<3> const& box, double reach)
      : process(on), parts(on.ranks, box), width(reach * (1 + 1e-9)) {}

  /// Wraps the atoms around the box, and hands those that have left to their new owners.
  void exchange(Atoms& atoms);

  /// Puts the rank's atoms in spatial order, which keeps neighbours close in memory.
  void sort(Atoms& atoms);

  /// Decides which atoms are ghosts where, and sends their positions and IDs.
  void select_ghosts(Atoms& atoms);

  /// Starts to send the new positions of the same atoms.
  Upsweep::Pending update_ghosts(Atoms const& atoms) const;

  /// Adds the force on each ghost to that on its atom, which may be on another rank.
  void return_from_ghosts(Atoms const& atoms, Vector<Vec3> const& forces) const;

  Process process;
  Upsweep::Subdomains<3> parts;
  /// Of the halo: a little more than the reach, so that rounding at a face hides no neighbour.
  double width;
  /// So many atoms come first, and have no ghost among their neighbours.
  int64_t inner = 0;

 private:
  Upsweep::ExchangePlan<> leavers_;
  Upsweep::MigrationPlan<> halo_;
  Vector<int> order_;
  Atoms spare_;
};

}  // namespace Md
