// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The links of points that may be anywhere, from the tree of all bricks. A table for them would
// grow with the number of ranks.

#include <upsweep/mpi/ghosts.hpp>

namespace Upsweep::Impl {

template <class Points>
struct LinksInTree {
  BoxFrame frame;
  Point reach;
  /// The points in here have no links.
  Brick inner;
  BrickNode const* tree;
  int rank;
  Points points;

  /// Whether point `i` is not finite, or so far away that its images have no entries.
  KOKKOS_FUNCTION bool operator()(int64_t i) const {
    Point const u = frame.upright(points(i));
    bool is_bad = !is_finite_point(u);
    for (int a = 0; a < 3; ++a) {
      is_bad = is_bad || (frame.periodic[a] &&
                          Kokkos::abs(Kokkos::floor(u[a] / frame.length[a])) > farthest_image);
    }
    return is_bad;
  }

  /// Calls `visit(link)` for each link of a point that is not bad, in the order of their images. A
  /// link's item is its rank.
  template <class Visit>
  KOKKOS_FUNCTION void for_each_link(Point const& u, Visit const& visit) const {
    if (inner.contains(u)) return;
    Image first{0, 0, 0}, last{0, 0, 0}, image;
    for (int a = 0; a < 3; ++a) {
      if (!frame.periodic[a]) continue;
      first[a] = int(Kokkos::floor((-reach[a] - u[a]) / frame.length[a]));
      last[a] = int(Kokkos::ceil((reach[a] - u[a]) / frame.length[a])) + 1;
    }
    for (image[2] = first[2]; image[2] <= last[2]; ++image[2]) {
      for (image[1] = first[1]; image[1] <= last[1]; ++image[1]) {
        for (image[0] = first[0]; image[0] <= last[0]; ++image[0]) walk(u, image, visit);
      }
    }
  }

 private:
  template <class Visit>
  KOKKOS_FUNCTION void walk(Point const& u, Image const& image, Visit const& visit) const {
    std::uint64_t entry = ImageField::unshifted();
    for (int a = 0; a < 3; ++a) entry += image[a] * ImageField::unit(a);
    for (int k = 0; k < tree[0].end;) {
      BrickNode const& node = tree[k];
      Brick region = node.bounds;
      for (int a = 0; a < 3; ++a) {
        // The fused operations are spelt out, so that both kernels get the same faces.
        bool const is_open = !frame.periodic[a];
        double const low = Kokkos::fma(region.low[a] - image[a], frame.length[a], -reach[a]);
        double const high = Kokkos::fma(region.high[a] - image[a], frame.length[a], reach[a]);
        region.low[a] = is_open && region.low[a] == 0 ? -endless : low;
        region.high[a] = is_open && region.high[a] == 1 ? +endless : high;
      }
      bool const is_in = region.contains(u);
      if (is_in && node.rank >= 0 && (node.rank != rank || entry != ImageField::unshifted())) {
        visit(entry + node.rank);
      }
      k = is_in ? k + 1 : node.end;
    }
  }
};

template <class Points>
struct CountLinksInTree {
  LinksInTree<Points> links;
  int* counts;
  /// Kept, since a compiler may round them differently in the kernel that writes.
  Point* uprights;
  HaloReport* report;

  KOKKOS_FUNCTION void operator()(int64_t i, RowShare) const {
    int count = 0;
    if (links(i)) {
      report->note_stray();
    } else {
      uprights[i] = links.frame.upright(links.points(i));
      links.for_each_link(uprights[i], [&](std::uint64_t) { ++count; });
    }
    counts[i] = count;
  }
};

template <class Points>
struct WriteEntriesFromTree {
  LinksInTree<Points> links;
  int const* counts;
  Point const* uprights;
  int64_t const* starts;
  EntryWriter write;

  KOKKOS_FUNCTION void operator()(int64_t i, RowShare) const {
    if (counts[i] == 0) return;
    int64_t k = starts[i];
    links.for_each_link(uprights[i], [&](std::uint64_t link) { write(k++, link, i); });
  }
};

}  // namespace Upsweep::Impl
