// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How a segmented sort is divided among blocks. There is a border after every `step` items, which
// moves back to the start of its segment if that is within `reach`. So the window between two
// borders fits a tile, and only long segments are cut into runs, which have to be merged.

#include <upsweep/backend/gpu/merge_tile.hpp>
#include <upsweep/backend/jobs/segmented_sort.hpp>

namespace Upsweep::Impl {

struct WindowBorder {
  int64_t item;
  int64_t segment;  // the last that starts at or before the item
  /// How many passes merge the runs of that segment, if the border cuts it. Otherwise 0.
  int passes;
};

/// What the blocks that merge runs share.
struct MergeProgress {
  using Word = unsigned long long;
  Word tickets, cuts, passes;
  Word done[64];  // the tickets of each pass
};

template <class Key, class Value, int ReachPercent = GpuTuning::sort_reach_percent>
struct SortWindows {
  using Tile = MergeTile<Key, Value>;
  static constexpr int reach = Tile::size * ReachPercent / 100 / 32 * 32;
  static constexpr int step = Tile::size - reach;

  /// The runs of a segment that is cut.
  struct Runs {
    int64_t begin, end;

    KOKKOS_FUNCTION int64_t first_window() const { return (begin + reach) / step; }
    KOKKOS_FUNCTION int64_t count() const { return (end - 1) / step - first_window() + 1; }
    KOKKOS_FUNCTION int64_t start(int64_t run) const {
      return run == 0 ? begin : Kokkos::min((first_window() + run) * step, end);
    }
  };

  struct Cut {
    Runs runs;
    int window, passes;
  };

  WindowBorder* borders;
  /// The borders that cut a segment, in any order.
  Cut* cuts;
  MergeProgress* progress;
  /// The passes go back and forth between the entries and these. A segment with an odd number
  /// starts here.
  EntryArrays<Key, Value> spare;
};

/// One of two sets of arrays. Choosing between references would keep both in memory.
template <class Arrays>
__device__ __forceinline__ Arrays either(bool is_first, Arrays first, Arrays second) {
  if (is_first) second = first;
  return second;
}

template <class Windows, class Segments>
struct FindWindows {
  Windows windows;
  Segments bounds;

  KOKKOS_FUNCTION void operator()(int64_t w) const {
    if (w == 0) *windows.progress = {};
    int64_t const item = Kokkos::clamp(w * Windows::step, bounds(0), bounds(bounds.count));
    WindowBorder border{item, bounds.segment_at(item), 0};
    if (border.segment < bounds.count && !bounds.is_gap(border.segment)) {
      typename Windows::Runs const runs{bounds(border.segment), bounds(border.segment + 1)};
      if (item - runs.begin <= Windows::reach) {
        border.item = runs.begin;
      } else {
        border.passes = int(Kokkos::bit_width(std::uint64_t(runs.count() - 1)));
      }
    }
    windows.borders[w] = border;
  }
};

}  // namespace Upsweep::Impl
