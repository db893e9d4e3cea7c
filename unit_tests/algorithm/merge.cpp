// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Sort.hpp>
#include <support/operators.hpp>
#include <support/sorting.hpp>

namespace Testing {

using namespace Upsweep;

template <class... Options>
void expect_merged(std::vector<int> a, std::vector<int> b, Options const&... options) {
  std::sort(a.begin(), a.end());
  std::sort(b.begin(), b.end());
  auto both = a;
  both.insert(both.end(), b.begin(), b.end());
  auto const n = int64_t(both.size());
  auto order = stable_order(both);
  auto const tags = to_device(indices_below(n));
  auto const keys = filled(n, -1);
  auto const values = filled(n + 1, -1);
  merge_by_key(Exec(), to_device(a), slice(tags, 0, a.size()), to_device(b),
               slice(tags, a.size(), n), keys, values, options...);
  EXPECT_TRUE(holds(keys, picked(both, order)));
  order.push_back(-1);
  EXPECT_TRUE(holds(values, order));
}

TEST(Merge, TiesTakeFromTheFirstAcrossTiles) {
  for (int64_t na : {0, 1, 2, 3839, 3840, 7681, 70001}) {
    for (int64_t nb : {0, 1, 3840, 65537}) {
      for (int highest : {0, 5, 1 << 20}) {
        SCOPED_TRACE(testing::Message() << na << " and " << nb << " up to " << highest);
        expect_merged(random_items(na, 0, highest), random_items(nb, 0, highest, 2));
      }
    }
    expect_merged(random_items(na, 0, 50), random_items(999, 25, 99), portable);
  }
}

TEST(Merge, FollowsTheOrderOfSort) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  auto const out = filled(6, 7.);
  merge(Exec(), to_device<double>({nan, -0., -1}), to_device<double>({2, 0., -nan}), out,
        descending);
  EXPECT_TRUE(holds(out, {nan, 2, -0., 0., -1, -nan}));
}

TEST(Merge, UnsortedKeysStayInBounds) {
  auto const out = filled(300001, -1);
  merge(Exec(), to_device(random_items(100000, 0, 99)), to_device(random_items(200000, 0, 99, 2)),
        out, unchecked);
  auto const merged = to_host(out);
  EXPECT_TRUE(
      std::all_of(merged.begin(), merged.end() - 1, [](int x) { return x >= 0 && x < 100; }));
  EXPECT_EQ(merged.back(), -1);
}

TEST(Merge, BadArguments) {
  auto const v = filled(4, 1, "v");
  EXPECT_TRUE(
      throws([&] { merge(Exec(), v, v, filled(7, 0, "o")); }, {"merge", "\"o\" has 7", "8"}));
  EXPECT_TRUE(throws([&] { merge(Exec(), slice(v, 0, 2), slice(v, 2, 4), v); }, {"overlaps"}));
}

TEST(Search, BoundsOfEveryQuery) {
  auto const queries = random_items(3000, -2, 302);
  for (int64_t n : {0, 1, 2, 7, 1000}) {
    auto keys = random_items(n, 0, 300);
    std::sort(keys.begin(), keys.end());
    std::vector<int> lower, upper;
    for (int query : queries) {
      lower.push_back(int(std::lower_bound(keys.begin(), keys.end(), query) - keys.begin()));
      upper.push_back(int(std::upper_bound(keys.begin(), keys.end(), query) - keys.begin()));
    }
    auto const in = to_device(queries);
    auto const out = filled(3000, -1);
    lower_bound(Exec(), to_device(keys), in, out);
    upper_bound(Exec(), to_device(keys), in, in);
    EXPECT_TRUE(holds(out, lower));
    EXPECT_TRUE(holds(in, upper));
  }
}

TEST(Search, ManyQueriesThatAreMostlyInOrder) {
  auto keys = random_items(200000, 0, 99999);
  std::sort(keys.begin(), keys.end());
  auto queries = random_items((1 << 20) + 1, -50, 100050, 2);
  std::sort(queries.begin(), queries.end());
  for (std::size_t q = 0; q + 11 < queries.size(); q += 11) queries[q] += int(q % 400) - 200;
  std::vector<int> lower, upper;
  for (int query : queries) {
    auto const ties = std::equal_range(keys.begin(), keys.end(), query);
    lower.push_back(int(ties.first - keys.begin()));
    upper.push_back(int(ties.second - keys.begin()));
  }
  auto const in = to_device(queries);
  auto const out = filled(std::ssize(queries), -1);
  lower_bound(Exec(), to_device(keys), in, out);
  upper_bound(Exec(), to_device(keys), in, in);
  EXPECT_TRUE(holds(out, lower));
  EXPECT_TRUE(holds(in, upper));
}

TEST(Search, QueriesOfAnotherType) {
  auto const keys = to_device<unsigned>({1, 2, 2, UINT32_MAX});
  auto const out = filled(2, -1);
  lower_bound(Exec(), keys, to_device<int>({-1, 2}), out);
  EXPECT_TRUE(holds(out, {0, 1}));
  upper_bound(Exec(), keys, to_device<double>({1.5, 2.5}), out);
  EXPECT_TRUE(holds(out, {1, 3}));
}

}  // namespace Testing
