// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Coordinates in which a box, and so each of its bricks, is upright. They are lengths from the low
// corner, so in a box without tilt they cost no rounding but that of one subtraction.

#include <upsweep/spatial/box.hpp>

namespace Upsweep::Impl {

/// A box of two dimensions has the axes 0 and 2 of space, as in the search for pairs.
template <class T, std::size_t Dim>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, 3> in_space(Kokkos::Array<T, Dim> const& x, T middle) {
  if constexpr (Dim == 3) {
    return x;
  } else {
    return {x[0], middle, x[1]};
  }
}

template <int Dim>
void require_volume(Call const& call, Box<Dim> const& box) {
  double shortest = INFINITY;
  for (int a = 0; a < Dim; ++a) shortest = std::min(shortest, box.high[a] - box.low[a]);
  // The search for pairs has the checks, and a tilt is judged against this length.
  require_box(call, box, is_finite(shortest) ? std::clamp(shortest, 1e-150, 1e150) : 1.);
}

template <int Dim, class T>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, Dim> from_space(Kokkos::Array<T, 3> const& x) {
  if constexpr (Dim == 3) {
    return x;
  } else {
    return {x[0], x[2]};
  }
}

struct BoxFrame {
  static constexpr double no_number = Kokkos::Experimental::quiet_NaN_v<double>;

  Point low, length;
  Kokkos::Array<bool, 3> periodic;
  /// Each tilt, over the length of its second axis.
  double xy, xz, yz;

  template <int Dim>
  static BoxFrame of(Box<Dim> const& box) {
    Point const corner = in_space(box.low, 0.);
    Point sides = in_space(box.high, 1.);
    for (int a = 0; a < 3; ++a) sides[a] -= corner[a];
    Point const tilt = Dim == 3 ? box.tilt : Point{0, box.tilt[0], 0};
    return {corner,
            sides,
            in_space(box.periodic, false),
            tilt[0] / sides[1],
            tilt[1] / sides[2],
            tilt[2] / sides[2]};
  }

  KOKKOS_FORCEINLINE_FUNCTION Point upright(Point const& x) const {
    double const z = x[2] - low[2];
    double const y = x[1] - low[1] - yz * z;
    return {x[0] - low[0] - xy * y - xz * z, y, z};
  }

  /// Moves an upright point into the box along the periodic axes, up to rounding.
  KOKKOS_FUNCTION void wrap(Point& u) const {
    for (int a = 0; a < 3; ++a) {
      if (periodic[a]) u[a] -= Kokkos::floor(u[a] / length[a]) * length[a];
    }
  }

  /// The point that has these upright coordinates.
  KOKKOS_FUNCTION Point tilted(Point const& u) const {
    return {low[0] + u[0] + xy * u[1] + xz * u[2], low[1] + u[1] + yz * u[2], low[2] + u[2]};
  }

  /// The image of a point that `upright` puts in the box, or NaN if it is too far away to have kept
  /// its digits.
  KOKKOS_FORCEINLINE_FUNCTION Point image_in_box(Point x) const {
    // A move along an axis shifts only the axes before it.
    for (int a = 2; a >= 0; --a) {
      if (!periodic[a]) continue;
      // With a tilt, the rounding of `upright` depends on how the compiler fuses it at each use.
      double const lean = a == 0   ? Kokkos::abs(xy) * length[1] + Kokkos::abs(xz) * length[2]
                          : a == 1 ? Kokkos::abs(yz) * length[2]
                                   : 0;
      double const margin = lean == 0 ? 0 : (length[a] + lean) * 0x1p-50;
      double u = upright(x)[a];
      if (u >= margin && u < length[a] - margin) continue;
      double const images = Kokkos::floor(u / length[a]);
      if (!is_finite(images) || Kokkos::abs(images) > 0x1p30)
        return {no_number, no_number, no_number};
      double const shift = images * length[a];
      x[a] -= shift;
      if (a == 2) x[1] -= yz * shift;
      if (a > 0) x[0] -= (a == 2 ? xz : xy) * shift;
      // Rounding can leave it on the wrong side of a face.
      for (double step = length[a] * 0x1p-54; step < length[a]; step *= 2) {
        u = upright(x)[a];
        if (u >= margin && u < length[a] - margin) break;
        x[a] += u < margin ? step : -step;
      }
    }
    return x;
  }

  /// How far along each upright axis two points can be apart, if their distance is `width`.
  Point reach(double width) const {
    return {width * std::hypot(1., xy, xy * yz - xz), width * std::hypot(1., yz), width};
  }
};

KOKKOS_FORCEINLINE_FUNCTION bool is_finite_point(Point const& u) {
  return is_finite(u[0] + u[1] + u[2]);
}

/// The points from `low` up to, but without, `high`.
struct Brick {
  Point low, high;

  /// Never true of a point that is not finite.
  KOKKOS_FORCEINLINE_FUNCTION bool contains(Point const& u) const {
    for (int a = 0; a < 3; ++a) {
      if (!(u[a] >= low[a] && u[a] < high[a])) return false;
    }
    return !compiler_ignores_nan || is_finite_point(u);
  }

  bool overlaps(Brick const& other) const {
    for (int a = 0; a < 3; ++a) {
      if (std::max(low[a], other.low[a]) >= std::min(high[a], other.high[a])) return false;
    }
    return true;
  }

  bool is_empty() const { return !overlaps(*this); }
};

/// Stands for the far end of an open axis. It is finite, so that `-ffast-math` does no harm.
inline constexpr double endless = 0x1p1000;

/// The upright form of a brick that is given in fractions of the box. It goes on for ever through
/// an open face, so that every point has an owner.
KOKKOS_FORCEINLINE_FUNCTION Brick upright_brick(BoxFrame const& frame, Brick const& fractions) {
  Brick brick;
  for (int a = 0; a < 3; ++a) {
    bool const is_open = !frame.periodic[a];
    brick.low[a] = is_open && fractions.low[a] == 0 ? -endless : fractions.low[a] * frame.length[a];
    brick.high[a] =
        is_open && fractions.high[a] == 1 ? +endless : fractions.high[a] * frame.length[a];
  }
  return brick;
}

}  // namespace Upsweep::Impl
