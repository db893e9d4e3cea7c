// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/basics.hpp>

namespace Upsweep::Impl {

struct HostTuning {
  static constexpr int cache_line = 64;
  /// A tile is read twice, so it must stay in L2 beside the next tile, which is being prefetched.
  static constexpr int tile_bytes = 64 << 10;
  /// The caller finishes fewer tiles than this before other threads would have woken.
  static constexpr int min_parallel_tiles = 4;
  /// Larger outputs will not stay in cache, and so get stores that bypass it.
  static constexpr int64_t min_streaming_bytes = 32 << 20;
  /// How many items ahead a thread prefetches in an array that it streams through.
  static constexpr int stream_ahead = 1024;
  /// Polls of another thread's tile before this one gives up its core.
  static constexpr int spins_before_yield = 256;
  /// Segments are scanned many at once, in windows of so many items.
  static constexpr int window_items = 256;
  /// Fewer columns are scanned one by one, and more side by side, so many bytes of a row at a time.
  static constexpr int min_wide_columns = 16;
  static constexpr int row_block_bytes = 8 << 10;
  /// A bucket of a radix sort is moved between two arrays of this size, both in L2.
  static constexpr int sort_bytes = 128 << 10;
  static constexpr int sort_digit_bits = 11;
  static constexpr int insertion_items = 24;
  /// In a segment of up to so many keys, each is compared with all.
  static constexpr int ranked_items = 64;
  /// How many items ahead a thread prefetches where it will write at random.
  static constexpr int scatter_ahead = 16;
  /// Moving or folding so many items by index is about a tile's work.
  static constexpr int indexed_items = 2048;
  /// So many binary searches advance in step.
  static constexpr int searches = 32;

#if defined(__AVX512F__)
  static constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
  static constexpr int vector_bytes = 32;
#else
  static constexpr int vector_bytes = 16;
#endif

  template <class T>
  static constexpr int64_t tile_items = tile_bytes / sizeof(T);
  /// A thread searches for the pairs of so many points at a time.
  static constexpr int64_t pair_points = 256;
};

}  // namespace Upsweep::Impl
