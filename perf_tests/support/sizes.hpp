// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The sizes of one rank of a molecular dynamics code: its atoms, and the cells that they lie in.

#include <support/data.hpp>

namespace Bench {

/// Of keys that are nearly sorted, one in 16 has moved on to the next row. The other three are
/// random: over all rows, with a third in one row, or over one row in 32.
enum class Spread { nearly_sorted, random, hot_row, long_rows };

struct Shape {
  int64_t items;
  int rows;
  Spread spread = Spread::nearly_sorted;

  std::string name() const {
    char const* const spreads[] = {"nearly sorted", "random", "one hot row", "long rows"};
    return std::to_string(items) + " in " + std::to_string(rows) + ", " + spreads[int(spread)];
  }

  Shape with(Spread other) const { return {items, rows, other}; }
};

inline Vector<int> keys_of(Shape s) {
  return tabulate<int>(
      s.items, KOKKOS_LAMBDA(int64_t i) {
        int64_t key = scramble(i);
        if (s.spread == Spread::nearly_sorted) key = i * s.rows / s.items + int(key % 16 == 0);
        if (s.spread == Spread::hot_row && scramble(s.items + i) % 3 == 0) key = 0;
        if (s.spread == Spread::long_rows) key = key % s.rows / 32 * 32;
        return key % s.rows;
      });
}

inline constexpr Shape rank_sizes[] = {
    {rank_items[0], 1728}, {rank_items[1], 13824}, {rank_items[2], 216000}};

}  // namespace Bench
