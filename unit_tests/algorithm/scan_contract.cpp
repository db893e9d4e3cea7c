// SPDX-License-Identifier: BSD-3-Clause
// Accumulators, Views as applications hold them, and errors.

#include <Upsweep_Scan.hpp>
#include <numeric>
#include <support/operators.hpp>

namespace Testing {

using namespace Upsweep;

TEST(Scan, InPlaceExclusiveWithInit) {
  auto const v = to_device<int>({3, 1, 4, 1});
  int sum = 0;
  exclusive_scan(Exec(), v, v, init(10), total(sum));
  EXPECT_TRUE(holds(v, {10, 13, 14, 18}));
  EXPECT_EQ(sum, 19);
}

TEST(Scan, EmptyInputStillWritesTotals) {
  Vector<int> const none;
  auto const cell = filled(1, -1);
  Scalar<int> const sum(cell.data());
  exclusive_scan(Exec(), none, none, init(7), total(sum));
  EXPECT_TRUE(holds(sum, {7}));
  inclusive_scan(Exec(), none, none, total(sum), portable);
  EXPECT_TRUE(holds(sum, {0}));
  EXPECT_EQ(reduce(Exec(), none, init(7)), 7);

  auto const offsets = filled(2, -1);
  counts_to_offsets(Exec(), none, offsets);
  EXPECT_TRUE(holds(offsets, {0, -1}));
}

TEST(Scan, TotalIntoAHostView) {
  auto const v = to_device<int>({3, 1, 4});
  Kokkos::View<int, Kokkos::HostSpace> const sum("sum");
  reduce(Exec(), v, total(sum));
  Exec().fence();
  EXPECT_EQ(sum(), 8);
}

TEST(Scan, LiteralInitNarrowsNothing) {
  int64_t const big = int64_t(1) << 40;
  auto const wide = to_device<int64_t>({big, 1, 1});
  inclusive_scan(Exec(), wide, wide, init(0));
  EXPECT_TRUE(holds(wide, {big, big + 1, big + 2}));
  auto const halves = filled(3, 0.5);
  inclusive_scan(Exec(), halves, halves, init(0));
  EXPECT_TRUE(holds(halves, {0.5, 1.0, 1.5}));
}

TEST(Scan, OutputAndTotalWidenTheAccumulator) {
  int64_t const g = 1 << 30;
  auto const counts = to_device<int>({1 << 30, 1 << 30, 1});
  auto const offsets = filled<int64_t>(4, -1);
  counts_to_offsets(Exec(), counts, offsets);
  EXPECT_TRUE(holds(offsets, {0, g, 2 * g, 2 * g + 1}));
  int64_t sum = 0;
  reduce(Exec(), counts, total(sum));
  EXPECT_EQ(sum, 2 * g + 1);
  EXPECT_EQ(reduce(Exec(), counts), INT32_MIN + 1);  // wraps
}

TEST(Scan, IdentitySurvivesANarrowerResult) {
  auto const v = to_device<int>({5, 3});
  int64_t least = 0;
  exclusive_scan(Exec(), v, v, Min{}, total(least));
  EXPECT_TRUE(holds(v, {INT32_MAX, 5}));
  EXPECT_EQ(least, 3);
  exclusive_scan(Exec(), slice(v, 0, 0), v, Min{}, total(least));
  EXPECT_EQ(least, INT64_MAX);
}

struct IsOdd {
  KOKKOS_FUNCTION bool operator()(int64_t i) const { return i % 2 == 1; }
};

TEST(Scan, SumCountsBools) {
  auto const count = reduce(Exec(), generate(1001, IsOdd{}));
  static_assert(std::is_same_v<decltype(count), int64_t const>);
  EXPECT_EQ(count, 500);
}

TEST(Scan, CountsToOffsetsInPlace) {
  auto const v = to_device<int>({2, 0, 3, -1, -1});
  int sum = 0;
  counts_to_offsets(Exec(), slice(v, 0, 3), v, init(1), total(sum));
  EXPECT_TRUE(holds(v, {1, 3, 3, 6, -1}));
  EXPECT_EQ(sum, 6);
}

TEST(Scan, SubviewsAtEveryAlignmentLeaveNeighboursAlone) {
  int64_t const n = 70001;
  auto const items = random_items(n + 8, -9, 9);
  Kokkos::View<int const*, Exec, Kokkos::MemoryTraits<Kokkos::RandomAccess>> const in =
      to_device(items);
  for (int from = 0; from < 4; ++from) {
    for (int to = 0; to < 4; ++to) {
      auto const out = filled(n + 8, -1);
      Kokkos::View<int*, Exec, Kokkos::MemoryUnmanaged> const longer(out.data() + to, n + 4);
      inclusive_scan(Exec(), slice(in, from, from + n), longer);
      std::vector<int> expected(n + 8, -1);
      std::inclusive_scan(&items[from], &items[from + n], &expected[to]);
      ASSERT_TRUE(holds(out, expected)) << from << " to " << to;
    }
  }
}

TEST(Scan, OneColumnIntoTheNext) {
  int64_t const n = 50001;
  auto expected = random_items(3 * n, -9, 9);
  auto const storage = to_device(expected);
  Kokkos::View<int**, Kokkos::LayoutRight, Exec> const matrix(storage.data(), n, 3);
  auto const column = [&](int c) { return Kokkos::subview(matrix, Kokkos::ALL, c); };
  inclusive_scan(Exec(), column(0), column(1));
  for (int64_t i = 0; i < n; ++i) {
    expected[3 * i + 1] = expected[3 * i] + (i > 0 ? expected[3 * i - 2] : 0);
  }
  EXPECT_TRUE(holds(storage, expected));

  // A row crosses a column, unless it starts beside it.
  auto const row = Kokkos::subview(matrix, 1, std::pair(0, 2));
  EXPECT_TRUE(throws([&] { inclusive_scan(Exec(), row, column(1)); }, {"overlaps"}));
  inclusive_scan(Exec(), row, column(2));
  expected[2] = expected[3];
  expected[5] = expected[3] + expected[4];
  EXPECT_TRUE(holds(storage, expected));
}

TEST(Scan, BadArgumentsThrowBeforeAnythingIsWritten) {
  auto const in = to_device<int>({1, 2, 3, 4}, "source");
  auto const out = filled(3, -1, "target");
  int sum = -1;
  EXPECT_TRUE(throws([&] { exclusive_scan(Exec(), in, out, total(sum)); },
                     {"Upsweep::exclusive_scan", "\"target\" has 3", "4 are needed"}));
  EXPECT_TRUE(throws([&] { counts_to_offsets(Exec(), slice(in, 0, 3), out); },
                     {"Upsweep::counts_to_offsets", "\"target\" has 3", "4 are needed"}));
  EXPECT_TRUE(throws([&] { inclusive_scan(Exec(), slice(in, 0, 3), slice(in, 1, 4)); },
                     {"\"source\"", "overlaps"}));
  EXPECT_TRUE(
      throws([&] { inclusive_scan(Exec(), slice(in, 1, 4), slice(in, 0, 3)); }, {"overlaps"}));
  EXPECT_TRUE(throws([&] { inclusive_scan(Exec(), in, in, total(Kokkos::subview(in, 3))); },
                     {"total", "overlaps"}));
  Vector<int64_t> const wider(reinterpret_cast<int64_t*>(in.data()), 2);
  EXPECT_TRUE(throws([&] { inclusive_scan(Exec(), slice(in, 0, 2), wider); }, {"overlaps"}));
  EXPECT_TRUE(throws([&] { reduce(Exec(), generate(-5, IsOdd{})); }, {"negative length, -5"}));
  EXPECT_TRUE(holds(in, {1, 2, 3, 4}));
  EXPECT_TRUE(holds(out, {-1, -1, -1}));
  EXPECT_EQ(sum, -1);
}

TEST(Scan, TotalMayFollowTheOutputInOneView) {
  auto const v = to_device<int>({1, 2, 3, -1});
  exclusive_scan(Exec(), slice(v, 0, 3), v, total(Kokkos::subview(v, 3)));
  EXPECT_TRUE(holds(v, {0, 1, 3, 6}));
}

}  // namespace Testing
