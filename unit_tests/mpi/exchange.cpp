// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/trades.hpp>

namespace Testing {

/// About one in `odds` leaves, and some of those are dropped. Rank 1 starts empty.
std::vector<int> exchange_destinations(int rank, int64_t n, int odds) {
  auto destinations = random_items(rank == 1 ? 0 : n, -1, odds * world_size() - 1, rank);
  for (int& destination : destinations) {
    if (destination >= world_size()) destination = rank;
  }
  return destinations;
}

TEST(Exchange, SurvivorsFillTheHolesAndArrivalsFollow) {
  auto const ranks = world();
  ExchangePlan<> plan;
  for (auto const& [n, odds] : {std::pair(0, 1), {1, 1}, {7, 2}, {9001, 100}, {9001, 1}}) {
    auto const destinations = exchange_destinations(rank_in(), n, odds);
    auto names = names_of_items(std::ssize(destinations));
    auto expected = names;
    auto const staying = std::ranges::count(destinations, rank_in());
    for (int64_t hole = 0, end = std::ssize(names); hole < staying; ++hole) {
      if (destinations[hole] == rank_in()) continue;
      while (destinations[--end] != rank_in()) {
      }
      expected[hole] = names[end];
    }
    expected.resize(staying);
    for (int from = 0; from < world_size(); ++from) {
      auto const theirs = exchange_destinations(from, n, odds);
      for (int64_t i = 0; i < std::ssize(theirs) && from != rank_in(); ++i) {
        if (theirs[i] == rank_in()) expected.push_back(name_of_item(from, i));
      }
    }

    plan_exchange(ranks, strided(destinations), plan, drop_negative);
    EXPECT_EQ(plan.size(), std::ssize(expected));
    EXPECT_EQ(plan.staying(), staying);
    names.resize(std::max(names.size(), expected.size()), -1);
    auto const twice = [](std::vector<int> const& items) {
      std::vector<double> pairs;
      for (int const item : items) pairs.insert(pairs.end(), {item + 0.5, -1.0 * item});
      return pairs;
    };
    auto const id = strided(names);
    auto const x = matrix_of<Kokkos::LayoutLeft>(twice(names), 2);
    auto const alone = to_device(names), listed = to_device(names);
    exchange(ranks, plan, fields(x, id));
    exchange(ranks, plan, alone, nonblocking, portable).wait();
    exchange(ranks, plan, Fields<>().add(listed), deferred);
    ranks.check();
    auto const head = [&](auto items, std::size_t width) {
      items.resize(expected.size() * width);
      return items;
    };
    EXPECT_TRUE(same(head(from_strided(id), 1), expected));
    EXPECT_TRUE(same(head(rows_of(x), 2), twice(expected)));
    EXPECT_TRUE(same(head(to_host(alone), 1), expected));
    EXPECT_TRUE(same(head(to_host(listed), 1), expected));
  }
}

TEST(Exchange, BadInputIsAnErrorOnAllRanksAndMovesNothing) {
  auto const ranks = world();
  bool const is_last = rank_in() == world_size() - 1;
  auto const with = [&](int64_t bad) {
    return to_device<int64_t>({rank_in(), rank_in(), is_last ? bad : 0});
  };
  EXPECT_TRUE(throws([&] { plan_exchange(ranks, with(-1)); }, {"-1 at index 2", "drop_negative"}));
  EXPECT_TRUE(throws([&] { plan_exchange(ranks, with((int64_t(1) << 32) + rank_in())); },
                     {"at index 2", "the highest allowed"}));

  auto const plan = plan_exchange(ranks, filled(3, 0));
  auto const names = names_of_items(rank_in() == 0 ? plan.size() - 1 : 3);
  auto const id = to_device(names, "id");
  auto const roomy = filled(3 * world_size(), 0);
  EXPECT_TRUE(throws([&] { exchange(ranks, plan, fields(roomy, id)); }, {"\"id\" has", "rank 0"}));
  EXPECT_TRUE(holds(id, names));
  EXPECT_TRUE(throws([&] { exchange(ranks, plan, fields(roomy, roomy)); }, {"overlaps"}));
  EXPECT_TRUE(throws([&] { exchange(ranks, ExchangePlan<>(), roomy); }, {"plan is empty"}));
}

}  // namespace Testing
