// SPDX-License-Identifier: BSD-3-Clause
#include <map>
#include <mpi/trades.hpp>
#include <support/events.hpp>

namespace Testing {

std::vector<int> names_that_arrive(Ranks<Exec> const& ranks, MigrationPlan<> const& plan,
                                   int64_t n) {
  auto const out = filled(plan.size(), -1);
  migrate(ranks, plan, to_device(names_of_items(n)), out);
  return to_host(out);
}

TEST(Plans, AmongPeersGiveWhatTheConsensusGives) {
  auto const ranks = world();
  // Peers may repeat, and need not get anything.
  auto const peers = among({rank_after(1), rank_after(-1), rank_after(1)});
  for (unsigned seed = 0; seed < 4; ++seed) {
    std::vector<int> destinations =
        random_items(rank_in() == int(seed) ? 0 : 3 * seed * seed, -1, 1, 100 * seed + rank_in());
    for (int& destination : destinations) destination = rank_after(destination);
    auto const given = to_device(destinations);
    EXPECT_TRUE(same(names_that_arrive(ranks, plan_migration(ranks, given, peers), 27),
                     names_that_arrive(ranks, plan_migration(ranks, given), 27)));
  }
}

TEST(Plans, BadPeersAreAnErrorOnAllRanks) {
  auto const ranks = world();
  bool const is_last = rank_in() == world_size() - 1;
  auto const own = filled(2, rank_in());
  EXPECT_TRUE(
      throws([&] { plan_migration(ranks, own, among({is_last ? world_size() : rank_in()})); },
             {"among(peers) has", "the ranks go from 0"}));
  if (world_size() == 1) return;
  auto const stray = filled(2, is_last ? 0 : rank_in());
  EXPECT_TRUE(
      throws([&] { plan_migration(ranks, stray, among({})); }, {"rank 0, which is not in"}));
  EXPECT_TRUE(throws([&] { plan_exchange(ranks, stray, among({})); }, {"rank 0, which is not in"}));
  EXPECT_TRUE(throws([&] { plan_migration(ranks, own, among({is_last ? 0 : rank_in()})); },
                     {"not symmetric"}));
  EXPECT_TRUE(
      throws([&] { is_last ? plan_migration(ranks, own) : plan_migration(ranks, own, among({})); },
             {"disagree"}));
  EXPECT_EQ(plan_migration(ranks, own, among({})).size(), 2);
}

// Many ranks cannot be started here, but their numbers can be sorted.
TEST(Plans, EntriesAreGroupedForAnyNumberOfRanks) {
  Impl::Context<Exec> context{Exec()};
  for (int const bound : {1, 256, 257, 70000, INT32_MAX}) {
    auto keys = random_items(3000, 0, std::min(bound - 1, 40));
    for (int& key : keys) key = int((bound - 1 + int64_t(key) * 1000003) % bound);
    auto const values = random_items<int64_t>(3000, -9, INT64_MAX);
    std::map<int, std::vector<int64_t>> by_key;
    for (std::size_t k = 0; k < keys.size(); ++k) by_key[keys[k]].push_back(values[k]);

    auto const order = filled<int64_t>(3000, 0);
    auto const layout = Impl::group_by_rank(context, 3000, to_device(keys).data(), bound,
                                            {to_device(values).data()}, order.data());
    EXPECT_EQ(layout.items, 3000);
    EXPECT_EQ(layout.list.size(), by_key.size());
    for (auto const& [rank, first, count] : layout.list) {
      EXPECT_TRUE(holds(slice(order, first, first + count), by_key[rank]));
    }
  }
}

TEST(Plans, AFetchBringsEachItemToItsPlace) {
  auto const ranks = world();
  auto const own = to_device(names_of_items(50));
  for (int64_t const n : {0, 1, 3001}) {
    auto const owners = random_items(rank_in() == 1 ? 0 : n, -1, world_size() - 1, rank_in());
    auto indices = random_items(std::ssize(owners), 0, 49, 7 + rank_in());
    std::vector<int> expected;
    for (std::size_t k = 0; k < owners.size(); ++k) {
      if (owners[k] < 0) indices[k] = -1;
      expected.push_back(owners[k] < 0 ? -7 : name_of_item(owners[k], indices[k]));
    }
    auto const plan = plan_fetch(ranks, strided(owners), to_device(indices), drop_negative);
    auto const out = filled(plan.size(), -7);
    migrate(ranks, plan, own, out);
    EXPECT_TRUE(holds(out, expected));

    // Each request takes its own name back to the item that it asked for.
    auto const sums = filled<int64_t>(50, 0), asked = filled<int64_t>(50, 0);
    migrate_back(ranks, plan, out, sums);
    migrate_back(ranks, plan, filled(plan.size(), 1), asked);
    auto products = to_host(asked);
    for (int i = 0; i < 50; ++i) products[i] *= name_of_item(rank_in(), i);
    EXPECT_TRUE(holds(sums, products));
    auto const dropped = std::ranges::count(owners, -1);
    EXPECT_EQ(reduce(ranks, asked), reduce(ranks, filled<int64_t>(1, plan.size() - dropped)));
  }
}

TEST(Plans, ABadFetchIsAnErrorOnAllRanks) {
  auto const ranks = world();
  int const bad = int(rank_in() == world_size() - 1);
  auto const zeros = filled(2, 0), out = filled(2, 5);
  EXPECT_TRUE(throws(
      [&] {
        plan_fetch(ranks, to_device<int>({0, -bad}), zeros);
      },
      {"owners", "-1 at index 1", "drop_negative"}));
  EXPECT_TRUE(throws(
      [&] {
        plan_fetch(ranks, zeros, to_device<int>({0, -bad}));
      },
      {"indices", "-1 at index 1"}));
  EXPECT_TRUE(throws([&] { plan_fetch(ranks, zeros, filled(2 + bad, 0)); }, {"has 3"}));
  auto const too_far = plan_fetch(ranks, zeros, filled(2, 2 * bad));
  EXPECT_TRUE(throws([&] { migrate(ranks, too_far, zeros, out); }, {"3 are needed", "on rank 0"}));
  EXPECT_TRUE(holds(out, {5, 5}));
}

TEST(Plans, ARebuildKeepsTheStorageButSparesACopy) {
  auto const ranks = world();
  auto const ahead = filled(500, rank_after(1)), behind = filled(400, rank_after(-1));
  auto const in = to_device(names_of_items(500)), out = filled(500, 0);
  MigrationPlan<> plan;
  ExchangePlan<> swap;
  auto const step = [&](Vector<int> const& destinations) {
    plan_migration(ranks, destinations, plan);
    migrate(ranks, plan, in, out);
    migrate_back(ranks, plan, in, out, nonblocking).wait();
    plan_exchange(ranks, destinations, swap);
    exchange(ranks, swap, out);
  };
  step(ahead);
  EXPECT_TRUE(events_of([&] { step(behind); }).allocations.empty());

  MigrationPlan<> const copy = plan;
  plan_migration(ranks, ahead, plan);
  EXPECT_TRUE(same(names_that_arrive(ranks, copy, 500), names_of_items(400, rank_after(1))));
  EXPECT_TRUE(same(names_that_arrive(ranks, plan, 500), names_of_items(500, rank_after(-1))));
  plan_fetch(ranks, filled(1, 0), filled(1, 3), plan);
  EXPECT_TRUE(same(names_that_arrive(ranks, plan, 4), {3}));
  plan_rebalance(ranks, 2, plan);
  EXPECT_TRUE(same(names_that_arrive(ranks, plan, 2), names_of_items(2)));

  EXPECT_TRUE(
      throws([&] { plan_migration(ranks, filled(1, -rank_in() - 1), plan); }, {"negative"}));
  EXPECT_EQ(plan.size(), 0);
  EXPECT_TRUE(throws([&] { migrate(ranks, plan, in, out); }, {"plan is empty"}));
}

}  // namespace Testing
