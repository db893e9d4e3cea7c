// SPDX-License-Identifier: BSD-3-Clause
#include <support/segments.hpp>
#include <support/sorting.hpp>

#include "matrix.hpp"

namespace Testing {

TEST(SortRows, OfAMatrixAndOfAGraph) {
  constexpr int n = 20000, columns = 50;
  Offsets const offsets = offsets_from(n, {0, 1, 27, 300, 5000});
  auto const entries = random_items(n, 0, columns - 1);
  auto const values = random_items(n, -1., 1.);
  auto const matrix = [&] {
    return Matrix("matrix", int(offsets.size()) - 1, columns, n, to_device(values),
                  to_device(offsets), to_device(entries));
  };
  Matrix const rising = matrix(), falling = matrix();
  Upsweep::sort_rows(Exec(), rising);
  auto const order = order_in_segments(entries, offsets);
  EXPECT_TRUE(holds(rising.graph.entries, picked(entries, order)));
  EXPECT_TRUE(holds(rising.values, picked(values, order)));

  Upsweep::sort_rows(Exec(), falling.graph, Upsweep::descending);
  EXPECT_TRUE(holds(falling.graph.entries,
                    picked(entries, order_in_segments(entries, offsets, std::greater<>()))));
  EXPECT_TRUE(holds(falling.values, values));
  EXPECT_NO_THROW(Upsweep::sort_rows(Exec(), Matrix()));
}

}  // namespace Testing
