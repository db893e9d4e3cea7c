// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/shares.hpp>

namespace Testing {

TEST(DeferredOverRanks, EachCallGivesItsUsualResult) {
  auto const ranks = world();
  int const rank = rank_in(), size = world_size();
  auto const in = to_device<int>({2 * rank, 2 * rank + 1});
  auto const ones = filled(2, 1), out = filled(2, 0), more = filled(3, 0);
  Scalar<int64_t> const count("count");

  exclusive_scan(ranks, ones, out, deferred);
  EXPECT_TRUE(holds(out, to_host(in)));
  counts_to_offsets(ranks, ones, more, deferred);
  EXPECT_TRUE(holds(more, {2 * rank, 2 * rank + 1, 2 * rank + 2}));
  reduce(ranks, ones, total(count), deferred);
  EXPECT_TRUE(holds(count, {int64_t(2) * size}));
  select(ranks, in, out, IsOdd{}, deferred, total(count));
  EXPECT_TRUE(holds(count, {int64_t(size)}));
  EXPECT_EQ(to_host(out)[0], 2 * rank + 1);
  select_indices(ranks, 2, out, IsOdd{}, deferred);
  EXPECT_EQ(to_host(out)[0], 1);
  unique(ranks, ones, out, total(count), deferred);
  EXPECT_TRUE(holds(count, {int64_t(1)}));
  run_length_encode(ranks, in, out, more, deferred);
  EXPECT_TRUE(holds(slice(more, 0, 2), {1, 1}));
  reduce_by_key(ranks, in, in, out, more, deferred);
  EXPECT_TRUE(holds(slice(more, 0, 2), to_host(in)));
  segmented_reduce(ranks, ones, out, by_keys(in), deferred);
  EXPECT_TRUE(holds(out, {1, 1}));
  flag_heads(ranks, ones, out, deferred);
  EXPECT_TRUE(holds(out, {int(rank == 0), 0}));
  adjacent_difference(ranks, in, out, deferred);
  EXPECT_TRUE(holds(out, {int(rank > 0), 1}));
  migrate(ranks, plan_migration(ranks, filled(2, size - 1 - rank)), in, out, deferred);
  EXPECT_TRUE(holds(out, {2 * (size - 1 - rank), 2 * (size - rank) - 1}));
  sort(ranks, out, deferred);
  EXPECT_TRUE(holds(out, to_host(in)));
  sort_by_key(ranks, ones, out, deferred);
  EXPECT_TRUE(holds(out, to_host(in)));
  ranks.check();
}

TEST(DeferredOverRanks, TheFirstFaultIsThrownOnceOnAllRanks) {
  auto const ranks = world();
  int const last = world_size() - 1;
  std::string const where = "(on rank " + std::to_string(last) + ')';
  auto const counts = to_device<int>({1, rank_in() == last ? -1 : 1});
  auto const ones = filled(2, 1), out = filled(3, 7);
  for (bool by_check : {true, false}) {
    counts_to_offsets(ranks, counts, out, deferred);
    inclusive_scan(ranks, out, ones, deferred);
    inclusive_scan(ranks, ones, out, deferred);
    auto const finish = [&] { by_check ? ranks.check() : (void)inclusive_scan(ranks, out, out); };
    EXPECT_TRUE(throws(finish, {"counts_to_offsets", "-1 at index 1", where.c_str()}));
    EXPECT_TRUE(holds(out, {2 * rank_in() + 1, 2 * rank_in() + 2, 7}));
    ranks.check();
  }
}

TEST(DeferredOverRanks, CheckSpreadsTheFaultOfALocalCall) {
  auto const ranks = world();
  if (rank_in() == 0) gather(ranks.workspace(), filled(1, 0), filled(1, 5), filled(1, 0), deferred);
  EXPECT_TRUE(throws([&] { ranks.check(); }, {"gather", "5 at index 0", "(on rank 0)"}));
  ranks.check();

  // With a fault of each kind, one check clears both. `unchecked` must not leave partners waiting.
  auto const plan = plan_migration(ranks, filled(1, (rank_in() + 1) % world_size()));
  migrate(ranks, plan, filled(1, 0), filled(rank_in() == 0 ? 0 : 1, 0), unchecked, deferred);
  gather(ranks.workspace(), filled(1, 0), filled(1, 5), filled(1, 0), deferred);
  EXPECT_TRUE(throws([&] { ranks.check(); }, {"migrate", "(on rank 0)"}));
  ranks.check();
}

}  // namespace Testing
