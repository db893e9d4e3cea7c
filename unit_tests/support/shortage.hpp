// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <atomic>

namespace Testing {

/// Makes one allocation fail. It counts down only while armed, so that a test can always build its
/// arguments.
struct Shortage {
  static inline std::atomic<bool> armed = false;
  static inline int allocations_left = 0;
  /// Whether a GPU admits to having memory pools.
  static inline bool has_pools = true;

  static bool strikes() { return armed && allocations_left-- == 0; }
};

}  // namespace Testing
