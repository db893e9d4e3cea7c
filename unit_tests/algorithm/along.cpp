// SPDX-License-Identifier: BSD-3-Clause
// Scans and reductions along each axis of Views of rank 2 and 3.

#include <Upsweep_Segmented.hpp>
#include <support/segments.hpp>

namespace Testing {

using namespace Upsweep;

template <class Data>
using Grid = Kokkos::View<Data, Kokkos::LayoutStride, Exec::memory_space>;

struct Box {
  std::array<int64_t, 3> extent, stride;

  int64_t span() const {
    return 1 + extent[0] * stride[0] + extent[1] * stride[1] + extent[2] * stride[2];
  }
};

/// The box in which the axes move in `order`, fastest first, with `padding` after each.
inline Box lay_out(std::array<int64_t, 3> extent, std::array<int, 3> order, int padding) {
  Box box{extent, {}};
  int64_t stride = 1;
  for (int axis : order) {
    box.stride[axis] = stride;
    stride = stride * extent[axis] + padding;
  }
  return box;
}

template <class T, class Op, class... Options>
void expect_along(Box const& box, int axis, std::vector<T> const& pool, Op const& oracle,
                  T const& first, Options const&... options) {
  auto const& extent = box.extent;
  auto const& stride = box.stride;
  SCOPED_TRACE(testing::Message() << "axis " << axis << " of " << testing::PrintToString(extent)
                                  << ", strides " << testing::PrintToString(stride));
  int const a = axis == 0 ? 1 : 0;
  int const b = axis == 2 ? 1 : 2;
  std::vector<T> const items(pool.begin(), pool.begin() + box.span());
  ExpectedSegments<T> expected{items, items, {}};
  for (int64_t line = 0; line < extent[a] * extent[b]; ++line) {
    int64_t const start = line / extent[b] * stride[a] + line % extent[b] * stride[b];
    std::vector<T> own;
    for (int64_t k = 0; k < extent[axis]; ++k) own.push_back(items[start + k * stride[axis]]);
    auto const scanned = serial_scan(own, oracle, first, is_backward<Options...>);
    for (int64_t k = 0; k < extent[axis]; ++k) {
      expected.inclusive[start + k * stride[axis]] = scanned.inclusive[k];
      expected.exclusive[start + k * stride[axis]] = scanned.exclusive[k];
    }
    expected.sums.push_back(scanned.total);
  }

  auto const in = to_device(items);
  auto const out = to_device(items);
  Kokkos::LayoutStride const layout(extent[0], stride[0], extent[1], stride[1], extent[2],
                                    stride[2]);
  Grid<T***> const from(in.data(), layout);
  auto const expect_sums = [&](auto const& call) {
    auto const sums = filled(extent[a] * extent[b], pool[0]);
    call(Grid<T**>(sums.data(), Kokkos::LayoutStride(extent[a], extent[b], extent[b], 1)));
    EXPECT_TRUE(holds(sums, expected.sums));
  };
  expect_sums([&](auto sums) { segmented_reduce(Exec(), from, sums, along(axis), options...); });
  expect_sums([&](auto sums) {
    inclusive_scan(Exec(), from, Grid<T***>(out.data(), layout), along(axis), total(sums),
                   options...);
  });
  EXPECT_TRUE(holds(out, expected.inclusive));
  expect_sums(
      [&](auto sums) { exclusive_scan(Exec(), from, from, along(axis), total(sums), options...); });
  EXPECT_TRUE(holds(in, expected.exclusive));
}

template <class... Arguments>
void expect_every_box(Arguments const&... arguments) {
  for (auto const& extent : std::vector<std::array<int64_t, 3>>{{1, 1, 1},
                                                                {0, 5, 1},
                                                                {3, 4, 5},
                                                                {20011, 3, 1},
                                                                {1, 70, 37},
                                                                {4200, 17, 1},
                                                                {9, 130, 2}}) {
    for (Box const& box : {lay_out(extent, {2, 1, 0}, 0), lay_out(extent, {0, 1, 2}, 0),
                           lay_out(extent, {1, 2, 0}, 3)}) {
      for (int axis = 0; axis < 3; ++axis) expect_along(box, axis, arguments...);
    }
  }
}

constexpr int largest_box = 400000;

TEST(Along, Sums) {
  auto const items = random_items(largest_box, -99, 99);
  expect_every_box(items, std::plus<>(), 0);
  expect_every_box(items, std::plus<>(), 5, init(5));
}

TEST(Along, BackwardMapsThatDoNotCommute) {
  expect_every_box(random_maps(largest_box), Compose{}, Affine{3, 5}, op(Compose{}),
                   init(Affine{3, 5}), backward);
}

TEST(Along, Portable) {
  expect_every_box(random_maps(largest_box), Compose{}, Affine{1, 0}, op(Compose{}, Affine{1, 0}),
                   portable);
}

template <class Layout>
using Table = Kokkos::View<float**, Layout, Exec::memory_space>;

TEST(Along, PitchedRowsRepeatThePlainBitsAndKeepTheirPadding) {
  constexpr int rows = 3001;
  auto const items = random_items(rows * 37, 0.F, 1.F);
  std::vector<float> padded(rows * 40, -1.F);
  auto const pad = [&](std::vector<float> const& plain) {
    for (int i = 0; i < rows * 37; ++i) padded[i / 37 * 40 + i % 37] = plain[i];
    return padded;
  };
  for (int axis : {0, 1}) {
    auto const plain = to_device(items);
    auto const pitched = to_device(pad(items));
    Table<Kokkos::LayoutRight> const a(plain.data(), rows, 37);
    auto const b = Kokkos::subview(Table<Kokkos::LayoutRight>(pitched.data(), rows, 40),
                                   Kokkos::ALL, std::pair(0, 37));
    inclusive_scan(Exec(), a, a, along(axis));
    inclusive_scan(Exec(), b, b, along(axis));
    EXPECT_TRUE(holds(pitched, pad(to_host(plain))));
    print_hash(to_host(plain));
  }
}

TEST(Along, LayoutsMayDifferAndLongColumnsAreAccurate) {
  constexpr int rows = 300000;
  auto const items = filled(2 * rows, 0.1F);
  auto const results = filled(2 * rows, 0.F);
  inclusive_scan(Exec(), Table<Kokkos::LayoutRight>(items.data(), rows, 2),
                 Table<Kokkos::LayoutLeft>(results.data(), rows, 2), along(0));
  auto const sums = to_host(results);
  for (int i = 0; i < 2 * rows; ++i) {
    ASSERT_NEAR(sums[i] / (double(0.1F) * (i % rows + 1)), 1,
                32 * std::numeric_limits<float>::epsilon());
  }
}

TEST(Along, BadAxesExtentsAndOverlaps) {
  using Matrix = Table<Kokkos::LayoutRight>;
  auto const items = filled(24, 1.F);
  Matrix const a(items.data(), 3, 4);
  Matrix const wrong("wrong", 4, 3);
  auto const few = filled(2, 0.F, "few");
  EXPECT_TRUE(throws([&] { inclusive_scan(Exec(), a, a, along(2)); }, {"rank 2", "axis 2"}));
  EXPECT_TRUE(throws([&] { inclusive_scan(Exec(), a, a, along(-1)); }, {"axis -1"}));
  EXPECT_TRUE(throws([&] { inclusive_scan(Exec(), a, wrong, along(0)); },
                     {"\"wrong\"", "extent 4 on axis 0", "3"}));
  EXPECT_TRUE(throws([&] { inclusive_scan(Exec(), a, Matrix(items.data() + 4, 3, 4), along(0)); },
                     {"overlaps"}));
  EXPECT_TRUE(throws([&] { segmented_reduce(Exec(), a, few, along(1)); }, {"\"few\"", "3"}));
  EXPECT_TRUE(throws([&] { segmented_reduce(Exec(), a, items, along(1)); }, {"overlaps"}));
  EXPECT_TRUE(holds(items, std::vector<float>(24, 1.F)));
}

}  // namespace Testing
