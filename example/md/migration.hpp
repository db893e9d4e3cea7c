#pragma once

#include "atoms.hpp"
#include "domain.hpp"

namespace Md {

/// Hands the atoms that have left this rank's brick to their new owners, which may be any ranks.
/// An atom that is a whole box length outside the box has none: that run has blown up.
class Migration {
 public:
  void run(Process const& process, Domain const& domain, Atoms& atoms);

 private:
  Vector<int> leavers_, fillers_, destinations_;
  Vector<Atom> parcels_;
};

}  // namespace Md
