// SPDX-License-Identifier: BSD-3-Clause
// Scans and reductions of `by_ranges` and of `padded_rows`.

#include <Upsweep_Segmented.hpp>
#include <support/gaps.hpp>

namespace Testing {

using namespace Upsweep;

TEST(Gaps, RangesOfEveryShape) {
  Workspace const ws{Exec()};
  std::size_t first = 0;
  for (Offsets const& offsets : shapes()) {
    auto const ranges = Ranges::among(offsets, first++ % 2);
    int const n = offsets.back() + 3;
    SCOPED_TRACE(n);
    auto const items = random_items(n, -9, 9);
    auto const expected = serial_ranges(items, std::vector(n, 77), ranges, std::plus(), 5);
    auto const by = by_ranges(to_device(ranges.begins), to_device(ranges.ends));
    auto const in = to_device(items), out = filled(n, 77);
    auto const sums = filled(int64_t(ranges.ends.size()), 77);
    inclusive_scan(ws, in, out, by, init(5));
    EXPECT_TRUE(holds(out, expected.inclusive));
    exclusive_scan(ws, in, out, by, init(5));
    EXPECT_TRUE(holds(out, expected.exclusive));
    segmented_reduce(ws, in, sums, by, init(5));
    EXPECT_TRUE(holds(sums, expected.sums));
  }
}

/// Counts each read of an item in a gap.
struct WatchedIntervals {
  int const* is_real;
  int* faults;

  KOKKOS_FUNCTION Interval operator()(int64_t i) const {
    if (is_real[i] == 0) Kokkos::atomic_inc(faults);
    return is_real[i] != 0 ? UnitIntervals{}(i) : Interval{0, 0};
  }
};

TEST(Gaps, NoSourceOrOperatorSeesAGap) {
  int const n = 30000;
  auto const ranges = Ranges::among(offsets_from(n, {0, 1, 2, 40, 5000}));
  std::vector<int> is_real(n);
  std::vector<Interval> expected(n, {-1, -1});
  for (std::size_t s = 0; s < ranges.ends.size(); ++s) {
    for (int i = ranges.begins[s]; i < ranges.ends[s]; ++i) {
      is_real[i] = 1;
      expected[i] = {i, ranges.ends[s]};
    }
  }
  auto const flags = to_device(is_real), faults = filled(1, 0);
  auto const out = filled(n, Interval{-1, -1});
  inclusive_scan(Exec(), generate(n, WatchedIntervals{flags.data(), faults.data()}), out,
                 by_ranges(to_device(ranges.begins), to_device(ranges.ends)),
                 op(Join{faults.data()}), backward);
  EXPECT_TRUE(holds(out, expected));
  EXPECT_TRUE(holds(faults, {0}));
}

TEST(Gaps, BadRangesAreNamedAndWriteNothing) {
  Workspace const ws{Exec()};
  auto const in = filled(10, 1), out = filled(10, 77);
  auto const expect = [&](std::vector<int> const& begins, std::vector<int> const& ends,
                          char const* role, char const* cause) {
    auto const by = by_ranges(to_device(begins, "b"), to_device(ends, "e"));
    EXPECT_TRUE(throws([&] { inclusive_scan(ws, in, out, by); }, {"inclusive_scan", role, cause}));
    inclusive_scan(ws, in, out, by, deferred);
    EXPECT_TRUE(throws([&] { ws.check(); }, {"inclusive_scan", role, cause}));
    EXPECT_TRUE(holds(out, std::vector(10, 77)));
  };
  expect({-1, 4}, {2, 6}, "begins", "-1 at index 0, which is negative");
  expect({0, 4}, {2, -6}, "ends", "-6 at index 1, which is negative");
  expect({0, 4}, {2, 11}, "ends", "11 at index 1, but the highest allowed is 10");
  expect({0, 4}, {5, 6}, "begins", "4 at index 1, before the end");
  expect({0, 4, 3}, {2, 3, 9}, "ends", "3 at index 1, before its range begins");
  auto const two = filled(2, 0, "two");
  EXPECT_TRUE(throws([&] { inclusive_scan(ws, in, out, by_ranges(two, filled(3, 0))); },
                     {"\"two\" has 2 items", "has 3"}));
  EXPECT_TRUE(throws([&] { segmented_reduce(ws, in, two, by_ranges(filled(2, 0), two), init(5)); },
                     {"overlaps ends"}));
}

TEST(Gaps, RangesMayBeTaken) {
  Scalar<int> const count("count");
  Kokkos::deep_copy(count, 2);
  auto const sums = filled(3, 77);
  segmented_reduce(
      Exec(), filled(10, 1), sums,
      by_ranges(take(to_device<int>({1, 5, -1}), count), take(to_device<int>({3, 9, -1}), count)),
      init(5));
  EXPECT_TRUE(holds(sums, {7, 9, 77}));
}

TEST(Gaps, RowsInEitherLayout) {
  Workspace const ws{Exec()};
  for (auto const& [rows, width] : {std::pair(0, 4), {3, 0}, {900, 7}, {50, 256}, {9, 3001}}) {
    auto const counts = random_items(rows, 0, width);
    auto const items = random_maps(rows * width);
    auto const expected =
        serial_ranges(items, items, Ranges::of_rows(counts, width), Compose{}, Affine{3, 1}, true);
    for (bool by_columns : {false, true}) {
      SCOPED_TRACE(testing::Message() << rows << " x " << width << ", " << by_columns);
      auto const laid_out = [by_columns, r = rows, w = width](std::vector<Affine> const& v) {
        return by_columns ? transposed(v, r, w) : v;
      };
      auto const data = to_device(laid_out(items)), other = to_device(items);
      auto const in = padded_rows(Vector<int const>(to_device(counts)),
                                  table_over<Affine const>(data.data(), rows, width, by_columns));
      auto const sums = filled(rows, Affine{});
      segmented_reduce(ws, in, sums, op(Compose{}), init(Affine{3, 1}), backward);
      EXPECT_TRUE(holds(sums, expected.sums));
      inclusive_scan(ws, in, table_over(other.data(), rows, width), op(Compose{}),
                     init(Affine{3, 1}), backward);
      EXPECT_TRUE(holds(other, expected.inclusive));
      exclusive_scan(ws, in, table_over(data.data(), rows, width, by_columns), op(Compose{}),
                     init(Affine{3, 1}), backward);
      EXPECT_TRUE(holds(data, laid_out(expected.exclusive)));
    }
  }
}

TEST(Gaps, SumsOfRowsHaveTheSameBitsInEachLayoutAndNeverStepDown) {
  for (auto const& [rows, width] : {std::pair(300, 100), {5, 20000}}) {
    auto const counts = random_items(rows, 0, width);
    auto items = random_items(rows * width, 0.F, 1.F);
    for (int i = 0; i < rows * width; ++i) {
      if (i % width >= counts[i / width]) items[i] = std::numeric_limits<float>::infinity();
    }
    auto const right = to_device(items), left = to_device(transposed(items, rows, width));
    for (auto const& table :
         {table_over(right.data(), rows, width), table_over(left.data(), rows, width, true)}) {
      inclusive_scan(Exec(), padded_rows(to_device(counts), table), table);
    }
    auto const sums = to_host(right);
    EXPECT_TRUE(holds(left, transposed(sums, rows, width)));
    for (int r = 0; r < rows; ++r) {
      EXPECT_TRUE(std::is_sorted(&sums[r * width], &sums[r * width] + width));
    }
    print_hash(sums);
  }
}

TEST(Gaps, ReducersOfRows) {
  for (int width : {4, 300}) {
    std::vector<int> items(3 * width, 9);
    std::copy_n(std::vector{1, 5, 0}.begin(), 3, items.begin() + 2 * width);
    auto const data = to_device(items), out = filled(3, 77);
    auto const rows = padded_rows(to_device<int>({2, 0, 3}), table_over(data.data(), 3, width));
    segmented_reduce(Exec(), rows, out, ArgMax{});
    EXPECT_TRUE(holds(out, {0, -1, 1}));
    segmented_reduce(Exec(), rows, out, CountNonzero{});
    EXPECT_TRUE(holds(out, {2, 0, 2}));
  }
}

TEST(Gaps, BadRowsAreNamedAndWriteNothing) {
  Workspace const ws{Exec()};
  auto const data = filled(12, 1.F), result = filled(12, 7.F);
  auto const in = table_over(data.data(), 3, 4), out = table_over(result.data(), 3, 4);
  auto const scan = [&](std::vector<int> const& counts, auto const& table, auto... options) {
    inclusive_scan(ws, padded_rows(to_device(counts, "c"), in), table, options...);
    ws.check();
  };
  EXPECT_TRUE(throws([&] { scan({1, 5, 2}, out); }, {"counts \"c\" has 5 at index 1", "is 4"}));
  EXPECT_TRUE(throws([&] { scan({1, 4, -2}, out, deferred); }, {"counts has -2 at index 2"}));
  EXPECT_TRUE(throws([&] { scan({1, 1, 1, 1}, out); }, {"table", "3 rows, but 4"}));
  EXPECT_TRUE(throws([&] { scan({1}, table_over(result.data(), 3, 3)); }, {"3 columns, but 4"}));
  EXPECT_TRUE(throws([&] { scan({1}, table_over(data.data(), 3, 4, true)); }, {"overlaps table"}));
  EXPECT_TRUE(holds(result, std::vector(12, 7.F)));
}

}  // namespace Testing
