#include <mpi/shares.hpp>

namespace Testing {

TEST(ReproducibleOverRanks, EveryDivisionGivesTheBitsOfOneDevice) {
  auto const ranks = world();
  int const n = 30001;
  auto items = random_items(n, -1., 1.);
  auto const exponents = random_items(n, -60, 60);
  for (int i = 0; i < n; ++i) items[i] = std::ldexp(items[i], exponents[i]);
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

}  // namespace Testing
