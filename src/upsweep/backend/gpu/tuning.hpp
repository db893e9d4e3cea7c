// SPDX-License-Identifier: BSD-3-Clause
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
  /// One thread reduces a segment of so many bytes. If a tile's have more than so many items on
  /// average, the lanes stagger their reads.
  static constexpr int short_segment_bytes = 512;
  static constexpr int stagger_items = 8;
  /// Counts for each warp of `expand`, and the warps that it starts however few there are.
  static constexpr int expand_items = 2048;
  static constexpr int expand_min_warps = 4096;
  /// A block of a radix pass takes so many items, and so many blocks share a multiprocessor.
  static constexpr int digit_chunk_items = 16384;
  static constexpr int digit_blocks = 3;
  /// Of keys wider than 4 bytes, for each thread of a merge.
  static constexpr int merge_bytes = 80;
  static constexpr int merge_batch = 5;
  /// A thread of a merge sort has so many narrow items, or so many bytes of wider ones, and so many
  /// blocks share a multiprocessor.
  static constexpr int sort_items = 15;
  static constexpr int sort_bytes = 88;
  static constexpr int sort_blocks = 5;
  static constexpr int merge_run_blocks = 4;
  /// A segment that is shorter than this share of a tile is never cut.
  static constexpr int sort_reach_percent = 27;
  /// About so many blocks run at once.
  static constexpr int resident_blocks = 1024;
  /// A fold by key goes through a copy of the rows in shared memory, if that takes no more bytes
  /// and a row has so many items on average.
  static constexpr int fold_copy_bytes = 24 << 10;
  static constexpr int fold_copy_items = 256;
  /// A block's counting sort has counters for so many digits, and a lane reads so many items at
  /// once.
  static constexpr int counting_digits = 1024;
  static constexpr int counting_batch = 4;
  /// Grouping goes through buckets for up to so many items and rows, if a row has on average no
  /// more than the second number.
  static constexpr int bucket_most_items = 1 << 23;
  static constexpr int bucket_mean_row = 1024;
  /// Its tiles number the square root of the items over the first, but no more than the second.
  static constexpr double bucket_root = 2;
  static constexpr int bucket_tiles = 512;
  /// A search for pairs holds so many words of bits, and writes so many entries of a row at a time.
  static constexpr int held_pair_words = 24;
  static constexpr int pair_tile_entries = 16;
  /// One block reduces so many items without a tile.
  static constexpr int few_items = 16 * threads;
  /// On a full GPU, polling for a post that cannot have come yet only delays it.
  static constexpr unsigned first_poll_ns = 1000;
  static constexpr unsigned poll_interval_ns = 30;
  static constexpr unsigned pass_poll_ns = 200;
};

}  // namespace Upsweep::Impl
