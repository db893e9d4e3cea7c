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
