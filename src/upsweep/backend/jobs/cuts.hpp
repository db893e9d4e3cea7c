#pragma once

// Divides segments given by offsets into tiles. There is a cut after every so many items and after
// every so many segments, so no tile has too many of either, and most tiles are whole and aligned.

#include <upsweep/backend/jobs/segmented.hpp>

namespace Upsweep::Impl {

/// A tile has the items from one cut to the next, and finishes the segments between them. A tile
/// without items lies between two segments.
struct Cut {
  int64_t item;
  int64_t segment;  // starts at or before the item
};

/// Call `k` writes one of the cuts, at its place in the order of all.
template <class Offsets>
struct FindCuts {
  Bounds<Offsets> bounds;
  int64_t tile_items;
  int64_t tile_segments;
  int64_t item_cuts;
  int64_t segment_cuts;
  Cut* cuts = nullptr;

  FindCuts(Bounds<Offsets> const& segments, int64_t n, int64_t items)
      : bounds(segments),
        tile_items(items),
        tile_segments(2 * items),
        item_cuts(Kokkos::max<int64_t>(ceil_div(n, items), 1)),
        segment_cuts(ceil_div(segments.count, tile_segments)) {}

  int64_t size() const { return item_cuts + segment_cuts; }

  KOKKOS_FUNCTION void operator()(int64_t k) const {
    if (k < item_cuts) {
      int64_t const item = (k + 1) * tile_items;
      int64_t const segment = bounds.segment_at(item);
      int64_t const earlier = Kokkos::min(ceil_div(segment + 1, tile_segments), segment_cuts);
      cuts[k + earlier] = {Kokkos::clamp(item, bounds(0), bounds(bounds.count)),
                           Kokkos::max<int64_t>(segment, 0)};
    } else {
      int64_t const segment = (k - item_cuts) * tile_segments;
      int64_t const item = bounds(segment);
      cuts[k - item_cuts + Kokkos::max<int64_t>(item - 1, 0) / tile_items] = {item, segment};
    }
  }
};

}  // namespace Upsweep::Impl
