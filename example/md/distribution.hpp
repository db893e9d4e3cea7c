#pragma once

#include "atoms.hpp"
#include "domain.hpp"

namespace Md {

/// Keeps each atom on the rank of its brick, and a ghost of it on each rank whose halo it is in.
/// The calls that make a plan throw on all ranks if a position is NaN.
class Distribution {
 public:
  /// Wraps the atoms around the box, and hands those that have left this rank's brick to their new
  /// owners, which may be any ranks.
  void migrate(Process const& process, Domain const& domain, Atoms& atoms);

  /// Puts the rank's atoms in spatial order, which keeps neighbours close in memory.
  void sort(Process const& process, Domain const& domain, Atoms& atoms);

  /// Decides which atoms are ghosts where, and sends their positions and IDs.
  void select_ghosts(Process const& process, Domain const& domain, Atoms& atoms);

  /// Sends the new positions of the same atoms.
  void update_ghosts(Process const& process, Domain const& domain, Atoms const& atoms) const;

  /// Adds the force on each ghost to that on its atom.
  void return_forces(Process const& process, Atoms const& atoms, Vector<Vec3> const& force) const;

 private:
  Upsweep::ExchangePlan<Exec::memory_space> leavers_;
  Upsweep::MigrationPlan<Exec::memory_space> halo_;
  Vector<int> order_;
  Atoms spare_;
};

}  // namespace Md
