// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Non-negative items whose sums are apt to step down, and the check that they do not.

#include <cmath>
#include <support/views.hpp>

namespace Testing {

/// A sum steps down where it is rounded anew and the next item is too small to make up for that.
/// So many items are zero or tiny, alone and in runs that span any block of a kernel.
template <class T>
std::vector<T> weights(int64_t n, int pattern) {
  std::mt19937_64 engine(pattern);
  std::vector<T> items(n);
  int64_t idle = 0;
  for (int64_t i = 0; i < n; ++i) {
    double const x = std::exp(double(engine() % 8000) / 1000);
    if (pattern == 0) {
      items[i] = i % 3 == 0 ? T(1) / T(1 + i % 1000) : T(0);
    } else if (pattern == 1) {
      items[i] = T(engine() % 8 == 0 ? x : x * 1e-30);
    } else if (idle-- <= 0) {
      items[i] = T(x);
      if (engine() % 40 == 0) idle = int64_t(1) << engine() % (pattern == 2 ? 9 : 15);
    }
  }
  return items;
}

inline constexpr int weight_patterns = 4;

/// Which items a scan ran over, in its order: `count` of them, `step` apart.
struct Walk {
  int64_t first, count, step = 1;

  Walk reversed_if(bool reverse) const {
    return reverse ? Walk{first + (count - 1) * step, count, -step} : *this;
  }
};

/// Whether `sums` never fall along the walk, and are within 32 eps of the scan of the `items`.
template <class T>
testing::AssertionResult rise_steadily(std::vector<T> const& sums, std::vector<T> const& items,
                                       Walk walk, bool inclusive, T start = 0) {
  long double exact = start;
  T before = start;
  for (int64_t k = 0, i = walk.first; k < walk.count; ++k, i += walk.step) {
    if (inclusive) exact += items[i];
    bool const is_near =
        std::abs(sums[i] - exact) <= 32 * std::numeric_limits<T>::epsilon() * exact;
    if (sums[i] < before || !is_near) {
      return testing::AssertionFailure()
             << (is_near ? "a step down" : "a wrong sum") << " at item " << i << ", step " << k
             << " of " << walk.count << ": " << std::hexfloat << sums[i] << " after " << before;
    }
    before = sums[i];
    if (!inclusive) exact += items[i];
  }
  return testing::AssertionSuccess();
}

}  // namespace Testing
