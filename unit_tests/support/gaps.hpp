// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Segments with gaps, and the oracle for them.

#include <support/segments.hpp>

namespace Testing {

struct Ranges {
  std::vector<int> begins, ends;

  /// Every other segment of `offsets`, from the `first` on.
  static Ranges among(Offsets const& offsets, std::size_t first = 0) {
    Ranges ranges;
    for (std::size_t s = first; s + 1 < offsets.size(); s += 2) {
      ranges.begins.push_back(offsets[s]);
      ranges.ends.push_back(offsets[s + 1]);
    }
    return ranges;
  }

  /// The rows of a table in `LayoutRight`.
  static Ranges of_rows(std::vector<int> const& counts, int width) {
    Ranges ranges;
    for (int r = 0; r < int(counts.size()); ++r) {
      ranges.begins.push_back(r * width);
      ranges.ends.push_back(r * width + counts[r]);
    }
    return ranges;
  }
};

/// A scan leaves the items in the gaps as they are in `out`.
template <class T, class Op>
ExpectedSegments<T> serial_ranges(std::vector<T> const& items, std::vector<T> const& out,
                                  Ranges const& ranges, Op const& op, T const& first,
                                  bool backward = false) {
  ExpectedSegments<T> result{out, out, {}};
  for (std::size_t s = 0; s < ranges.begins.size(); ++s) {
    int const begin = ranges.begins[s];
    std::vector<T> const own(items.begin() + begin, items.begin() + ranges.ends[s]);
    auto const scanned = serial_scan(own, op, first, backward);
    std::copy_n(scanned.inclusive.begin(), own.size(), result.inclusive.begin() + begin);
    std::copy_n(scanned.exclusive.begin(), own.size(), result.exclusive.begin() + begin);
    result.sums.push_back(scanned.total);
  }
  return result;
}

template <class T>
using StridedTable = Kokkos::View<T**, Kokkos::LayoutStride, Exec::memory_space>;

/// A table over `data`, which holds it row after row or column after column.
template <class T>
StridedTable<T> table_over(T* data, int64_t rows, int64_t width, bool by_columns = false) {
  return StridedTable<T>(data, by_columns ? Kokkos::LayoutStride(rows, 1, width, rows)
                                          : Kokkos::LayoutStride(rows, width, width, 1));
}

template <class T>
std::vector<T> transposed(std::vector<T> const& items, int64_t rows, int64_t width) {
  std::vector<T> result = items;
  for (int64_t i = 0; i < rows * width; ++i) result[i % width * rows + i / width] = items[i];
  return result;
}

}  // namespace Testing
