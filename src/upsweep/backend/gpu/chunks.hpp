// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The first key of each chunk in an order. Any of the keys that tie will do, so a warp's lanes can
// take turns with them, and read straight from memory.

#include <upsweep/backend/gpu/block.hpp>
#include <upsweep/backend/gpu/launch.hpp>

namespace Upsweep::Impl {

template <class Keys, class Earlier>
__global__ void __launch_bounds__(GpuTuning::threads)
    first_of_chunks(Keys const keys, int64_t const chunks, int const chunk_items,
                    Earlier const earlier, ValueOf<Keys>* const firsts) {
  using Key = ValueOf<Keys>;
  constexpr int batch = sizeof(Key) <= 16 ? 8 : 1;
  if (warp_in_grid() >= chunks) return;
  int64_t const start = warp_in_grid() * chunk_items;
  SharedArray<Key, batch + 1> held;
  for (int j = 0; j < chunk_items; j += batch * warp_size) {
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      held[k] = keys(start + min(j + k * warp_size + lane_index(), chunk_items - 1));
    }
    if (j == 0) held[batch] = held[0];
#pragma unroll
    for (int k = 0; k < batch; ++k) held[batch] = earlier(held[batch], held[k]);
  }
  Key const first = warp_scan(held[batch], earlier, warp_size);
  if (lane_index() == warp_size - 1) firsts[warp_in_grid()] = first;
}

/// Returns false, and does nothing, if the chunks are too short for a warp or too long.
template <class Keys, class Earlier>
bool first_of_chunks_kernel(GpuBackend, GpuSpace const& exec, Keys const& keys, int64_t chunks,
                            int64_t chunk_items, Earlier const& earlier, ValueOf<Keys>* firsts) {
  if (chunk_items < 4 * warp_size || chunk_items > 1 << 16) return false;
  launch("Upsweep::gpu::first of chunks", exec, first_of_chunks<Keys, Earlier>,
         ceil_div(chunks, block_warps), keys, chunks, int(chunk_items), earlier, firsts);
  return true;
}

}  // namespace Upsweep::Impl
