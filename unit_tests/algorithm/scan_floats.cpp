// SPDX-License-Identifier: BSD-3-Clause
#include <limits>
#include <support/scans.hpp>

namespace Testing {

using namespace Upsweep;

template <class T, class... Options>
void expect_repeatable(Options... options) {
  int64_t const n = 400009;
  auto const in = to_device(random_items<T>(n, -1, 1));
  auto const out = filled<T>(n, 0);
  Workspace const ws{Exec()};
  inclusive_scan(ws, in, out, options...);
  auto const first = to_host(out);
  T const sum = reduce(ws, in, options...);
  for (int run = 1; run < 100; ++run) {
    inclusive_scan(ws, in, out, options...);
    ASSERT_TRUE(holds(out, first));
    ASSERT_EQ(reduce(ws, in, options...), sum);
  }
  print_hash(first);
  print_hash<T>({sum});
}

TEST(Floats, RepeatInEveryRun) {
  expect_repeatable<float>();
  expect_repeatable<double>();
  expect_repeatable<float>(portable);
}

struct Read {
  float const* items;
  KOKKOS_FUNCTION float operator()(int64_t i) const { return items[i]; }
};

struct Write {
  float* items;
  KOKKOS_FUNCTION void operator()(int64_t i, float value) const { items[i] = value; }
};

TEST(Floats, SameBitsForEveryAlignmentSourceAndSink) {
  int64_t const n = 100003;
  auto const items = random_items(n, -1.F, 1.F);
  auto const plain = to_device(items);
  auto const out = filled(n, 0.F);
  exclusive_scan(Exec(), plain, out);
  auto const expected = to_host(out);
  float const sum = reduce(Exec(), plain);

  for (int shift = 1; shift < 4; ++shift) {
    auto padded = items;
    padded.insert(padded.begin(), shift, 0);
    auto const v = slice(to_device(padded), shift, shift + n);
    EXPECT_EQ(reduce(Exec(), v), sum);
    exclusive_scan(Exec(), v, v);
    EXPECT_TRUE(holds(v, expected));
  }
  auto const fused = filled(n, 0.F);
  exclusive_scan(Exec(), generate(n, Read{plain.data()}), sink(Write{fused.data()}));
  EXPECT_TRUE(holds(fused, expected));
  EXPECT_EQ(reduce(Exec(), generate(n, Read{plain.data()})), sum);
}

// Equal items make every rounding err the same way: a serial sum is off by 10^6 eps here.
template <class... Options>
void expect_accurate(float item, Options... options) {
  int64_t const n = 9'000'001;
  auto const in = filled(n, item);
  auto const out = filled(n, 0.F);
  float sum = 0;
  inclusive_scan(Exec(), in, out, total(sum), options...);
  auto sums = to_host(out);
  EXPECT_EQ(sums.back(), sum);
  auto const error = [&](float value, int64_t count) {
    return std::abs(value / (double(item) * double(count)) - 1) /
           std::numeric_limits<float>::epsilon();
  };
  double worst = error(reduce(Exec(), in, options...), n);
  for (int64_t i = 0; i < n; ++i) worst = std::max(worst, error(sums[i], i + 1));
  EXPECT_LE(worst, 32) << item;
}

TEST(Floats, SumsAreWithin32Eps) {
  for (float item : {0.1F, 1.7F}) expect_accurate(item);
  expect_accurate(0.1F, portable);
}

TEST(Floats, NegativeZerosAndInfinitiesSurvive) {
  auto const zeros = filled(1000, -0.F);
  inclusive_scan(Exec(), zeros, zeros);
  EXPECT_TRUE(holds(zeros, std::vector(1000, -0.F)));

  float const inf = std::numeric_limits<float>::infinity();
  std::vector<float> items(1000, 1);
  items[501] = inf;
  expect_scans(Exec(), items, std::plus<>(), 0.F);
}

}  // namespace Testing
