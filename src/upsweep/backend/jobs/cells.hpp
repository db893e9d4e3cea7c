// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The cells of a search for pairs. They fill all space, and a table of slots holds them: cell
// (a, b, c) is in slot a + b * stride + c * stride', modulo the table's size. So memory follows the
// points, no point is outside, and the cells of a line along x are in consecutive slots. Cells that
// share a slot only cost tests of distance, provided that no two of them are neighbours.

#include <upsweep/core/numbers.hpp>

namespace Upsweep::Impl {

/// Two dimensions use x and z, so that the last axis is the same for both.
using Point = Kokkos::Array<double, 3>;

/// A multiple of each of the box's edges.
using Image = Kokkos::Array<int, 3>;

/// Consecutive cells along one axis, which go on into the next image where that is periodic.
struct CellRange {
  std::uint32_t cell;
  int image;
  int count;

  KOKKOS_FORCEINLINE_FUNCTION void advance(int steps, int period) {
    cell += steps;
    count -= steps;
    if (period == 0 || cell != std::uint32_t(period)) return;
    cell = 0;
    ++image;
  }
};

struct CellGrid {
  /// Up to so many cells from the box, a coordinate rounds by far less than the `margin`.
  static constexpr double farthest = 0x1p32;
  static constexpr double margin = 0x1p-14;
  /// Sums of three images must fit an `int`.
  static constexpr int most_wraps = 1 << 29;

  Point low, centre;
  /// `edges[a][b]` is component `a` of edge `b`. Both matrices are upper triangular.
  double edges[3][3], to_cells[3][3];
  /// How many cells the cutoff spans.
  double reach[3];
  /// The cells of the box along a periodic axis, and 0 along an open one.
  int periods[3];
  std::uint32_t strides[3];
  /// A power of two.
  int slots;
  /// The mean number of points in a cell as wide as the cutoff, or 0 if the box does not tell it.
  double occupancy;
  bool is_tilted;
  double cutoff_squared, per_cutoff;
  /// Coordinates that differ by less count as equal when a pair is given to one of its points.
  double tie;

  bool is_periodic() const { return (periods[0] | periods[1] | periods[2]) != 0; }

  KOKKOS_FORCEINLINE_FUNCTION double in_cells(Point const& x, int a) const {
    double u = to_cells[a][a] * (x[a] - low[a]);
    if (is_tilted) {
      for (int b = a + 1; b < 3; ++b) u += to_cells[a][b] * (x[b] - low[b]);
    }
    return u;
  }

  /// Finds the image of the box that holds a finite point. Returns false if that is too far away.
  KOKKOS_FORCEINLINE_FUNCTION bool find_wraps(Point const& x, Image& wraps) const {
    bool is_near = true;
    for (int a = 0; a < 3; ++a) {
      wraps[a] = 0;
      if (periods[a] == 0 && !is_tilted) continue;
      double const u = in_cells(x, a);
      is_near = is_near && Kokkos::abs(u) < farthest;
      if (periods[a] == 0 || (u >= 0 && u < periods[a])) continue;
      is_near = is_near && Kokkos::abs(u) < double(most_wraps) * periods[a];
      if (is_near) wraps[a] = int(Kokkos::floor(u / periods[a]));
    }
    return is_near;
  }

  /// Beyond the `farthest`, cells are twice as wide, which covers the rounding for as long as a
  /// `double` can tell places within a cutoff apart. After that, all points share the last cell.
  /// Either way, near points stay near.
  KOKKOS_FORCEINLINE_FUNCTION double in_box_cells(Point const& x, Image const& wraps, int a) const {
    double const u = in_cells(x, a) - double(wraps[a]) * periods[a];
    if (Kokkos::abs(u) <= farthest) return u;
    return Kokkos::copysign((farthest + Kokkos::fmin(Kokkos::abs(u), 0x1p49)) / 2, u);
  }

  KOKKOS_FORCEINLINE_FUNCTION int slot_of(Point const& x, Image const& wraps) const {
    std::uint32_t slot = 0;
    for (int a = 0; a < 3; ++a) {
      auto cell = int64_t(Kokkos::floor(in_box_cells(x, wraps, a)));
      if (periods[a] > 0) cell = Kokkos::clamp<int64_t>(cell, 0, periods[a] - 1);
      slot += std::uint32_t(cell) * strides[a];
    }
    return int(slot & std::uint32_t(slots - 1));
  }

  /// The cells from `below` under a point to the cutoff above it.
  KOKKOS_FORCEINLINE_FUNCTION CellRange range_of(Point const& x, Image const& wraps, int a,
                                                 double below) const {
    double const u = in_box_cells(x, wraps, a);
    auto const first = int64_t(Kokkos::floor(u - below));
    auto const count = int(int64_t(Kokkos::floor(u + reach[a])) - first + 1);
    int const period = periods[a];
    if (period == 0 || (first >= 0 && first < period)) return {std::uint32_t(first), 0, count};
    int const image = first < 0 ? -1 - (-1 - int(first)) / period : 1;
    return {std::uint32_t(first - int64_t(image) * period), image, count};
  }

  /// `to - from`, plus an image. Swapping the points and negating the image negates it exactly. The
  /// fused operations are spelt out, so that a compiler cannot round two uses differently.
  KOKKOS_FORCEINLINE_FUNCTION Point separation(Point const& from, Point const& to,
                                               Image const& image) const {
    Point d{to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    if ((image[0] | image[1] | image[2]) == 0) return d;
    for (int a = 0; a < 3; ++a) {
      for (int b = a; b < 3; ++b) d[a] = Kokkos::fma(double(image[b]), edges[a][b], d[a]);
    }
    return d;
  }

  /// Whether a separation points up (1) or down (-1): by z, then y, then x. Two ranks round a
  /// ghost's coordinates differently, so on a lattice one sees 0 where the other sees a last bit.
  /// A first round therefore passes over what is within the `tie`.
  KOKKOS_FORCEINLINE_FUNCTION int side_of(Point const& d) const {
    for (int round = 0; round < 2; ++round) {
      for (int a = 2; a >= 0; --a) {
        if (Kokkos::abs(d[a]) > (round == 0 ? tie : 0.)) return d[a] > 0 ? 1 : -1;
      }
    }
    return 0;
  }
};

}  // namespace Upsweep::Impl
