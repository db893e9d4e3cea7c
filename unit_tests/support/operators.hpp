// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Operators that expose a kernel's mistakes, and the serial scan that results are compared with.

#include <optional>
#include <support/views.hpp>

namespace Testing {

/// The map x -> a x + b.
struct Affine {
  unsigned a, b;
};

/// First the left map, then the right. Does not commute.
struct Compose {
  KOKKOS_FUNCTION Affine operator()(Affine f, Affine g) const {
    return {g.a * f.a, g.a * f.b + g.b};
  }
};

inline std::vector<Affine> random_maps(int64_t n, unsigned seed = 1) {
  std::mt19937 engine(seed);
  std::vector<Affine> maps(n);
  // An odd factor loses nothing, so every map shows in every later result.
  for (Affine& map : maps) map = {unsigned(engine()) | 1U, unsigned(engine())};
  return maps;
}

/// The items from `begin` up to `end`.
struct Interval {
  int begin, end;
};

/// Joins adjacent intervals, and counts every other call: padding, stale scratch, a swap or a gap.
struct Join {
  int* faults;

  KOKKOS_FUNCTION Interval operator()(Interval a, Interval b) const {
    if (a.begin >= a.end || a.end != b.begin || b.begin >= b.end) Kokkos::atomic_inc(faults);
    return {a.begin, b.end};
  }
};

/// Item `i` is the interval from `i` to `i + 1`.
struct UnitIntervals {
  KOKKOS_FUNCTION Interval operator()(int64_t i) const { return {int(i), int(i) + 1}; }
};

template <class T>
struct Expected {
  std::vector<T> inclusive, exclusive;
  T total;
};

/// The oracle. `first` is the init, or the identity if there is none.
template <class T, class Op>
Expected<T> serial_scan(std::vector<T> const& items, Op const& op, T const& first,
                        bool backward = false) {
  Expected<T> result{items, items, first};
  for (std::size_t k = 0; k < items.size(); ++k) {
    std::size_t const i = backward ? items.size() - 1 - k : k;
    result.exclusive[i] = result.total;
    result.total = backward ? op(items[i], result.total) : op(result.total, items[i]);
    result.inclusive[i] = result.total;
  }
  return result;
}

/// Sizes around the first multiples of each of `edges`.
inline std::vector<int64_t> sizes_around(std::initializer_list<int64_t> edges) {
  std::vector<int64_t> sizes{0, 1, 2, 3};
  for (int64_t edge : edges) sizes.insert(sizes.end(), {edge - 1, edge, edge + 1, 2 * edge + 1});
  return sizes;
}

}  // namespace Testing
