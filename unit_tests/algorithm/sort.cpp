// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Sort.hpp>
#include <support/events.hpp>
#include <support/segments.hpp>
#include <support/sorting.hpp>

namespace Testing {

using namespace Upsweep;

template <class Key, class Less, class... Options>
void expect_sorted(std::vector<Key> const& items, Less const& less, Options const&... options) {
  auto const order = stable_order(items, less);
  auto const keys = to_device(items);
  auto const values = to_device(indices_below(items.size()));
  sort_by_key(Exec(), keys, values, options...);
  EXPECT_TRUE(holds(values, order));
  EXPECT_TRUE(holds(keys, picked(items, order)));
}

/// Uniform; with the extremes; few, equal, sorted and reversed; and crowded into one bucket.
template <class Key>
std::vector<std::vector<Key>> distributions(int64_t n) {
  using Limits = std::numeric_limits<Key>;
  auto wide = random_items<Key>(n, Limits::lowest() / 2, Limits::max() / 2);
  for (int64_t i = 0; i < n; i += 97) wide[i] = i % 2 == 0 ? Limits::max() : Limits::lowest();
  auto sorted = wide;
  std::sort(sorted.begin(), sorted.end());
  auto crowded = random_items<Key>(n, 0, 100);
  for (int64_t i = 0; i < n; i += 1001) crowded[i] = wide[i];
  return {wide,   random_items<Key>(n, 1, 4),       std::vector<Key>(n, 7),
          sorted, {sorted.rbegin(), sorted.rend()}, crowded};
}

TEST(Sort, SizesAndDistributions) {
  for (int64_t n : sizes_around({24, 2048, 16384, 80000})) {
    for (auto const& keys : distributions<int>(n)) {
      SCOPED_TRACE(n);
      expect_sorted(keys, std::less<>());
      if (n < 5000) expect_sorted(keys, std::less<>(), portable);
    }
  }
}

// The host skips keys that are in order, and each thread looks at a part of them.
TEST(Sort, OneDescentAtTheEdgeOfAThreadsPart) {
  constexpr int n = 120001;
  constexpr int most_parts = 12;  // a multiple of 1, 2, 3 and 4
  for (int part = 0; part <= most_parts; ++part) {
    for (int shift : {-1, 0, 1}) {
      int const i = std::clamp((n - 1) / most_parts * part + shift, 1, n - 1);
      SCOPED_TRACE(i);
      auto keys = indices_below(n);
      std::swap(keys[i - 1], keys[i]);
      expect_sorted(keys, std::less<>());
    }
  }
}

TEST(Sort, WideAndNarrowKeys) {
  for (auto const& keys : distributions<std::uint64_t>(70001))
    expect_sorted(keys, std::greater<>(), descending);
  for (auto const& keys : distributions<std::int8_t>(140001)) expect_sorted(keys, std::less<>());
  expect_sorted(random_items(150001, -1., 1.), std::less<>());
}

TEST(Sort, ZerosTieAndNaNsGoToTheirEnds) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  std::vector<double> const items{0., -0., nan, -1, -nan, 0.};
  auto const keys = to_device(items);
  auto const order = filled(6, -1);
  sort_permutation(Exec(), keys, order);
  EXPECT_TRUE(holds(order, {4, 3, 0, 1, 5, 2}));
  sort_permutation(Exec(), keys, order, descending);
  EXPECT_TRUE(holds(order, {2, 0, 1, 5, 3, 4}));
  sort_permutation(Exec(), keys, order, descending, portable);
  EXPECT_TRUE(holds(order, {2, 0, 1, 5, 3, 4}));
  EXPECT_TRUE(holds(keys, items));

  // Enough for every pass of a large sort.
  std::vector<double> many;
  for (int k = 0; k < 20000; ++k) many.insert(many.end(), items.begin(), items.end());
  auto const rank = [](double x) { return x != x ? std::copysign(9., x) : x; };
  expect_sorted(many, [&](double a, double b) { return rank(a) < rank(b); });
  expect_sorted(
      many, [&](double a, double b) { return rank(a) > rank(b); }, descending);
}

TEST(Sort, OnlyTheBitsGivenMatter) {
  auto const keys = random_items(50001, INT32_MIN, INT32_MAX);
  for (auto [begin, end] : {std::pair(0, 0), {0, 1}, {3, 11}, {5, 26}, {20, 32}}) {
    auto const field = [low = begin, high = end](int key) {
      return (unsigned(key) ^ 1U << 31) % (1ULL << high) >> low;
    };
    expect_sorted(
        keys, [&](int a, int b) { return field(a) < field(b); }, bits(begin, end));
  }
  EXPECT_TRUE(throws([&] { sort_by_key(Exec(), filled(2, 1), filled(2, 1), bits(4, 33)); },
                     {"bits(4, 33)", "32"}));
}

TEST(Sort, ByComparisonIsStable) {
  for (int64_t n : sizes_around({8, 2048, 40000})) {
    expect_sorted(random_items(n, 0, 999), ByLastDigit{}, compare(ByLastDigit{}));
    expect_sorted(
        random_items(n, 0, 999), [](int a, int b) { return a % 10 > b % 10; },
        compare(ByLastDigit{}), descending, portable);
  }
}

TEST(Sort, AStridedRowWithLargeValuesLeavesTheRest) {
  constexpr int n = 3001;
  auto matrix = random_items(3 * n, -50, 50);
  auto const stored = to_device(matrix);
  std::vector<int> row(n);
  for (int i = 0; i < n; ++i) row[i] = matrix[3 * i + 1];
  auto order = stable_order(row);
  for (int i = 0; i < n; ++i) matrix[3 * i + 1] = row[order[i]];
  auto const values = to_device(Bulky<256>::tagged(indices_below(n + 1)));
  sort_by_key(Exec(), every(stored, 1, 3), values);
  order.push_back(n);
  EXPECT_TRUE(holds(stored, matrix));
  EXPECT_TRUE(holds(values, Bulky<256>::tagged(order)));
}

TEST(Sort, BadArgumentsLeaveTheKeys) {
  auto const keys = to_device<int>({3, 1, 2}, "k");
  EXPECT_TRUE(throws([&] { sort_by_key(Exec(), keys, filled(2, 0, "v")); },
                     {"sort_by_key", "\"v\" has 2", "3"}));
  EXPECT_TRUE(throws([&] { sort_by_key(Exec(), keys, keys); }, {"overlaps"}));
  EXPECT_TRUE(throws(
      [&] {
        sort_by_key(Exec(), keys, filled(3, 0), by_offsets(to_device<int>({0, 4})));
      },
      {"4 at index 1"}));
  EXPECT_TRUE(throws([&] { sort_permutation(Exec(), keys, keys); }, {"overlaps"}));
  EXPECT_TRUE(holds(keys, {3, 1, 2}));
}

TEST(Sort, TakesOneCopyOfScratchAndDoesNotWait) {
  constexpr int n = 1 << 20;
  Exec const exec = new_instance();
  auto const keys = to_device(random_items(n, 0, INT32_MAX));
  auto const values = filled(n, 0);
  Events const events = events_of([&] { sort_by_key(exec, keys, values); });
  expect_tidy(events, exec);
  EXPECT_TRUE(events.fences.empty());
  EXPECT_LT(events.allocated_bytes, n * 8.5);
  exec.fence();
}

TEST(Sort, Repeats) {
  auto items = random_items(300000, -1e3F, 1e3F);
  auto const keys = to_device(items);
  sort(Exec(), keys);
  std::sort(items.begin(), items.end());
  EXPECT_TRUE(holds(keys, items));
  print_hash(to_host(keys));
}

}  // namespace Testing
