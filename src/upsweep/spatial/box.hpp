// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A simulation's box, and the grid of cells that it gives for a cutoff.

#include <bit>
#include <cmath>
#include <upsweep/backend/jobs/candidates.hpp>
#include <upsweep/core/call.hpp>

namespace Upsweep {

/// The box with a corner at `low` and the edges (lx, 0, 0), (xy, ly, 0) and (xz, yz, lz), where
/// `l = high - low` and `tilt = {xy, xz, yz}`, as in LAMMPS.
template <int Dim>
struct Box {
  static_assert(Dim == 2 || Dim == 3, "Upsweep: a Box has 2 or 3 dimensions");
  static constexpr int dimensions = Dim;

  Kokkos::Array<double, Dim> low = {};
  Kokkos::Array<double, Dim> high = {};
  Kokkos::Array<bool, Dim> periodic = {};
  Kokkos::Array<double, 3> tilt = {};
};

namespace Impl {

template <class T>
inline constexpr bool is_box = false;
template <int Dim>
inline constexpr bool is_box<Box<Dim>> = true;

template <int Dim>
void require_box(Call const& call, Box<Dim> const& box, double cutoff) {
  if (!is_finite(cutoff) || cutoff < 1e-150 || cutoff > 1e150) {
    call.fail("the cutoff is ", cutoff, ", but it must be positive, from 1e-150 to 1e150");
  }
  for (int a = 0; a < Dim; ++a) {
    if (is_finite(box.low[a]) && is_finite(box.high[a]) && is_finite(box.high[a] - box.low[a]) &&
        box.high[a] > box.low[a]) {
      continue;
    }
    call.fail("the box has no finite volume: axis ", a, " goes from ", box.low[a], " to ",
              box.high[a]);
  }
  for (int k = 0; k < 3; ++k) {
    if (!is_finite(box.tilt[k]) || std::abs(box.tilt[k]) > 0x1p30 * cutoff) {
      call.fail("the box's tilt is ", box.tilt[k], ", but it may be 2^30 cutoffs at most");
    }
    if (Dim == 2 && k > 0 && box.tilt[k] != 0)
      call.fail("a box of 2 dimensions has only the tilt xy");
  }
}

/// Cuts the cells into so many slices along x. A line of them is searched as one run, so thin ones
/// cost no more steps, and bring fewer candidates.
inline void slice_cells(CellGrid& grid, int slices) {
  grid.periods[0] *= slices;
  grid.reach[0] *= slices;
  for (double& factor : grid.to_cells[0]) factor *= slices;
}

/// Gives the cells their slots. A box of about as many cells as points gets a slot for each, in
/// order. Otherwise the lines of cells are spread over the table by powers of the plastic number,
/// which keeps those of any compact region far apart (Roberts's R2 sequence).
inline void lay_out_slots(CellGrid& grid, double const (&cells)[3], int64_t n) {
  constexpr int64_t fewest = 1024, most = 1 << 30;
  double const all = cells[0] * cells[1] * cells[2];
  // With far fewer cells than points, the box may not say where those are.
  bool const is_dense = all <= double(std::min(2 * n + fewest, most)) && all >= double(n) / 256;
  if (is_dense) {
    grid.occupancy = double(std::min(n, most)) / all;
    int const slices = int(std::clamp(grid.occupancy / 3, 1., 4.));
    slice_cells(grid, slices);
    grid.slots = int(std::bit_ceil(std::uint64_t(all) * slices));
    grid.strides[1] = std::uint32_t(cells[0]) * slices;
    grid.strides[2] = std::uint32_t(cells[1]) * grid.strides[1];
  } else {
    grid.slots = int(std::bit_ceil(std::uint64_t(std::clamp(n, fewest, most))));
    grid.strides[1] = std::uint32_t(grid.slots * 0.7548776662466927) | 1;
    grid.strides[2] = std::uint32_t(grid.slots * 0.5698402909980532) | 1;
  }
  grid.strides[0] = 1;
}

/// The grid for `n` points. Coordinates that are `floats` tie within a wider range.
inline CellGrid grid_of(Call const& call, Box<3> const& box, int dimensions, double cutoff,
                        int64_t n, bool floats) {
  CellGrid grid{};
  auto& h = grid.edges;
  for (int a = 0; a < 3; ++a) h[a][a] = box.high[a] - box.low[a];
  h[0][1] = box.tilt[0];
  h[0][2] = box.tilt[1];
  h[1][2] = box.tilt[2];
  // An open box of 1e30 on each side means no box. Its corner is too far away to count from, and
  // the tilt of such an edge says nothing.
  bool is_vast[3];
  for (int b = 0; b < 3; ++b) {
    is_vast[b] = !box.periodic[b] && h[b][b] > 0x1p20 * cutoff;
    for (int a = 0; a < b && is_vast[b]; ++a) h[a][b] = 0;
  }
  grid.is_tilted = h[0][1] != 0 || h[0][2] != 0 || h[1][2] != 0;
  double const xy = h[0][1] / h[1][1], yz = h[1][2] / h[2][2];
  double const normals[3][3] = {{1, -xy, xy * yz - h[0][2] / h[2][2]}, {0, 1, -yz}, {0, 0, 1}};

  // Cells are a little wider than the cutoff, so that rounding cannot hide a pair.
  double const least = cutoff * (1 + 16 * CellGrid::margin);
  double cells[3];
  for (int a = 0; a < 3; ++a) {
    double const norm = std::hypot(normals[a][0], normals[a][1], normals[a][2]);
    if (!is_finite(norm)) call.fail("the box has no volume: its tilt is too large");
    double const thickness = h[a][a] / norm;
    if (box.periodic[a] && cutoff > 0x1p20 * thickness) {
      call.fail("the cutoff spans more than 2^20 images of the box along a periodic axis");
    }
    grid.periods[a] = box.periodic[a] ? int(std::clamp(thickness / least, 1., 0x1p30)) : 0;
    double const width = box.periodic[a] ? thickness / grid.periods[a] : least;
    // Along an open axis, two layers on each side are for ghosts.
    cells[a] =
        box.periodic[a] ? grid.periods[a] : std::min(std::ceil(thickness / width) + 4, 0x1p60);
    grid.reach[a] = cutoff / width * (1 + 4 * CellGrid::margin) + CellGrid::margin;
    grid.low[a] = is_vast[a] ? std::clamp(0., box.low[a], box.high[a]) : box.low[a];
    grid.centre[a] = grid.low[a];
    for (int b = a; b < 3; ++b) {
      grid.to_cells[a][b] = normals[a][b] / norm / width;
      if (!is_vast[a]) grid.centre[a] += h[a][b] / 2;
    }
  }
  if (dimensions == 2) {
    cells[1] = 1;
    grid.reach[1] = grid.centre[1] = 0;
  }
  lay_out_slots(grid, cells, n);
  grid.cutoff_squared = cutoff * cutoff;
  grid.per_cutoff = 1 / cutoff;
  // The factor is no simple fraction, so the planes of a lattice do not lie so far apart.
  grid.tie = cutoff * 0.718281828 * (floats ? 0x1p-12 : 0x1p-26);
  return grid;
}

template <int Dim>
CellGrid grid_of(Call const& call, Box<Dim> const& box, double cutoff, int64_t n, bool floats) {
  require_box(call, box, cutoff);
  if constexpr (Dim == 3) {
    return grid_of(call, box, 3, cutoff, n, floats);
  } else {
    Box<3> const upright{{box.low[0], 0, box.low[1]},
                         {box.high[0], 1, box.high[1]},
                         {box.periodic[0], false, box.periodic[1]},
                         {0, box.tilt[0], 0}};
    return grid_of(call, upright, 2, cutoff, n, floats);
  }
}

inline FloatBox float_box_of(CellGrid const& grid) {
  FloatBox box{};
  double longest_shift = 0, farthest_wrap = 0;
  for (int b = 0; b < 3; ++b) {
    if (grid.periods[b] == 0) continue;
    double longest = 0;
    for (int a = 0; a <= b; ++a) {
      box.edges[a][b] = clamped_to_float(grid.edges[a][b] * grid.per_cutoff);
      longest = std::max(longest, std::abs(grid.edges[a][b]) * grid.per_cutoff);
    }
    longest_shift += longest * (std::floor(grid.reach[b] / grid.periods[b]) + 1);
    farthest_wrap += longest * CellGrid::farthest / grid.periods[b];
  }
  // The first term covers the arithmetic in `float`. The second covers that in `double`, for a
  // point that was brought into the box from as far as it can be.
  box.error = float(std::min(0x1p-22 * (2 * longest_shift + 3) + 0x1p-50 * farthest_wrap, 1e16));
  // A clamped edge says nothing of the distance.
  if (longest_shift > 1e14) box.error = 1e16F;
  box.tie = float(grid.tie * grid.per_cutoff);
  return box;
}

}  // namespace Impl
}  // namespace Upsweep
