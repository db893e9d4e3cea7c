// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/shares.hpp>

namespace Testing {

/// Some rows of an array of 2 by 3 maps a row, with its axes in one of three orders in memory.
struct RowBlock {
  using Cube = Kokkos::View<Affine***, Kokkos::LayoutStride, Exec::memory_space>;
  int64_t rows;
  std::array<int64_t, 3> strides;
  Vector<Affine> memory;

  RowBlock(std::vector<Affine> const& items, int order)
      : rows(std::ssize(items) / 6),
        strides(std::array<std::array<int64_t, 3>, 3>{
            {{6, 3, 1}, {1, rows, 2 * rows}, {6, 1, 2}}}[order]) {
    auto placed = items;
    for (int64_t i = 0; i < 6 * rows; ++i) placed[place(i)] = items[i];
    memory = to_device(placed);
  }

  int64_t place(int64_t i) const {
    return i / 6 * strides[0] + i / 3 % 2 * strides[1] + i % 3 * strides[2];
  }

  Cube view() const {
    return Cube(memory.data(),
                Kokkos::LayoutStride(rows, strides[0], 2, strides[1], 3, strides[2]));
  }

  std::vector<Affine> items() const {
    auto const placed = to_host(memory);
    auto result = placed;
    for (int64_t i = 0; i < 6 * rows; ++i) result[i] = placed[place(i)];
    return result;
  }
};

/// The scans of the columns of a row-major matrix, whose totals are the `sums`.
template <class T, class Op>
ExpectedSegments<T> serial_columns(std::vector<T> const& items, int64_t columns, Op const& op,
                                   T first, bool reverse) {
  ExpectedSegments<T> result{items, items, {}};
  for (int64_t c = 0; c < columns; ++c) {
    std::vector<T> column;
    for (int64_t i = c; i < std::ssize(items); i += columns) column.push_back(items[i]);
    auto const scanned = serial_scan(column, op, first, reverse);
    for (int64_t r = 0; r < std::ssize(column); ++r) {
      result.inclusive[r * columns + c] = scanned.inclusive[r];
      result.exclusive[r * columns + c] = scanned.exclusive[r];
    }
    result.sums.push_back(scanned.total);
  }
  return result;
}

TEST(AlongOverRanks, RanksMayHaveDifferentLayouts) {
  auto const ranks = world();
  Affine const start{3, 5};
  for (int64_t rows : {0, 3, 3001}) {
    auto const maps = random_maps(6 * rows);
    auto const expected = serial_columns(maps, 6, Compose{}, start, true);
    int order = rank_in();
    for (Share const& share : divisions(rows)) {
      Share const items{6 * share.begin, 6 * share.end};
      RowBlock const block(items.of(maps), ++order % 3);
      auto const sums = filled(6, Affine{});
      Kokkos::View<Affine**, Kokkos::LayoutRight, Exec::memory_space> const totals(sums.data(), 2,
                                                                                   3);
      exclusive_scan(ranks, block.view(), block.view(), along(0), op(Compose{}), init(start),
                     backward, total(totals));
      EXPECT_TRUE(same(block.items(), items.of(expected.exclusive)));
      EXPECT_TRUE(holds(sums, expected.sums));
    }
  }
}

TEST(AlongOverRanks, MatricesAreScannedAndReduced) {
  using Matrix = Kokkos::View<int**, Kokkos::LayoutRight, Exec::memory_space>;
  auto const ranks = world();
  // A row of these is longer than the messages that MPI sends without waiting.
  for (int64_t columns : {1, 5, 20001}) {
    int64_t const rows = 200000 / columns;
    auto const items = random_items(rows * columns, -9, 9);
    auto const expected = serial_columns(items, columns, Sum{}, 0, false);
    for (Share const& share : divisions(rows)) {
      Share const own{columns * share.begin, columns * share.end};
      auto const memory = to_device(own.of(items));
      Matrix const matrix(memory.data(), share.size(), columns);
      auto const sums = filled(columns, -1);
      segmented_reduce(ranks, matrix, sums, along(0));
      EXPECT_TRUE(holds(sums, expected.sums));
      inclusive_scan(ranks, matrix, matrix, along(0));
      EXPECT_TRUE(holds(memory, own.of(expected.inclusive)));
    }
  }

  auto const ones = filled(6, 1);
  Matrix const matrix(ones.data(), 2, 3);
  inclusive_scan(ranks, matrix, matrix, along(1));
  EXPECT_TRUE(holds(ones, {1, 2, 3, 1, 2, 3}));
  bool const last = rank_in() + 1 == world_size();
  EXPECT_TRUE(
      throws([&] { inclusive_scan(ranks, matrix, matrix, along(last ? 2 : 0)); }, {"no axis 2"}));
  if (world_size() == 1) return;
  Matrix const other(ones.data(), last ? 3 : 2, last ? 2 : 3);
  EXPECT_TRUE(throws([&] { inclusive_scan(ranks, other, other, along(0)); }, {"extents of a row"}));
}

}  // namespace Testing
