// SPDX-License-Identifier: BSD-3-Clause
#include <limits>
#include <support/scans.hpp>

namespace Plane {

using Step = Kokkos::Array<short, 2>;

KOKKOS_INLINE_FUNCTION Step operator+(Step const& a, Step const& b) {
  return {short(a[0] + b[0]), short(a[1] + b[1])};
}

}  // namespace Plane

using namespace Plane;

namespace Testing {

using namespace Upsweep;

constexpr int64_t several_tiles = 90001;

TEST(Operators, Prod) {
  auto const v = to_device<int>({2, 3, 4});
  exclusive_scan(Exec(), v, v, Prod{});
  EXPECT_TRUE(holds(v, {1, 2, 6}));
  auto odd = random_items(several_tiles, -99, 99);
  for (int& item : odd) item |= 1;
  auto const wrapping = [](int a, int b) { return int(unsigned(a) * unsigned(b)); };
  expect_scans(Exec(), odd, wrapping, 1, Prod{});
}

TEST(Operators, MinAndMax) {
  auto items = random_items<int64_t>(several_tiles, -100, -1);
  for (int64_t i = 0; i < several_tiles; ++i) items[i] -= several_tiles - i;  // all negative
  expect_scans(
      Exec(), items, [](int64_t a, int64_t b) { return std::max(a, b); }, INT64_MIN, Max{});
  auto falling = random_items(several_tiles, 0U, 100U);
  for (int64_t i = 0; i < several_tiles; ++i) falling[i] += 0x80001000U - unsigned(i);
  expect_scans(
      Exec(), falling, [](unsigned a, unsigned b) { return std::min(a, b); }, ~0U, Min{});
}

TEST(Operators, FloatMinSkipsNaNsAndKeepsTheFirstZero) {
  double const inf = std::numeric_limits<double>::infinity();
  double const nan = std::numeric_limits<double>::quiet_NaN();
  auto const v = to_device<double>({2, nan, 0.0, -0.0, nan, -1});
  exclusive_scan(Exec(), v, v, Min{});
  EXPECT_TRUE(holds(v, {inf, 2, 2, 0.0, 0.0, 0.0}));
  EXPECT_EQ(reduce(Exec(), Vector<double>(), Max{}), -inf);
  EXPECT_EQ(reduce(Exec(), to_device<double>({nan, -3, nan}), Max{}), -3);
}

TEST(Operators, Bits) {
  expect_scans(Exec(), random_items(several_tiles, INT32_MIN, INT32_MAX), std::bit_xor<>(), 0,
               BitXor{});
  std::vector<int> one_bit(several_tiles, 0);
  std::vector<int> one_hole(several_tiles, -1);
  for (int64_t bit = 0; bit < 31; ++bit) one_hole[2903 * bit] = ~(one_bit[2903 * bit] = 1 << bit);
  expect_scans(Exec(), one_bit, std::bit_or<>(), 0, BitOr{});
  expect_scans(Exec(), one_hole, std::bit_and<>(), -1, BitAnd{});
}

TEST(Operators, AllAndAnyGiveZeroOrOne) {
  auto const v = to_device<int>({5, 3, 0, 2});
  auto const out = filled(4, -1);
  inclusive_scan(Exec(), v, out, All{});
  EXPECT_TRUE(holds(out, {1, 1, 0, 0}));
  exclusive_scan(Exec(), v, out, Any{});
  EXPECT_TRUE(holds(out, {0, 1, 1, 1}));
  exclusive_scan(Exec(), v, out, All{}, init(7));
  EXPECT_TRUE(holds(out, {1, 1, 1, 0}));
}

TEST(Operators, FirstAndLastNeedNoIdentity) {
  auto const v = to_device<int>({5, 3, 8});
  auto const out = filled(3, -1);
  inclusive_scan(Exec(), v, out, First{});
  EXPECT_TRUE(holds(out, {5, 5, 5}));
  exclusive_scan(Exec(), v, out, Last{}, init(9));
  EXPECT_TRUE(holds(out, {9, 5, 3}));
  inclusive_scan(Exec(), v, out, Last{}, backward);
  EXPECT_TRUE(holds(out, {8, 8, 8}));
}

struct LastNonZero {
  KOKKOS_FUNCTION int operator()(int a, int b) const { return b != 0 ? b : a; }
};

TEST(Operators, KeepTheLastNonZero) {
  auto items = random_items(1 << 20, 0, 999);
  for (int& item : items) item = item < 950 ? 0 : item;
  expect_scans(Exec(), items, LastNonZero{}, 0, op(LastNonZero{}, 0));
  expect_scans(Exec(), items, LastNonZero{}, 0, op(LastNonZero{}, 0), portable);
}

TEST(Operators, SumOfComplex) {
  using Complex = Kokkos::complex<double>;
  std::vector<Complex> items;
  for (int item : random_items(several_tiles, 1, 9)) items.emplace_back(item, -item);
  expect_scans(Exec(), items, std::plus<>(), Complex());
}

TEST(Operators, SumOfArraysWhoseOperatorComesLater) {
  Step const sum = reduce(Exec(), to_device<Step>({{1, 2}, {30, 40}, {500, 600}}));
  EXPECT_EQ(sum[0], 531);
  EXPECT_EQ(sum[1], 642);
}

}  // namespace Testing
