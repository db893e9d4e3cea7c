// SPDX-License-Identifier: BSD-3-Clause
// Numbers that the standard traits do not know, comparisons across types, and NaNs. These also run
// with GNU's extensions and -ffast-math, so they make and judge NaNs by their bits.

#include <Upsweep.hpp>
#include <bit>
#include <support/weights.hpp>

namespace Testing {

using namespace Upsweep;
using Impl::Int128;

constexpr Int128 two_to_64 = Int128(1) << 64;

template <class T>
T nan(bool negative = false) {
  volatile std::uint32_t const bits = negative ? 0xffc00000U : 0x7fc00000U;
  return T(std::bit_cast<float>(std::uint32_t(bits)));
}

/// The items of `view`, as `To`.
template <class To, class View>
std::vector<To> as(View const& view) {
  std::vector<To> items;
  for (auto const& item : to_host(view)) items.push_back(To(item));
  return items;
}

TEST(Numbers, IntegersOf128BitsKeepTheirTopHalf) {
  auto const keys = to_device<Int128>({two_to_64, 1, -two_to_64, 0});
  EXPECT_TRUE(reduce(Exec(), keys, Max{}) == two_to_64);
  sort(Exec(), keys);
  EXPECT_TRUE(to_host(keys) == (std::vector<Int128>{-two_to_64, 0, 1, two_to_64}));
  auto const places = filled(2, -1);
  upper_bound(Exec(), keys, to_device<int64_t>({-1, 1}), places);
  EXPECT_TRUE(holds(places, {1, 3}));

  auto const batch = to_device<Int128>({1, two_to_64 + 1});
  SparseMap<Int128, int> map;
  map.insert(Exec(), batch, places);
  EXPECT_EQ(map.size(), 2);
  SparseMap<int64_t, int> narrow;
  EXPECT_TRUE(throws([&] { narrow.insert(Exec(), batch, places); }, {"at index 1", "cannot hold"}));
}

/// `T` has 11 digits or fewer.
template <class T>
void expect_a_half_to_be_a_number() {
  auto const keys = to_device<T>({T(2.F), nan<T>(), T(1.F), T(3.F)});
  EXPECT_EQ(float(reduce(Exec(), slice(keys, 0, 3), Min{}, init(nan<T>()))), 1);
  EXPECT_EQ(float(reduce(Exec(), keys, Max{})), 3);
  sort(Exec(), keys);
  EXPECT_EQ(as<float>(slice(keys, 0, 3)), (std::vector<float>{1, 2, 3}));
  EXPECT_TRUE(Impl::is_nan(to_host(keys)[3]));

  auto const sums = filled(2, 0.F);
  inclusive_scan(Exec(), to_device<T>({T(2048.F), T(1.F)}), sums);
  EXPECT_TRUE(holds(sums, {2048, 2049}));
}

TEST(Numbers, HalfPrecision) {
#ifdef KOKKOS_ENABLE_CUDA
  expect_a_half_to_be_a_number<Kokkos::Experimental::half_t>();
  expect_a_half_to_be_a_number<__nv_bfloat16>();
#elif defined(__aarch64__) && !defined(__clang__) && __GNUC__ < 13
  GTEST_SKIP() << "on Arm, this compiler has _Float16 only in C";
#elif defined(__FLT16_MAX__)
  expect_a_half_to_be_a_number<_Float16>();
#else
  GTEST_SKIP() << "the compiler has no half-precision type";
#endif
}

#ifndef KOKKOS_ENABLE_CUDA  // a kernel cannot add these
TEST(Numbers, StandardComplexNumbersWiden) {
  auto const sums = filled<std::complex<double>>(2, 0);
  inclusive_scan(Exec(), to_device<std::complex<float>>({1 << 24, 1}), sums);
  EXPECT_EQ(to_host(sums)[1], std::complex<double>((1 << 24) + 1));
}
#endif

TEST(Numbers, CompareByValueAcrossTypes) {
  auto const bounds = [](auto const& keys, auto const& queries) {
    auto const lower = filled(queries.size(), -1);
    auto const upper = filled(queries.size(), -1);
    lower_bound(Exec(), to_device(keys), to_device(queries), lower);
    upper_bound(Exec(), to_device(keys), to_device(queries), upper);
    return std::pair(to_host(lower), to_host(upper));
  };
  using Places = std::pair<std::vector<int>, std::vector<int>>;
  constexpr int n = 1 << 24;
  EXPECT_EQ(
      bounds(std::vector{n, n + 1, n + 2}, std::vector<float>{n, nan<float>(), nan<float>(true)}),
      (Places{{0, 3, 0}, {1, 3, 0}}));
  constexpr int64_t m = int64_t(1) << 53;
  EXPECT_EQ(bounds(std::vector{m, m + 1, INT64_MAX}, std::vector{0x1p53, 0x1p63}),
            (Places{{0, 3}, {1, 3}}));
  EXPECT_EQ(bounds(std::vector{0x1p53, 0x1p63}, std::vector{m, m + 1, INT64_MAX}),
            (Places{{0, 1, 1}, {1, 1, 1}}));
}

template <class Key, class Query>
std::vector<int64_t> found_in_a_kernel(std::vector<Key> const& keys,
                                       std::vector<Query> const& asked) {
  SparseMap<Key, int> map;
  map.insert(Exec(), to_device(keys), filled(keys.size(), 1));
  auto const queries = to_device(asked);
  auto const places = filled<int64_t>(asked.size(), 9);
  Kokkos::parallel_for(
      asked.size(),
      KOKKOS_LAMBDA(int q) { places(q) = map(queries(q)) == 1 ? map.find(queries(q)) : -1; });
  return to_host(places);
}

template <class Key, class Given>
void append_one(InsertBuffer<Key, int> const& buffer, Given key) {
  Kokkos::parallel_for(
      1, KOKKOS_LAMBDA(int) { buffer.append(0, key, 1); });
}

TEST(Numbers, AKeyIsNeverRounded) {
  EXPECT_EQ((found_in_a_kernel<int, double>({1, INT32_MIN}, {1.5, 1, 1e30, nan<double>()})),
            (std::vector<int64_t>{-1, 1, -1, -1}));
  EXPECT_EQ((found_in_a_kernel<float, int>({1 << 24}, {1 << 24, (1 << 24) + 1})),
            (std::vector<int64_t>{0, -1}));

  SparseMap<int, int> map;
  InsertBuffer<int, int> const buffer(Exec(), 1, 1);
  append_one(buffer, 1.5);
  EXPECT_TRUE(throws([&] { map.flush(Exec(), buffer); }, {"cannot hold"}));
  SparseMap<float, int> reals;
  EXPECT_TRUE(
      throws([&] { reals.insert(Exec(), filled(1, nan<float>()), filled(1, 1)); }, {"NaN"}));
}

TEST(Numbers, NaNsAreAsDocumented) {
  for (int n : {5, 100000}) {
    auto items = std::vector(n, nan<float>());
    items[1] = 2;
    items[n - 2] = 1;
    auto const in = to_device(items);
    EXPECT_EQ(reduce(Exec(), in, Min{}), 1);
    EXPECT_EQ(reduce(Exec(), in, Max{}), 2);
    EXPECT_EQ(reduce(Exec(), in, All{}), 1);
    auto const best = filled(1, -1);
    segmented_reduce(Exec(), in, best, by_offsets(to_device<int>({0, n})), ArgMin{});
    EXPECT_TRUE(holds(best, {n - 2}));
    EXPECT_EQ(unique(Exec(), in, to_device(items)), n);

    std::fill(items.begin(), items.end() - 1, 1.F);
    auto const sums = to_device(items);
    inclusive_scan(Exec(), sums, sums);
    EXPECT_EQ(to_host(sums)[n - 2], n - 1);
    EXPECT_TRUE(Impl::is_nan(to_host(sums)[n - 1]));
  }
}

TEST(Numbers, SumsAreSteadyOrReproducible) {
  auto const items = weights<float>(300007, 0);
  auto const in = to_device(items);
  auto const out = to_device(items);
  inclusive_scan(Exec(), in, out);
  EXPECT_TRUE(rise_steadily(to_host(out), items, {0, 300007}, true));
  inclusive_scan(Exec(), in, out, portable);
  EXPECT_TRUE(rise_steadily(to_host(out), items, {0, 300007}, true));

  // Each four items add up to 1, but only if nothing is rounded away.
  std::vector<double> cancelling;
  for (int k = 0; k < 5000; ++k) cancelling.insert(cancelling.end(), {0x1p60, 0.75, -0x1p60, 0.25});
  cancelling.push_back(nan<double>());
  auto const sums = to_device(cancelling);
  EXPECT_EQ(reduce(Exec(), slice(sums, 0, 20000), reproducible), 5000);
  inclusive_scan(Exec(), sums, sums, reproducible);
  auto const results = to_host(sums);
  for (int k = 0; k < 5000; ++k) ASSERT_EQ(results[4 * k + 3], k + 1);
  EXPECT_TRUE(Impl::is_nan(results.back()));
}

}  // namespace Testing
