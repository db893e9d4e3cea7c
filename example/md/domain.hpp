#pragma once

#include "process.hpp"
#include "settings.hpp"

namespace Md {

/// A periodic cube, cut into one brick for each rank.
struct Domain {
  Domain(Process const& process, Settings const& settings)
      : side(settings.box_side()), halo(settings.reach() * (1 + 1e-9)) {
    MPI_Dims_create(process.size, 3, bricks);
    Kokkos::Array<double, 3> low, high;
    for (int axis = 0, rest = process.rank; axis < 3; rest /= bricks[axis++]) {
      low[axis] = double(rest % bricks[axis]) / bricks[axis];
      high[axis] = double(rest % bricks[axis] + 1) / bricks[axis];
      brick.low[axis] = side * low[axis];
      brick.high[axis] = side * high[axis];
    }
    Upsweep::Box<3> const box{.high = {side, side, side}, .periodic = {true, true, true}};
    parts = Upsweep::Subdomains<3>(process.ranks, box, low, high);
  }

  double side;
  /// How far a rank sees past its brick: a little more than the reach, so that rounding at a face
  /// hides no neighbour.
  double halo;
  /// How many there are along each axis.
  int bricks[3] = {};
  /// This rank's. It is open, since the ghosts stand for the periodic images.
  Upsweep::Box<3> brick;
  Upsweep::Subdomains<3> parts;
};

}  // namespace Md
