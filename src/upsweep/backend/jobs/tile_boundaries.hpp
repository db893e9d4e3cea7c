// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Divides segments given by offsets into tiles. There is a boundary after every so many items and
// after every so many segments, so no tile has too many of either, and most tiles are whole and
// aligned.

#include <upsweep/arch/config.hpp>
#include <upsweep/backend/jobs/segmented.hpp>

namespace Upsweep::Impl {

/// A tile has the items from one boundary to the next, and finishes the segments between them. A
/// tile without items lies between two segments.
struct TileBoundary {
  int64_t item;
  int64_t segment;  // starts at or before the item
};

/// Call `k` writes one of the boundaries, at its place in the order of all.
template <class Offsets>
struct FindTileBoundaries {
  Bounds<Offsets> bounds;
  int64_t tile_items;
  int64_t tile_segments;
  int64_t item_boundaries;
  int64_t segment_boundaries;
  TileBoundary* boundaries = nullptr;

  FindTileBoundaries(Bounds<Offsets> const& segments, int64_t n, int64_t items)
      : bounds(segments),
        tile_items(items),
        tile_segments(2 * items),
        item_boundaries(Kokkos::max<int64_t>(ceil_div(n, items), 1)),
        segment_boundaries(ceil_div(segments.count, tile_segments)) {}

  KOKKOS_FUNCTION int64_t size() const { return item_boundaries + segment_boundaries; }

  /// With few segments, the time is that of one thread's loads, so it issues several at once.
  KOKKOS_FUNCTION int64_t segment_at(int64_t item) const {
    constexpr int ways = 8;
    if (bounds.count >= 1 << 18) return bounds.segment_at(item);
    int const offsets = int(bounds.count) + 1;
    int step = 1;
    while (step * ways <= offsets) step *= ways;
    int found = 0;  // so many offsets are not past the item
    for (; step > 0; step /= ways) {
      int steps = 0;
      UPSWEEP_IMPL_UNROLL
      for (int w = 1; w < ways; ++w) {
        int const s = found + w * step - 1;
        steps += int(bounds(Kokkos::min(s, offsets - 1)) <= item) & int(s < offsets);
      }
      found += steps * step;
    }
    return found - 1;
  }

  /// The boundary at `item`, which is in `segment`.
  KOKKOS_FUNCTION TileBoundary at_item(int64_t item, int64_t segment) const {
    return {Kokkos::clamp(item, bounds(0), bounds(bounds.count)), Kokkos::max<int64_t>(segment, 0)};
  }

  /// The boundary after `j` tiles' worth of segments, and its place.
  KOKKOS_FUNCTION TileBoundary at_segments(int64_t j) const {
    return {bounds(j * tile_segments), j * tile_segments};
  }
  KOKKOS_FUNCTION int64_t place_at_segments(int64_t j) const {
    return j + Kokkos::max<int64_t>(bounds(j * tile_segments) - 1, 0) / tile_items;
  }

  KOKKOS_FUNCTION void operator()(int64_t k) const {
    if (k < item_boundaries) {
      int64_t const item = (k + 1) * tile_items;
      int64_t const segment = segment_at(item);
      int64_t const earlier = Kokkos::min(ceil_div(segment + 1, tile_segments), segment_boundaries);
      boundaries[k + earlier] = at_item(item, segment);
    } else {
      boundaries[place_at_segments(k - item_boundaries)] = at_segments(k - item_boundaries);
    }
  }
};

}  // namespace Upsweep::Impl
