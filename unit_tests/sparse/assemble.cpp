// SPDX-License-Identifier: BSD-3-Clause
#include <map>
#include <support/events.hpp>
#include <support/sorting.hpp>

#include "matrix.hpp"

namespace Testing {

using namespace Upsweep;

/// Assembles whole numbers, whose sums are exact, and compares with `std::map`.
void expect_assembled(std::vector<int> const& rows, std::vector<int> const& columns, int m, int n) {
  auto const numbers = random_items(rows.size(), -9, 9);
  std::vector<double> const values(numbers.begin(), numbers.end());
  std::map<std::pair<int, int>, std::pair<double, double>> cells;  // the sum, and the last value
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] < 0 || columns[i] < 0) continue;
    auto& cell = cells[{rows[i], columns[i]}];
    cell = {cell.first + values[i], values[i]};
  }
  std::vector<int> row_map(m + 1), entries;
  std::vector<double> sums, lasts;
  for (auto const& [at, cell] : cells) {
    ++row_map[at.first + 1];
    entries.push_back(at.second);
    sums.push_back(cell.first);
    lasts.push_back(cell.second);
  }
  std::partial_sum(row_map.begin(), row_map.end(), row_map.begin());

  Matrix matrix;
  AssemblyPlan plan;
  assemble(Exec(), to_device(rows), to_device(columns), to_device(values), m, n, matrix, plan,
           drop_negative);
  EXPECT_EQ(std::pair(matrix.numRows(), matrix.numCols()), std::pair(m, n));
  EXPECT_TRUE(holds(matrix.graph.row_map, row_map));
  EXPECT_TRUE(holds(matrix.graph.entries, entries));
  EXPECT_TRUE(holds(matrix.values, sums));
  reassemble(Exec(), plan, to_device(values), matrix, Last{});
  EXPECT_TRUE(holds(matrix.values, lasts));
}

TEST(Assemble, EveryShape) {
  expect_assembled({}, {}, 3, 4);
  expect_assembled({}, {}, 0, 0);
  expect_assembled({-1, 0, -1}, {99, -1, -1}, 1, 1);
  expect_assembled({2, 1, 2, 2}, {3, 0, 0, 3}, 4, 4);
  expect_assembled(std::vector(70001, 5), std::vector(70001, 0), 9, 1);
  expect_assembled(random_items(70001, -1, 255), random_items(70001, -1, 63, 2), 256, 64);
  expect_assembled(random_items(5000, 0, 99999), random_items(5000, 0, INT32_MAX - 1, 2), 100000,
                   INT32_MAX);
}

TEST(Assemble, ReassemblyRepeatsTheBitsWithoutWaiting) {
  Exec const exec = new_instance();
  Workspace const ws{exec};
  auto const values = to_device(random_items(200000, -1., 1.));
  auto const rows = to_device(random_items(200000, 0, 29));
  auto const columns = to_device(random_items(200000, 0, 29, 2));
  Matrix once, planned;
  AssemblyPlan plan;
  assemble(ws, rows, columns, values, 30, 30, once);
  assemble(ws, rows, columns, filled(200000, 0.), 30, 30, planned, plan);
  Events const events = events_of([&] { reassemble(ws, plan, values, planned, unchecked); });
  expect_tidy(events, exec);
  EXPECT_TRUE(events.fences.empty());
  EXPECT_TRUE(holds(planned.values, to_host(once.values)));
  print_hash(to_host(once.values));
}

TEST(Assemble, ReproducibleSumsKeepASmallTerm) {
  auto const cell = filled(3, 0);
  Matrix matrix;
  assemble(Exec(), cell, cell, to_device<double>({0x1p60, 1, -0x1p60}), 1, 1, matrix, reproducible);
  EXPECT_TRUE(holds(matrix.values, {1}));
}

TEST(Assemble, ErrorsLeaveTheMatrix) {
  Matrix matrix;
  AssemblyPlan plan;
  auto const two = to_device<int>({0, 1});
  assemble(Exec(), two, two, filled(2, 4.), 2, 2, matrix, plan);
  EXPECT_TRUE(throws(
      [&] {
        assemble(Exec(), two, to_device<int>({0, 2}), filled(2, 1.), 2, 2, matrix, plan);
      },
      {"assemble", "triplet 1 is at (1, 2)", "2 by 2"}));
  EXPECT_TRUE(throws([&] { assemble(Exec(), two, two, filled(3, 1., "v"), 2, 2, matrix); },
                     {"\"v\" has 3"}));
  EXPECT_TRUE(
      throws([&] { assemble(Exec(), two, two, filled(2, 1.), -2, 2, matrix); }, {"-2 by 2"}));
  EXPECT_TRUE(throws([&] { reassemble(Exec(), plan, filled(3, 1.), matrix); }, {"2 triplets"}));
  EXPECT_TRUE(throws([&] { reassemble(Exec(), plan, filled(2, 1.), Matrix()); }, {"0 entries"}));
  EXPECT_TRUE(throws(
      [&] {
        assemble(Exec(), two, to_device<int>({0, -1}), filled(2, 1.), 2, 2, matrix);
      },
      {"triplet 1 is at (1, -1)", "drop_negative"}));

  Workspace const ws{Exec()};
  // A matrix of the same pattern may have arrays of its own.
  Matrix other;
  assemble(Exec(), two, two, filled(2, 0.), 2, 2, other);
  reassemble(Exec(), plan, filled(2, 5.), other);
  EXPECT_TRUE(holds(other.values, {5, 5}));
  for (auto const& rows : {to_device<int>({1, 0}), to_device<int>({0, 0})}) {
    assemble(Exec(), rows, two, filled(2, 0.), 2, 2, other);
    EXPECT_TRUE(
        throws([&] { reassemble(Exec(), plan, filled(2, 1.), other); }, {"another pattern"}));
    reassemble(ws, plan, filled(2, 1.), other, deferred);
    EXPECT_TRUE(throws([&] { ws.check(); }, {"Upsweep::reassemble", "another pattern"}));
    EXPECT_TRUE(holds(other.values, {0, 0}));
  }
  EXPECT_TRUE(holds(matrix.values, {4, 4}));
  reassemble(ws, plan, filled(2, 6.), matrix, deferred);
  ws.check();
  EXPECT_TRUE(holds(matrix.values, {6, 6}));
}

}  // namespace Testing
