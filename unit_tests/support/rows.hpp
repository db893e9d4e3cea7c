// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <support/sorting.hpp>

namespace Testing {

using Lists = std::vector<std::vector<int>>;

/// The oracle of grouping.
template <class Key>
Lists lists_by_key(std::vector<Key> const& keys, int64_t rows) {
  Lists lists(rows);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i] >= 0 && keys[i] < rows) lists[keys[i]].push_back(int(i));
  }
  return lists;
}

/// Also checks that the structure is valid.
template <class Rows>
Lists lists_of(Rows const& rows) {
  auto const offsets = to_host(rows.offsets());
  auto const content = to_host(rows.content());
  bool const valid = int64_t(offsets.size()) == rows.num_rows() + 1 && offsets[0] == 0 &&
                     std::is_sorted(offsets.begin(), offsets.end()) &&
                     std::size_t(offsets.back()) == content.size();
  EXPECT_TRUE(valid);
  Lists lists;
  for (int64_t r = 0; valid && r < rows.num_rows(); ++r) {
    lists.emplace_back(content.begin() + offsets[r], content.begin() + offsets[r + 1]);
  }
  return lists;
}

template <class Needed>
std::vector<int64_t> parts_of(Needed const& needed) {
  return {needed.rows, needed.items, needed.fits};
}

using Parts = std::vector<int64_t>;

}  // namespace Testing
