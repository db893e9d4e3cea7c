// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The tuning table: a row for each kind of GPU. What all of them share is in `GpuTuning`.

#include <upsweep/arch/config.hpp>

namespace Upsweep::Impl {

struct TuningRow {
  /// Whether the kernels have been timed on this GPU, and match the vendor's library there.
  /// Otherwise calls go to that library where they can.
  bool is_measured;
  /// How many blocks that hold both values and keys share a multiprocessor.
  int keyed_blocks;
  /// With fewer tiles, spilling results saves less than its second kernel costs.
  int min_spill_tiles = 4096;
  /// A grouping of fewer items does not spend two more launches on buckets that may be very full.
  int min_cut_bucket_items = 1 << 19;
  /// A sort of fewer keys does not wait for a sample of them.
  int min_adaptive_sort_items = 1 << 22;
  /// Up to so many tiles of segments search for their own boundaries, which saves a launch.
  int max_searching_tiles = 600;
};

// A test defines the first macro to see what an unknown GPU gets.
#if defined(UPSWEEP_IMPL_UNMEASURED_GPU)
inline constexpr TuningRow tuning_row{false, 2};
#elif defined(KOKKOS_ARCH_HOPPER90)
inline constexpr TuningRow tuning_row{true, 5};
#elif defined(KOKKOS_ARCH_BLACKWELL100)
inline constexpr TuningRow tuning_row{false, 5};
#elif defined(UPSWEEP_IMPL_EMULATED_GPU)
inline constexpr TuningRow tuning_row{true, 1, 8, 2000, 12000, 6};  // so that short tests do all
#else
inline constexpr TuningRow tuning_row{false, 2};
#endif

}  // namespace Upsweep::Impl
