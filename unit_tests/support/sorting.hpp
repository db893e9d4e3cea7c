// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The oracle for sorts, and inputs that are awkward for them.

#include <algorithm>
#include <numeric>
#include <support/views.hpp>

namespace Testing {

template <class T, class Less = std::less<>>
std::vector<int> stable_order(std::vector<T> const& keys, Less const& less = {}) {
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return less(keys[a], keys[b]); });
  return order;
}

template <class T>
std::vector<T> picked(std::vector<T> const& items, std::vector<int> const& order) {
  std::vector<T> result;
  result.reserve(order.size());
  for (int i : order) result.push_back(items[i]);
  return result;
}

inline std::vector<int> indices_below(int64_t n) {
  std::vector<int> indices(n);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// The permutation that sorts each segment, and leaves the other items.
template <class T, class Less = std::less<>>
std::vector<int> order_in_segments(std::vector<T> const& keys, std::vector<int> const& offsets,
                                   Less const& less = {}) {
  auto order = indices_below(std::ssize(keys));
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    std::stable_sort(order.begin() + offsets[s], order.begin() + offsets[s + 1],
                     [&](int a, int b) { return less(keys[a], keys[b]); });
  }
  return order;
}

/// Every `stride`th item of `v`, from `first` on.
template <class T>
auto every(Vector<T> const& v, int64_t first, int64_t stride) {
  int64_t const n = (int64_t(v.size()) - first + stride - 1) / stride;
  return Kokkos::View<T*, Kokkos::LayoutStride, Exec::memory_space>(
      v.data() + first, Kokkos::LayoutStride(n, stride));
}

struct ByLastDigit {
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

/// An item too large to travel with its key.
template <int Words>
struct Bulky {
  int words[Words];

  static std::vector<Bulky> tagged(std::vector<int> const& tags) {
    std::vector<Bulky> items(tags.size());
    for (std::size_t i = 0; i < tags.size(); ++i)
      std::iota(items[i].words, items[i].words + Words, tags[i]);
    return items;
  }
};

}  // namespace Testing
