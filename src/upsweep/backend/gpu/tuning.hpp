#pragma once

#include <upsweep/arch/intrinsics.hpp>
#include <upsweep/arch/tuning.hpp>

namespace Upsweep::Impl {

/// Measured on the H100 and H200. Tiles stay under the 48 kB of shared memory that every GPU has.
struct GpuTuning {
  static constexpr int threads = 256;
  /// Of shared memory. A tile of 36 kB lets six blocks share a Hopper multiprocessor.
  static constexpr int bytes_per_thread = 144;
  static constexpr int max_items_per_thread = 80;
  /// For values and keys together.
  static constexpr int keyed_bytes_per_thread = 168;
  static constexpr int keyed_blocks = tuning_row.keyed_blocks;
  /// Larger items take the portable kernels.
  static constexpr std::size_t max_item_bytes = 128;
  /// How far ahead of its tile a block prefetches into L2. Past 10 MB, output evicts the prefetch.
  static constexpr int64_t prefetch_distance = 8 << 20;
  /// What a thread reads from a source that is no array, before it needs the first item.
  static constexpr int load_batch_bytes = 144;
  /// Loads that a thread issues before it needs the first.
  static constexpr int column_batch = 9;  // odd, to spread lanes over the banks
  static constexpr int offset_batch = 4;
  /// Counts for each warp of `expand`, and the warps that it starts however few there are.
  static constexpr int expand_items = 2048;
  static constexpr int expand_min_warps = 4096;
  /// A block of a radix pass takes so many items, and so many blocks share a multiprocessor.
  static constexpr int digit_chunk_items = 16384;
  static constexpr int digit_blocks = 3;
  /// Of keys wider than 4 bytes, for each thread of a merge.
  static constexpr int merge_bytes = 80;
  static constexpr int merge_batch = 5;
  /// One block reduces so many items without a tile.
  static constexpr int few_items = 16 * threads;
  /// On a full GPU, polling for a post that cannot have come yet only delays it.
  static constexpr unsigned first_poll_ns = 1000;
  static constexpr unsigned poll_interval_ns = 30;
};

}  // namespace Upsweep::Impl
