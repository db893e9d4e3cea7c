// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/shares.hpp>

namespace Testing {

/// Items so far apart in magnitude that the grouping changes their plain sum.
std::vector<double> scattered_items(int n) {
  auto items = random_items(n, -1., 1.);
  auto const exponents = random_items(n, -60, 60);
  for (int i = 0; i < n; ++i) items[i] = std::ldexp(items[i], exponents[i]);
  return items;
}

TEST(ReproducibleOverRanks, EveryDivisionGivesTheBitsOfOneDevice) {
  auto const ranks = world();
  int const n = 30001;
  auto const items = scattered_items(n);
  auto const parents = parents_of(offsets_from(n, {2, 20, 900, 9000}));

  // The results of each call on the items of `share`, and then the sum of all.
  auto const results = [&](auto const& where, Share const& share) {
    auto const in = to_device(share.of(items));
    auto const keys = to_device(share.of(parents));
    auto const out = filled(share.size(), 0.);
    std::vector<std::vector<double>> all;
    double sum = 0;
    exclusive_scan(where, in, out, reproducible, init(.1), total(sum));
    all.push_back(to_host(out));
    inclusive_scan(where, in, out, reproducible, by_keys(keys));
    all.push_back(to_host(out));
    int64_t const runs = segmented_reduce(where, in, out, reproducible, by_keys(keys));
    all.push_back(to_host(slice(out, 0, runs)));
    reduce_by_key(where, keys, in, filled(runs, 0), out, reproducible, init(.1));
    all.push_back(to_host(slice(out, 0, runs)));
    all.push_back({sum, reduce(where, in, reproducible)});
    return all;
  };
  auto const expected = results(Exec(), {0, n});
  auto const runs_before = [&](int64_t i) { return i > 0 ? parents[i - 1] + 1 : 0; };
  for (Share const& share : divisions(n)) {
    Share const runs{runs_before(share.begin), runs_before(share.end)};
    auto const actual = results(ranks, share);
    for (int k = 0; k < 4; ++k) {
      EXPECT_TRUE(same(actual[k], (k < 2 ? share : runs).of(expected[k]))) << "call " << k;
    }
    EXPECT_TRUE(same(actual[4], expected[4]));
  }
}

TEST(ReproducibleOverRanks, ColumnsGetTheBitsOfOneDevice) {
  auto const ranks = world();
  int const rows = 1001;
  auto const items = scattered_items(3 * rows);
  auto const sums = filled(3, 0.);
  auto const scanned = [&](auto const& where, Share const& share) {
    auto const memory = to_device(share.of(items));
    Kokkos::View<double**, Kokkos::LayoutRight> const matrix(memory.data(), share.size() / 3, 3);
    exclusive_scan(where, matrix, matrix, along(0), reproducible, total(sums));
    return to_host(memory);
  };
  auto const expected = scanned(Exec(), {0, 3 * rows});
  auto const expected_sums = to_host(sums);
  for (Share const& share : divisions(rows)) {
    Share const own{3 * share.begin, 3 * share.end};
    EXPECT_TRUE(same(scanned(ranks, own), own.of(expected)));
    EXPECT_TRUE(holds(sums, expected_sums));
  }
}

TEST(ReproducibleOverRanks, SpecialValuesCrossRanks) {
  using Floats = std::vector<float>;
  auto const ranks = world();
  float const max = std::numeric_limits<float>::max();
  for (auto const& [items, expected] : std::vector<std::pair<Floats, Floats>>{
           {{1e-30F, 1e18F, -1e18F, 1}, {1e-30F, 1e18F, 0, 1}},
           {{1, INFINITY, 1, -INFINITY, 1}, {1, INFINITY, INFINITY, NAN, NAN}},
           {{max, max, -max}, {max, INFINITY, max}},
           {{-0.F, -0.F, 0}, {-0.F, -0.F, 0}}}) {
    for (Share const& share : divisions(std::ssize(items))) {
      auto const v = to_device(share.of(items));
      inclusive_scan(ranks, v, v, reproducible);
      EXPECT_TRUE(holds(v, share.of(expected)));
    }
  }
}

}  // namespace Testing
