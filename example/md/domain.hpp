#pragma once

#include "process.hpp"
#include "settings.hpp"
#include "vec3.hpp"

namespace Md {

/// A periodic cube, cut into one brick for each rank.
struct Domain {
  Domain(Process const& process, Settings const& settings)
      : side(settings.box_side()), halo(settings.reach() * (1 + 1e-9)) {
    MPI_Dims_create(process.size, 3, bricks);
    for (int axis = 0, rest = process.rank; axis < 3; rest /= bricks[axis++]) {
      home[axis] = rest % bricks[axis];
      bricks_per_length[axis] = bricks[axis] / side;
      low[axis] = side * (double(home[axis]) / bricks[axis]);
      high[axis] = side * (double(home[axis] + 1) / bricks[axis]);
    }
  }

  /// Whether `x` is in this rank's brick.
  KOKKOS_FUNCTION bool contains(Vec3 const& x) const {
    bool inside = true;
    for (int axis = 0; axis < 3; ++axis) {
      inside &= x[axis] >= low[axis];
      inside &= x[axis] < high[axis];
    }
    return inside;
  }

  KOKKOS_FUNCTION Vec3 wrapped(Vec3 x) const {
    for (double& along : x.axes) along += along < 0 ? side : along >= side ? -side : 0;
    return x;
  }

  /// Outside the box, the numbering of bricks goes on into its periodic images.
  KOKKOS_FUNCTION int brick_along(int axis, double x) const {
    return int(Kokkos::floor(x * bricks_per_length[axis]));
  }

  KOKKOS_FUNCTION int rank_of(int const (&brick)[3]) const {
    return brick[0] + bricks[0] * (brick[1] + bricks[1] * brick[2]);
  }

  /// The rank that a position belongs to, or -1 outside the box. The far faces count as inside,
  /// because wrapping can round to them.
  KOKKOS_FUNCTION int owner(Vec3 const& x) const {
    int brick[3];
    for (int axis = 0; axis < 3; ++axis) {
      if (!(x[axis] >= 0 && x[axis] <= side)) return -1;
      brick[axis] = Kokkos::min(brick_along(axis, x[axis]), bricks[axis] - 1);
    }
    return rank_of(brick);
  }

  double side;
  /// How far a rank sees past its brick: a little more than the reach, so that rounding at a face
  /// hides no neighbour.
  double halo;
  int bricks[3] = {};
  int home[3] = {};
  Vec3 bricks_per_length = {};
  Vec3 low = {};
  Vec3 high = {};
};

}  // namespace Md
