// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The bricks of all ranks, in fractions of the box: their checks, and the tree that finds a
// point's.

#include <numeric>
#include <upsweep/mpi/agreement.hpp>
#include <upsweep/mpi/box_frame.hpp>
#include <vector>

namespace Upsweep::Impl {

/// Faces that are closer than this, as a fraction of the box, differ only by rounding.
inline constexpr double face_tolerance = 1e-12;

inline void require_brick(Call const& call, Brick const& brick, int dimensions) {
  for (int a = 0; a < 3; ++a) {
    double const low = brick.low[a], high = brick.high[a];
    if (is_finite(low) && is_finite(high) && low >= -face_tolerance && low <= high &&
        high <= 1 + face_tolerance) {
      continue;
    }
    call.fail("the brick goes from ", low, " to ", high, " on axis ", std::min(a, dimensions - 1),
              ", but these are fractions of the box, which rise from 0 to 1");
  }
}

/// A rank's brick in the grid of equal bricks that has the least surface. Ranks rise along x first.
inline Brick brick_in_grid(Point const& length, int dimensions, int rank, int ranks) {
  Kokkos::Array<int, 3> best{1, 1, ranks};
  auto const surface = [&](Kokkos::Array<int, 3> const& cuts) {
    return cuts[0] / length[0] + cuts[1] / length[1] + cuts[2] / length[2];
  };
  for (int x = 1; x <= ranks; ++x) {
    if (ranks % x != 0) continue;
    for (int y = 1; y <= (dimensions == 3 ? ranks / x : 1); ++y) {
      if (ranks / x % y != 0) continue;
      // Rounding must not decide between grids that are equally good.
      if (surface({x, y, ranks / x / y}) < surface(best) * (1 - 1e-9)) best = {x, y, ranks / x / y};
    }
  }
  Brick brick;
  for (int a = 0; a < 3; rank /= best[a++]) {
    brick.low[a] = double(rank % best[a]) / best[a];
    brick.high[a] = double(rank % best[a] + 1) / best[a];
  }
  return brick;
}

/// Gives faces that differ only by rounding one value, so that all later tests can be exact.
inline void join_faces(std::vector<Brick>& bricks) {
  std::vector<double*> faces;
  for (int a = 0; a < 3; ++a) {
    faces.clear();
    for (Brick& brick : bricks) faces.insert(faces.end(), {&brick.low[a], &brick.high[a]});
    std::ranges::sort(faces, [](double const* x, double const* y) { return *x < *y; });
    double joined = 0;
    for (double* const face : faces) {
      if (*face > joined + face_tolerance) joined = *face < 1 - face_tolerance ? *face : 1;
      *face = joined;
    }
  }
}

inline void require_no_overlap(Call const& call, std::vector<Brick> const& bricks, int rank) {
  for (int other = 0; other < int(bricks.size()); ++other) {
    if (other == rank || !bricks[rank].overlaps(bricks[other])) continue;
    call.fail("the bricks of rank ", rank, " and rank ", other, " overlap");
  }
}

/// A brick is a signed sum of the octants that start at its corners. So bricks fill the box exactly
/// if their signs add up to the box's at every corner. Each rank tries its own and those of the
/// box.
inline void require_no_gap(Call const& call, std::vector<Brick> const& bricks, int rank,
                           int dimensions) {
  Brick const whole{{0, 0, 0}, {1, 1, 1}};
  for (int k = 0; k < 16; ++k) {
    Brick const& of = k < 8 ? bricks[rank] : whole;
    Point corner;
    for (int a = 0; a < 3; ++a) corner[a] = (k >> a & 1) != 0 ? of.high[a] : of.low[a];
    auto const sign = [&](Brick const& brick) {
      int product = 1;
      for (int a = 0; a < 3; ++a) {
        product *= int(brick.low[a] == corner[a]) - int(brick.high[a] == corner[a]);
      }
      return product;
    };
    int64_t sum = 0;
    for (Brick const& brick : bricks) sum += sign(brick);
    if (sum == sign(whole)) continue;
    call.fail("the bricks leave a gap, with a corner at the fractions ", corner[0], ", ",
              dimensions == 3 ? text(corner[1], ", ") : "", corner[2]);
  }
}

inline std::uint64_t hash_of(std::uint64_t seed, Point const& numbers) {
  // Adding zero gives both zeros one sign.
  for (int a = 0; a < 3; ++a)
    seed = mixed_bits(seed + from_bytes<std::uint64_t>(numbers[a] + 0.) + 1);
  return seed;
}

inline std::uint64_t hash_of(std::uint64_t seed, BoxFrame const& frame) {
  Point const periodic{double(frame.periodic[0]), double(frame.periodic[1]),
                       double(frame.periodic[2])};
  for (Point const& numbers : {frame.low, frame.length, periodic, {frame.xy, frame.xz, frame.yz}}) {
    seed = hash_of(seed, numbers);
  }
  return seed;
}

/// A node of a tree of bounding boxes, which is stored in depth-first order.
struct BrickNode {
  Brick bounds;
  int rank;  // of a leaf, and otherwise -1
  int end;   // the node after those under this one
};

/// Adds the tree over the bricks of some ranks, halved by their centres along the widest spread.
// NOLINTNEXTLINE(misc-no-recursion): each level halves the bricks
inline void add_subtree(std::vector<BrickNode>& nodes, std::vector<Brick> const& bricks, int* begin,
                        int* end) {
  auto const centre = [&](int rank, int a) { return bricks[rank].low[a] + bricks[rank].high[a]; };
  BrickNode node{bricks[*begin], end - begin == 1 ? *begin : -1, 0};
  int axis = 0;
  double widest = -1;
  for (int a = 0; a < 3; ++a) {
    double first = 2, last = 0;
    for (int const* rank = begin; rank != end; ++rank) {
      node.bounds.low[a] = std::min(node.bounds.low[a], bricks[*rank].low[a]);
      node.bounds.high[a] = std::max(node.bounds.high[a], bricks[*rank].high[a]);
      first = std::min(first, centre(*rank, a));
      last = std::max(last, centre(*rank, a));
    }
    if (last - first > widest) axis = a;
    widest = std::max(widest, last - first);
  }
  std::size_t const place = nodes.size();
  nodes.push_back(node);
  if (node.rank < 0) {
    int* const middle = begin + (end - begin) / 2;
    std::nth_element(begin, middle, end,
                     [&](int x, int y) { return centre(x, axis) < centre(y, axis); });
    add_subtree(nodes, bricks, begin, middle);
    add_subtree(nodes, bricks, middle, end);
  }
  nodes[place].end = int(nodes.size());
}

/// The tree of bricks that fill the box. Those without volume own no point, but have halos.
inline std::vector<BrickNode> tree_of(std::vector<Brick> const& bricks) {
  std::vector<int> ranks(bricks.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::vector<BrickNode> nodes;
  add_subtree(nodes, bricks, ranks.data(), ranks.data() + ranks.size());
  return nodes;
}

/// The rank whose brick holds an upright point or an image of it, or -1 if it is not finite.
/// Most points need no search, and this form lets a caller keep them in registers.
[[gnu::pure]] KOKKOS_INLINE_FUNCTION int find_brick(BrickNode const* nodes, BoxFrame const& frame,
                                                    double x, double y, double z) {
  Point u{x, y, z};
  if (!is_finite_point(u)) return -1;
  frame.wrap(u);
  for (int a = 0; a < 3; ++a) {
    // Beyond an open face, or by rounding, a point may still be outside.
    u[a] = Kokkos::clamp(u[a], 0., frame.length[a] * (1 - 0x1p-52));
  }
  for (int k = 0; k < nodes[0].end;) {
    BrickNode const& node = nodes[k];
    if (!upright_brick(frame, node.bounds).contains(u)) {
      k = node.end;
    } else if (node.rank < 0) {
      ++k;
    } else {
      return node.rank;
    }
  }
  return -1;
}

}  // namespace Upsweep::Impl
