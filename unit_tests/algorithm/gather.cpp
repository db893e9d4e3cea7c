// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Sort.hpp>
#include <support/sorting.hpp>

namespace Testing {

using namespace Upsweep;

TEST(Gather, InPlaceAndUndoneByScatter) {
  auto const items = random_items(70001, -9., 9.);
  auto const order = stable_order(items);
  auto const v = to_device(items);
  gather(Exec(), v, to_device(order), v);
  EXPECT_TRUE(holds(v, picked(items, order)));
  scatter(Exec(), v, to_device(order), v);
  EXPECT_TRUE(holds(v, items));
}

TEST(Gather, RowsInEveryLayout) {
  using Matrix = Kokkos::View<int**, Kokkos::LayoutStride, Exec::memory_space>;
  constexpr int rows = 500;
  auto const order = stable_order(random_items(rows, 0, 99));
  for (int columns : {1, 3, 70}) {
    int const size = (rows + 1) * (columns + 1);
    for (auto [down, across] : {std::pair(columns + 1, 1), {1, rows + 1}}) {
      auto const items = indices_below(size);
      auto expected = items;
      for (int r = 0; r < rows; ++r) {
        for (int c = 0; c < columns; ++c)
          expected[r * down + c * across] = order[r] * down + c * across;
      }
      auto const v = to_device(items);
      Matrix const matrix(v.data(), Kokkos::LayoutStride(rows, down, columns, across));
      gather(Exec(), matrix, to_device(order), matrix);
      EXPECT_TRUE(holds(v, expected));
      scatter(Exec(), matrix, to_device(order), matrix);
      EXPECT_TRUE(holds(v, items));
    }
  }
}

TEST(Gather, SomeRowsIntoAnotherLayout) {
  auto const v = to_device(indices_below(12));
  Kokkos::View<int const* [3], Kokkos::LayoutRight, Exec::memory_space> const in(v.data(), 4);
  Kokkos::View<double**, Kokkos::LayoutLeft, Exec::memory_space> const out("out", 3, 3);
  gather(Exec(), in, to_device<int>({3, 1}), out);
  EXPECT_TRUE(holds(out, {9, 3, 0, 10, 4, 0, 11, 5, 0}));
  EXPECT_TRUE(
      throws([&] { gather(Exec(), in, filled(4, 0), out); }, {"\"out\" has a length of 3"}));
}

template <class Layout>
using Tensors = Kokkos::View<int** [3][2], Layout, Exec::memory_space>;

/// Item `k` of row `r`, in the order of a row-major View, is `100 * r + k`.
template <class Layout>
Tensors<Layout> numbered_tensors(int rows) {
  Tensors<Layout> view("tensors", rows, 4);
  Kokkos::parallel_for(
      rows * 24,
      KOKKOS_LAMBDA(int i) { view(i / 24, i / 6 % 4, i / 2 % 3, i % 2) = i / 24 * 100 + i % 24; });
  return view;
}

TEST(Gather, RowsOfAnyRank) {
  constexpr int rows = 300;
  auto const keys = random_items(rows, 0, 99);
  auto const order = to_device(stable_order(keys));
  std::vector<int> expected;
  for (int r : stable_order(keys)) {
    for (int k = 0; k < 24; ++k) expected.push_back(100 * r + k);
  }
  auto const left = numbered_tensors<Kokkos::LayoutLeft>(rows);
  auto const right = numbered_tensors<Kokkos::LayoutRight>(rows);
  auto const before = to_host(right);
  gather(Exec(), left, order, right);
  EXPECT_TRUE(holds(right, expected));
  scatter(Exec(), right, order, right);
  EXPECT_TRUE(holds(right, before));

  sort_by_key(Exec(), to_device(keys), left);
  gather(Exec(), left, to_device(indices_below(rows)), right);
  EXPECT_TRUE(holds(right, expected));

  auto const narrow =
      Kokkos::subview(right, Kokkos::ALL, Kokkos::ALL, std::pair(0, 2), Kokkos::ALL);
  EXPECT_TRUE(throws([&] { gather(Exec(), left, order, narrow); }, {"extent 3 on axis 2"}));
  EXPECT_TRUE(throws([&] { sort_by_key(Exec(), filled(rows + 1, 0), left); }, {"has 300 rows"}));
}

TEST(Gather, BadIndicesAreNamed) {
  auto const in = filled(3, 1.);
  auto const out = filled(4, 7.);
  EXPECT_TRUE(throws(
      [&] {
        gather(Exec(), in, to_device<int>({0, 3}), out);
      },
      {"gather", "3 at index 1"}));
  EXPECT_TRUE(throws(
      [&] {
        scatter(Exec(), in, to_device<int>({3, -1}), out);
      },
      {"-1 at index 1"}));
  EXPECT_TRUE(throws([&] { scatter(Exec(), in, filled(4, 0), out); }, {"length of 3"}));
  EXPECT_TRUE(holds(out, {7, 7, 7, 7}));
}

}  // namespace Testing
