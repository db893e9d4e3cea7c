#pragma once

#include <Upsweep_Pairs.hpp>

#include "atoms.hpp"
#include "domain.hpp"

namespace Md {

using Rows = Upsweep::OneToMany<int, Exec::memory_space>;

/// A row for each of the rank's own atoms. A pair is in the rows of both, or with half lists in one
/// row on one rank.
class NeighbourLists {
 public:
  void build(Process const& process, Domain const& domain, Settings const& settings,
             Atoms const& atoms);

  /// Gives each row an order that does not depend on how the box is divided.
  void order_by_id(Process const& process, Domain const& domain, Atoms const& atoms);

  Rows rows;

 private:
  Vector<int64_t> keys_;
};

}  // namespace Md
