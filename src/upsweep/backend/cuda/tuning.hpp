#pragma once

#include <upsweep/core/basics.hpp>

namespace Upsweep::Impl {

/// Measured on the H100 and H200. Tiles stay under the 48 kB of shared memory that every GPU has.
struct CudaTuning {
  static constexpr int threads = 256;
  /// Of shared memory. A tile of 36 kB lets six blocks share a Hopper multiprocessor.
  static constexpr int bytes_per_thread = 144;
  static constexpr int max_items_per_thread = 80;
  /// Larger items take the portable kernels.
  static constexpr std::size_t max_item_bytes = 128;
  /// How far ahead of its tile a block prefetches into L2. Past 10 MB, output evicts the prefetch.
  static constexpr int64_t prefetch_distance = 8 << 20;
  static constexpr unsigned poll_interval_ns = 30;
};

}  // namespace Upsweep::Impl
