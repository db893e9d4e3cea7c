// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A tile that ends only a few runs need not wait to learn where their results go. It spills them to
// scratch and makes room for the next tile, and a small second kernel delivers them.

#include <upsweep/backend/gpu/heads.hpp>

namespace Upsweep::Impl {

template <class T, class Key>
struct Spill {
  static constexpr int warp_heads = warp_size / block_warps;

  struct Slot {
    int heads;
    /// Then the run that its first head ends has no item in the tile.
    bool starts_with_head;
    /// For each head, the fold of the tile's items in the run that it ends.
    T sums[warp_size];
    Key names[warp_size];
  };

  /// One for each tile; null if no tile may spill.
  Slot* slots;
};

template <class Job, class Segments>
using SpillOf = Spill<ValueOf<Job>, typename Segments::Key>;

/// A warp for each tile.
template <class Job, class Segments>
__global__ void __launch_bounds__(GpuTuning::threads)
    deliver_spill(Job const job, Segments const runs, LookBack<RunFold<Job>> const look_back,
                  SpillOf<Job, Segments> const spill, int64_t const tiles) {
  int64_t const tile = warp_in_grid();
  if (tile >= tiles) return;
  auto const& slot = spill.slots[tile];
  if (slot.heads == 0) return;
  auto const before = look_back.fold_before(tile, segmented_op(job));
  int const k = lane_index();
  if (k >= slot.heads) return;
  job.sums(before.heads + k - 1, k > 0                   ? slot.sums[k]
                                 : slot.starts_with_head ? before.value
                                                         : job.op(before.value, slot.sums[0]));
  if constexpr (Segments::named) runs.names(before.heads + k, slot.names[k]);
}

}  // namespace Upsweep::Impl
