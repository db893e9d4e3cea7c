// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/trades.hpp>

namespace Testing {

/// Calls `fold(item, rank, place)` for this rank's entries in their order, with where each arrived.
template <class Fold>
void for_each_entry(int64_t entries, int length, Fold const& fold) {
  Sending const own(rank_in(), entries, length);
  for (int to = 0; to < world_size(); ++to) {
    auto place = std::ranges::count_if(arrivals_at(to, entries, length),
                                       [](int name) { return name < name_of_item(rank_in(), 0); });
    for (std::size_t k = 0; k < own.items.size(); ++k) {
      if (own.destinations[k] == to) fold(own.items[k], to, place++);
    }
  }
}

TEST(MigrateBack, FoldsInTheOrderOfTheEntries) {
  auto const ranks = world();
  for (int const entries : {0, 40, 9000}) {
    int const length = entries == 40 ? 1 : 5000;
    auto const plan = Sending(rank_in(), entries, length).plan(ranks);
    // Sums of these depend on their order.
    std::vector<std::vector<double>> forces(world_size());
    for (int rank = 0; rank < world_size(); ++rank) {
      forces[rank] =
          random_items(3 * std::ssize(arrivals_at(rank, entries, length)), -1., 1., rank);
    }
    auto const start = random_items(3 * length, -1., 1., 99);
    auto sums = start;
    std::vector<int> last(length, -1), sums_of_names(length, 0);
    for_each_entry(entries, length, [&](int item, int rank, int64_t place) {
      for (int c = 0; c < 3; ++c) sums[3 * item + c] += forces[rank][3 * place + c];
      last[item] = name_of_item(rank, place);
      sums_of_names[item] += last[item];
    });

    auto const ghost_f = matrix_of<Kokkos::LayoutRight>(forces[rank_in()], 3);
    auto const names = to_device(names_of_items(plan.size()));
    auto const expect_sums = [&](auto const&... options) {
      auto const f = matrix_of<Kokkos::LayoutLeft>(start, 3);
      auto const more = strided(std::vector(length, 0));
      migrate_back(ranks, plan, fields(ghost_f, names), fields(f, more), options...);
      EXPECT_TRUE(same(rows_of(f), sums));
      EXPECT_TRUE(same(from_strided(more), sums_of_names));
    };
    expect_sums(Upsweep::Sum{});
    expect_sums(portable, deferred, nonblocking);

    auto const out = filled(length, -1);
    migrate_back(ranks, plan, names, out, Last{});
    EXPECT_TRUE(holds(out, last));
  }
  ranks.check();
}

TEST(MigrateBack, UndoesAMigration) {
  auto const ranks = world();
  auto const names = names_of_items(3000 * rank_in());
  auto const plan = plan_migration(
      ranks, to_device(random_items(std::ssize(names), 0, world_size() - 1, rank_in())));
  auto const there = filled(plan.size(), 0), back = filled(std::ssize(names), 0);
  migrate(ranks, plan, to_device(names), there);
  migrate_back(ranks, plan, there, back, portable);
  EXPECT_TRUE(holds(back, names));
}

TEST(MigrateBack, GhostsMayFollowTheirOwnersInOneView) {
  auto const ranks = world();
  auto const plan = plan_migration(ranks, filled(2, rank_after(1)));
  auto const f = to_device<int>({1, 2, 10, 20});
  migrate_back(ranks, plan, slice(f, 2, 4), f);
  EXPECT_TRUE(holds(f, {11, 22, 10, 20}));

  int const bad = int(rank_in() == 0);
  EXPECT_TRUE(throws([&] { migrate_back(ranks, plan, slice(f, 2 - bad, 4), f); }, {"overlap"}));
  EXPECT_TRUE(throws([&] { migrate_back(ranks, plan, slice(f, 2 + bad, 4), f); },
                     {"input", "2 are needed"}));
  EXPECT_TRUE(throws([&] { migrate_back(ranks, plan, slice(f, 2, 4), slice(f, bad, 2)); },
                     {"output", "2 are needed"}));
  EXPECT_TRUE(holds(f, {11, 22, 10, 20}));
}

TEST(MigrateBack, AddsArraysElementByElement) {
  using Force = Kokkos::Array<double, 2>;
  auto const ranks = world();
  auto const plan = plan_migration(ranks, filled(1, (rank_in() + 1) % world_size()));
  auto const sums = to_device(std::vector{Force{1, 2}});
  migrate_back(ranks, plan, to_device(std::vector{Force{0.5, -4}}), sums);
  Force const sum = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), sums)(0);
  EXPECT_EQ(sum[0], 1.5);
  EXPECT_EQ(sum[1], -2);
  EXPECT_EQ(reduce(ranks, sums)[1], -2 * world_size());
}

}  // namespace Testing
