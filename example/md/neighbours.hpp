#pragma once

#include <Upsweep_Pairs.hpp>

#include "cells.hpp"

namespace Md {

/// The positions of atoms and ghosts, in the form that `find_pairs` takes.
inline auto positions_of(Atoms const& atoms) {
  return Kokkos::View<double const* [3], Kokkos::LayoutRight, Exec::memory_space>(
      reinterpret_cast<double const*>(atoms.x.data()), atoms.owned + atoms.ghosts);
}

/// A rank's brick. It is open, since the ghosts stand for the periodic images.
inline Upsweep::Box<3> brick_of(Domain const& d) {
  return {.low = {d.low[0], d.low[1], d.low[2]}, .high = {d.high[0], d.high[1], d.high[2]}};
}

/// A row for each of the rank's own atoms. A pair is in the rows of both, so forces need no
/// atomics.
class NeighbourLists {
 public:
  void build(Process const& process, Domain const& domain, double reach, Atoms const& atoms);

  /// Gives each row an order that does not depend on how the box is divided.
  void order_by_id(Process const& process, Domain const& domain, Atoms const& atoms);

  Rows rows;

 private:
  Vector<int64_t> keys_;
};

}  // namespace Md
