// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Shapes of segments, and the oracle for them.

#include <algorithm>
#include <support/operators.hpp>
#include <upsweep/core/options.hpp>

namespace Testing {

using Offsets = std::vector<int>;

/// Segments that cover `n` items, with lengths drawn from `lengths`.
inline Offsets offsets_from(int n, std::vector<int> const& lengths) {
  std::mt19937 engine(n);
  Offsets offsets{0};
  while (offsets.back() < n) {
    offsets.push_back(std::min(n, offsets.back() + lengths[engine() % lengths.size()]));
  }
  return offsets;
}

/// Short, long and mixed segments, and segments that end at the edges of each backend's tiles.
inline std::vector<Offsets> shapes() {
  std::vector<Offsets> all{{0}, {0, 1}, {0, 1, 2}, {0, 0, 3, 3}};
  for (std::vector<int> const& lengths : std::vector<std::vector<int>>{
           {1}, {1, 2, 3, 4, 5, 6, 7}, {0, 0, 0, 0, 37}, {1, 1, 1, 2, 90, 300, 5000}, {70001}}) {
    all.push_back(offsets_from(70001, lengths));
  }
  for (int edge : {256, 2304, 3584, 4608, 5120, 7168, 8192, 16384}) {
    all.push_back({0, edge, 2 * edge - 1, 3 * edge + 1, 5 * edge, 5 * edge, 6 * edge});
  }
  // More empty segments in one place than a tile takes: at the start, inside and at the end.
  Offsets crowded;
  for (int offset : {0, 10, 7168, 16384, 20000}) crowded.insert(crowded.end(), 40000, offset);
  all.push_back(crowded);
  return all;
}

inline Offsets without_empties(Offsets offsets) {
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  return offsets;
}

/// Each item's segment.
inline std::vector<int> parents_of(Offsets const& offsets) {
  std::vector<int> parents(offsets.back(), -1);
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    std::fill(parents.begin() + offsets[s], parents.begin() + offsets[s + 1], int(s));
  }
  return parents;
}

template <class T>
struct ExpectedSegments {
  std::vector<T> inclusive, exclusive, sums;
};

/// Items outside the segments stay as they are.
template <class T, class Op>
ExpectedSegments<T> serial_segments(std::vector<T> const& items, Offsets const& offsets,
                                    Op const& op, T const& first, bool backward = false) {
  ExpectedSegments<T> result{items, items, {}};
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    std::vector<T> const own(items.begin() + offsets[s], items.begin() + offsets[s + 1]);
    auto const scanned = serial_scan(own, op, first, backward);
    std::copy_n(scanned.inclusive.begin(), own.size(), result.inclusive.begin() + offsets[s]);
    std::copy_n(scanned.exclusive.begin(), own.size(), result.exclusive.begin() + offsets[s]);
    result.sums.push_back(scanned.total);
  }
  return result;
}

template <class... Options>
inline constexpr bool is_backward = (std::is_same_v<Options, Upsweep::Impl::Backward> || ...);

}  // namespace Testing
