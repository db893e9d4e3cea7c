// SPDX-License-Identifier: BSD-3-Clause
// The forms of the arguments of `find_pairs`, its options, and its errors.

#include <support/events.hpp>
#include <support/pairs.hpp>

namespace Testing {

using namespace Upsweep;
using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;

struct OtherKindOrClose {
  KOKKOS_FUNCTION bool operator()(int i, int j, double r2) const {
    return (i + j) % 2 == 1 || r2 < 0.5;
  }
};

struct WithMark {
  int64_t mark;

  KOKKOS_FUNCTION int64_t operator()(int i, int j) const { return i % 2 == 1 ? j + mark : j; }
};

/// Row `r` has `r` items, from 10 on.
struct Stairs {
  KOKKOS_FUNCTION void operator()(int64_t r, RowWriter<int>& add) const {
    for (int k = 0; k < 5; ++k) add(10 + k, k < r);
  }
};

class PairOptions : public testing::Test {
 protected:
  template <class Layout>
  auto matrix(int columns = 3) const {
    Kokkos::View<double**, Layout, Exec::memory_space> view("x", points.size(), columns);
    std::vector<double> items(view.size());
    for (std::size_t k = 0; k < 3 * points.size(); ++k) {
      items[k / 3 * view.stride(0) + k % 3 * view.stride(1)] = points[k / 3][k % 3];
    }
    copy_bytes<Exec::memory_space, Kokkos::HostSpace>(view.data(), items.data(), 8 * items.size());
    return view;
  }

  testing::AssertionResult kept(std::initializer_list<char const*> parts) const {
    return throws([&] { ws.check(); }, parts);
  }

  Workspace<Exec> const ws{Exec()};
  Box<3> const box{.high = {9, 2, 2}, .periodic = {true, false, false}};
  Cloud<3> points{{0.25, 0, 0}, {1, 0, 0}, {1.5, 0, 0}, {8.5, 0, 0}, {1, 0.5, 0}, {5, 0, 0}};
  Lists const expected{{3, 1, 4}, {0, 4, 2}, {1, 4}, {0}, {0, 1, 2}, {}};
  Vector<Kokkos::Array<double, 3>> const x = to_device(points);
  OneToMany<int> rows;
};

TEST_F(PairOptions, PositionsAndRowsMayHaveAnyLayout) {
  find_pairs(ws, x, box, 1, rows);
  EXPECT_EQ(lists_of(rows), expected);
  auto const by_columns = padded_table<LayoutLeft>(6, 3);
  EXPECT_EQ(parts_of(find_pairs(ws, matrix<LayoutRight>(), box, 1, by_columns)),
            (Parts{6, 3, true}));
  EXPECT_EQ(lists_of(by_columns), expected);
  auto const by_rows = padded_table<LayoutRight>(6, 4);
  find_pairs(Exec(), matrix<LayoutLeft>(), box, 1, by_rows);
  EXPECT_EQ(lists_of(by_rows), expected);
  find_pairs(ws, Kokkos::subview(matrix<LayoutRight>(5), Kokkos::ALL, std::pair(0, 3)), box, 1,
             rows);
  EXPECT_EQ(lists_of(rows), expected);
  find_pairs(ws, Kokkos::subview(matrix<LayoutRight>(), Kokkos::ALL, std::pair(0, 2)),
             Box<2>{.high = {9, 2}, .periodic = {true, false}}, 1, rows);
  EXPECT_EQ(lists_of(rows), expected);
}

TEST_F(PairOptions, KeepFiltersAndStoreReplaces) {
  find_pairs(ws, x, box, 1, rows, keep(OtherKindOrClose{}), store(WithMark{100}));
  EXPECT_EQ(lists_of(rows), (Lists{{3, 1}, {100, 104, 102}, {1}, {100}, {1}, {}}));
  EXPECT_TRUE(throws(
      [&] {
        find_pairs(ws, x, box, 1, rows, keep(OtherKindOrClose{}), store(WithMark{1LL << 31}));
      },
      {"row 1 does not fit"}));
  EXPECT_EQ(lists_of(rows), Lists(6));
}

TEST_F(PairOptions, ShiftsFollowAPaddedTable) {
  Kokkos::View<std::int8_t***, LayoutRight, Exec::memory_space> const images("images", 6, 3, 3);
  auto const table = padded_table<LayoutLeft>(6, 3);
  find_pairs(ws, x, box, 1, table, shifts(images));
  std::vector<std::int8_t> wanted(54);
  wanted[0] = -1;
  wanted[27] = 1;
  EXPECT_TRUE(holds(images, wanted));

  points[3][0] += 9 * 300;
  EXPECT_TRUE(throws([&] { find_pairs(ws, to_device(points), box, 1, table, shifts(images)); },
                     {"shifts are too narrow for -301"}));
  EXPECT_TRUE(
      throws([&] { find_pairs(ws, x, box, 1, padded_table<LayoutLeft>(6, 4), shifts(images)); },
             {"\"images\" has 3 columns, but the table has 4"}));
  Kokkos::View<int* [3], Exec::memory_space> const few("few", 11);
  EXPECT_TRUE(throws([&] { find_pairs(ws, x, box, 1, rows, shifts(few)); }, {"11 items, but 12"}));
}

TEST_F(PairOptions, WhatFitsCoversTheShiftsOfAPaddedTable) {
  using Images = Kokkos::View<std::int8_t***, LayoutRight, Exec::memory_space>;
  auto const table = padded_table<LayoutLeft>(6, 4);
  auto const needed_with = [&](Images const& images) {
    return parts_of(find_pairs(ws, x, box, 1, table, shifts(images), what_fits));
  };
  EXPECT_EQ(needed_with(Images()), (Parts{6, 3, false}));
  EXPECT_EQ(needed_with(Images("enough", 6, 3, 3)), (Parts{6, 3, true}));
  Images const first("first", 6, 1, 3);
  EXPECT_EQ(needed_with(first), (Parts{6, 3, false}));
  std::vector<std::int8_t> wanted(18);
  wanted[0] = -1;
  wanted[9] = 1;
  EXPECT_TRUE(holds(first, wanted));
  EXPECT_TRUE(holds(table.counts, {3, 3, 2, 1, 3, 0}));
}

TEST_F(PairOptions, ANarrowTableIsAnErrorUnlessWhatFits) {
  auto const table = padded_table<LayoutRight>(6, 2);
  EXPECT_TRUE(
      throws([&] { find_pairs(ws, x, box, 1, table); }, {"2 columns, but the longest row has 3"}));
  EXPECT_EQ(parts_of(find_pairs(ws, x, box, 1, table, what_fits)), (Parts{6, 3, false}));
  EXPECT_TRUE(holds(table.counts, {3, 3, 2, 1, 3, 0}));
  EXPECT_EQ(lists_of(table), (Lists{{3, 1}, {0, 4}, {1, 4}, {0}, {0, 1}, {}}));
  find_pairs(ws, x, box, 1, table, deferred);
  EXPECT_TRUE(kept({"find_pairs", "the longest row has 3"}));
  EXPECT_TRUE(holds(table.counts, {2, 2, 2, 1, 2, 0}));
  EXPECT_TRUE(throws([&] { find_pairs(ws, x, box, 1, padded_table<LayoutRight>(5, 3)); },
                     {"5 items, but 6"}));
  EXPECT_TRUE(throws(
      [&] {
        find_pairs(ws, filled(200, points[0]), box, 1,
                   padded_table<LayoutRight, std::int8_t>(200, 200));
      },
      {"too narrow a type for a row of 199"}));
}

TEST_F(PairOptions, BuildRowsFillsAPaddedTable) {
  auto const table = padded_table<LayoutLeft>(4, 2);
  EXPECT_EQ(parts_of(build_rows(ws, 3, Stairs{}, table)), (Parts{3, 2, true}));
  EXPECT_EQ(lists_of(table), (Lists{{}, {10}, {10, 11}, {}}));
  EXPECT_TRUE(
      throws([&] { build_rows(Exec(), 4, Stairs{}, table); }, {"build_rows", "longest row has 3"}));
  build_rows(ws, 4, Stairs{}, table, what_fits, deferred);
  ws.check();
  EXPECT_TRUE(holds(table.counts, {0, 1, 2, 3}));
}

TEST_F(PairOptions, BadArgumentsNameTheirCauseAndLeaveTheRows) {
  find_pairs(ws, x, box, 1, rows);
  auto const fails = [&](Box<3> const& with, double cutoff, char const* cause) {
    return throws([&] { find_pairs(ws, to_device(points), with, cutoff, rows); },
                  {"find_pairs", cause});
  };
  for (double cutoff : {0., -1., double(NAN), double(INFINITY)})
    EXPECT_TRUE(fails(box, cutoff, "must be positive"));
  EXPECT_TRUE(fails(box, 1e9, "images of the box"));
  EXPECT_TRUE(fails({.high = {1, 0, 1}}, 1, "volume: axis 1"));
  EXPECT_TRUE(fails({.high = {1, 1, NAN}}, 1, "volume: axis 2"));
  EXPECT_TRUE(fails({.high = {1, 1, 1}, .tilt = {INFINITY, 0, 0}}, 1, "tilt"));
  EXPECT_TRUE(throws([&] { find_pairs(ws, x, box, 1, rows, owned(7)); }, {"owned is 7"}));
  EXPECT_TRUE(throws([&] { find_pairs(ws, matrix<LayoutLeft>(4), box, 1, rows); }, {"4 columns"}));
  points[4][0] = 1e20;
  EXPECT_TRUE(fails(box, 1, "index 4 that is too far"));
  for (double bad : {double(NAN), -double(INFINITY)}) {
    points[2][1] = bad;
    EXPECT_TRUE(fails(box, 1, "NaN or infinite at index 2"));
  }
  EXPECT_TRUE(throws([&] { find_pairs(Exec(), to_device(points), box, 1, rows); }, {"at index 2"}));
  EXPECT_EQ(lists_of(rows), expected);
}

TEST_F(PairOptions, ADeferredCallNeitherWaitsNorAllocates) {
  find_pairs(ws, x, box, 1, rows, deferred);
  EXPECT_TRUE(kept({"room for 0 items, but 12"}));
  find_pairs(ws, x, box, 1, rows);

  Scalar<int> const count("count");
  Kokkos::deep_copy(count, 4);
  auto const build = [&] { find_pairs(ws, take(x, count), box, 1, rows, owned(2), deferred); };
  build();
  Events const events = events_of(build);
  EXPECT_TRUE(events.fences.empty() && events.allocations.empty());
  EXPECT_EQ(lists_of(rows), (Lists{{3, 1}, {0, 2}}));

  points[1][2] = NAN;
  find_pairs(ws, to_device(points), box, 1, rows, deferred);
  EXPECT_TRUE(kept({"NaN or infinite at index 1"}));
  EXPECT_EQ(lists_of(rows), (Lists{{3, 4}, {}, {4}, {0}, {0, 2}, {}}));
}

TEST_F(PairOptions, SortByCellIsStable) {
  auto const order = filled(6, -1);
  sort_by_cell(ws, x, box, 1, order);
  EXPECT_TRUE(holds(order, {0, 1, 4, 2, 5, 3}));
  points[5][0] = NAN;
  EXPECT_TRUE(throws([&] { sort_by_cell(Exec(), to_device(points), box, 1, order); },
                     {"sort_by_cell", "index 5"}));
  EXPECT_TRUE(holds(order, {0, 1, 4, 2, 5, 3}));
  sort_by_cell(ws, to_device(points), box, 1, order, deferred);
  EXPECT_TRUE(kept({"index 5"}));
  EXPECT_TRUE(holds(order, {0, 1, 4, 2, 3, 5}));
}

}  // namespace Testing
