// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/shares.hpp>
#include <numeric>

namespace Testing {

std::vector<int> numbered(int64_t n) {
  std::vector<int> numbers(n);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// What `items` become on this rank.
std::vector<int> migrated(Ranks<Exec> const& ranks, MigrationPlan<> const& plan,
                          std::vector<int> const& items) {
  auto const out = filled(plan.size(), -1);
  migrate(ranks, plan, to_device(items), out);
  return to_host(out);
}

TEST(Migration, SeveralViewsFollowOnePlanInAStableOrder) {
  auto const ranks = world();
  int const last = world_size() - 1;
  for (auto const& destinations : {random_items(20001, -1, last), std::vector(501, last),
                                   std::vector(5, -1), std::vector<int>()}) {
    int64_t const n = std::ssize(destinations);
    auto expected = numbered(n);
    std::erase_if(expected, [&](int i) { return destinations[i] != rank_in(); });
    for (Share const& share : divisions(n)) {
      auto const plan = plan_migration(ranks, to_device(share.of(destinations)), drop_negative);
      EXPECT_TRUE(same(migrated(ranks, plan, share.of(numbered(n))), expected));

      auto const out = strided(std::vector(plan.size(), -1));
      migrate(ranks, plan, strided(share.of(numbered(n))), out, unchecked);
      EXPECT_TRUE(same(from_strided(out), expected));

      // Rows of three, in place and into another layout. The rows that are left over stay.
      int64_t const room = std::max(share.size(), plan.size());
      auto positions = numbered(3 * room);
      for (int& x : positions) x += 3 * int(share.begin);
      auto const memory = to_device(positions);
      Kokkos::View<int* [3], Kokkos::LayoutRight> const x(memory.data(), room);
      Kokkos::View<int**, Kokkos::LayoutLeft> const columns("columns", plan.size(), 3);
      migrate(ranks, plan, x, columns);
      migrate(ranks, plan, x, x);
      std::vector<int> transposed;
      for (int64_t k = 0; k < 3 * plan.size(); ++k) {
        positions[k] = 3 * expected[k / 3] + int(k % 3);
        transposed.push_back(3 * expected[k % plan.size()] + int(k / plan.size()));
      }
      EXPECT_TRUE(holds(memory, positions));
      EXPECT_TRUE(holds(columns, transposed));
      EXPECT_TRUE(throws([&] { migrate(ranks, plan, x, decltype(columns)("two", room, 2)); },
                         {"\"two\" has 2"}));
    }
  }
}

TEST(Migration, FieldsTravelTogether) {
  auto const ranks = world();
  auto const destinations = random_items(5001, 0, world_size() - 1);
  auto expected = numbered(5001);
  std::erase_if(expected, [&](int i) { return destinations[i] != rank_in(); });
  for (Share const& share : divisions(5001)) {
    Scalar<int64_t> const count("count");
    Kokkos::deep_copy(count, share.size());
    auto targets = share.of(destinations), ids = share.of(numbered(5001));
    targets.resize(5001, -1);
    ids.resize(5001, -1);
    auto const plan = plan_migration(ranks, take(to_device(targets), count));
    auto const id = to_device(ids);
    auto const mass = to_device(std::vector<double>(ids.begin(), ids.end()));
    auto const other_id = filled(plan.size(), -1);
    auto const other_mass = filled(plan.size(), -1.0);
    migrate(ranks, plan, Fields<>().add(id).add(mass), Fields<>().add(other_id).add(other_mass));
    migrate(ranks, plan, fields(id, mass), fields(id, mass));
    EXPECT_TRUE(holds(other_id, expected));
    EXPECT_TRUE(holds(other_mass, {expected.begin(), expected.end()}));
    EXPECT_TRUE(holds(slice(id, 0, plan.size()), expected));
    EXPECT_TRUE(holds(slice(mass, 0, plan.size()), to_host(other_mass)));
  }
}

TEST(Migration, AGhostGoesToSeveralRanks) {
  auto const ranks = world();
  int const rank = rank_in();
  int const next = (rank + 1) % world_size();
  int const previous = (rank + world_size() - 1) % world_size();
  auto const destinations = to_device<int>({next, -1, previous});
  auto const plan =
      plan_migration(ranks, destinations, of_items(to_device<int>({1, 0, 1})), drop_negative);
  auto const v = to_device<int>({-1, rank, -1, -1});
  migrate(ranks, plan, v, slice(v, 2, 4));
  EXPECT_TRUE(holds(v, {-1, rank, std::min(previous, next), std::max(previous, next)}));

  EXPECT_TRUE(throws([&] { migrate(ranks, plan, slice(v, 0, 1), v); }, {"2 are needed"}));
  EXPECT_TRUE(
      throws([&] { plan_migration(ranks, destinations, of_items(filled(3, -4)), drop_negative); },
             {"-4 at index 0"}));
  EXPECT_TRUE(throws([&] { plan_migration(ranks, destinations, of_items(filled(2, 0))); },
                     {"has 3 items"}));
}

TEST(Rebalance, CountsDifferByOneAtMost) {
  auto const ranks = world();
  for (int64_t n : {0, 2, 10007}) {
    auto const edge = [&](int64_t r) {
      return r * (n / world_size()) + std::min(r, n % world_size());
    };
    auto const expected = Share{edge(rank_in()), edge(rank_in() + 1)}.of(numbered(n));
    for (Share const& share : divisions(n)) {
      auto const items = share.of(numbered(n));
      EXPECT_TRUE(same(migrated(ranks, plan_rebalance(ranks, share.size()), items), expected));
      EXPECT_TRUE(
          same(migrated(ranks, plan_rebalance(ranks, filled(share.size(), 0.)), items), expected));
    }
  }
}

TEST(Rebalance, WeightsAreEvenToWithinTheLargest) {
  auto const ranks = world();
  int64_t const n = 10007;
  auto weights = random_items(n, 0., 1.);
  for (int64_t i = 0; i < n; ++i) weights[i] *= i < n / 10 ? 100 : i % 3 == 0 ? 1e-20 : 1;
  double const mean = std::accumulate(weights.begin(), weights.end(), 0.) / world_size();
  for (Share const& share : divisions(n)) {
    auto const plan = plan_rebalance(ranks, to_device(share.of(weights)));
    int const size = int(plan.size());
    auto const through = filled(1, size);
    inclusive_scan(ranks, through, through);
    Share const own{to_host(through)[0] - size, to_host(through)[0]};
    EXPECT_TRUE(same(migrated(ranks, plan, share.of(numbered(n))), own.of(numbered(n))));
    EXPECT_EQ(reduce(ranks, filled(1, size)), n);
    EXPECT_NEAR(std::accumulate(weights.begin() + own.begin, weights.begin() + own.end, 0.), mean,
                100);
  }
}

struct Page {
  int64_t words[128];
};

struct MakePage {
  KOKKOS_FUNCTION Page operator()(int64_t i) const {
    Page page{{i}};
    page.words[127] = ~i;
    return page;
  }
};

struct CheckPage {
  int* good;
  KOKKOS_FUNCTION void operator()(int64_t i, Page const& page) const {
    good[i] = int(page.words[0] == i && page.words[127] == ~i);
  }
};

TEST(Migration, AMessagesBytesPassTwoToThe31) {
  if (world_size() != 2) GTEST_SKIP();
  auto const ranks = world();
  int64_t const n = (1 << 21) + 3;
  auto const plan = plan_migration(ranks, filled(rank_in() == 0 ? n : 0, 1));
  auto const good = filled(plan.size(), 0);
  migrate(ranks, plan, generate(n, MakePage{}), sink(CheckPage{good.data()}));
  EXPECT_TRUE(holds(good, std::vector(rank_in() == 1 ? n : 0, 1)));
}

}  // namespace Testing
