// SPDX-License-Identifier: BSD-3-Clause
// The members of `Ranks`.

#include <mpi/shares.hpp>
#include <support/events.hpp>

namespace Testing {

TEST(RanksMembers, DescribeTheCommunicatorAfterItIsFreed) {
  std::optional<Ranks<Exec>> ranks;
  on_reversed_ranks([&](MPI_Comm reversed) { ranks.emplace(Exec(), reversed); });
  EXPECT_EQ(ranks->size(), world_size());
  EXPECT_EQ(ranks->rank(), world_size() - 1 - rank_in());
  int first = rank_in();
  MPI_Bcast(&first, 1, MPI_INT, 0, ranks->comm());
  EXPECT_EQ(first, world_size() - 1);
}

TEST(RanksMembers, AReceiveOnCommMatchesNoMessageOfACall) {
  auto const ranks = world();
  int got = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, ranks.comm(), &request);
  auto const keys = filled(100, -ranks.rank());
  sort(ranks, keys);
  EXPECT_TRUE(holds(keys, std::vector(100, ranks.rank() + 1 - ranks.size())));
  int const sent = 70 + ranks.rank();
  MPI_Send(&sent, 1, MPI_INT, (ranks.rank() + 1) % ranks.size(), 0, ranks.comm());
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(got, 70 + (ranks.rank() + ranks.size() - 1) % ranks.size());
}

TEST(RanksMembers, TheWorkspaceSharesTheScratchAndMayOutliveThem) {
  std::optional<Ranks<Exec>> ranks(world());
  Workspace const ws = ranks->workspace();
  auto const items = random_items(100000, 0, 1 << 30, rank_in());
  auto const keys = to_device(items), local = to_device(items);
  EXPECT_EQ(ws.bytes(), 0);
  sort(*ranks, keys);
  EXPECT_GT(ws.bytes(), 0);
  EXPECT_TRUE(events_of([&] { sort(ws, local); }).allocations.empty());
  EXPECT_TRUE(std::ranges::is_sorted(to_host(local)));
  ws.release();
  EXPECT_EQ(ranks->workspace().bytes(), 0);
  EXPECT_EQ(reduce(*ranks, filled(100000, 1)), 100000 * world_size());
  ranks.reset();
  EXPECT_EQ(reduce(ws, filled(100000, 1)), 100000);
}

TEST(RanksMembers, ALocalFaultWaitsInTheWorkspaceThroughCollectiveCalls) {
  auto const ranks = world();
  bool const is_faulty = ranks.rank() == 0;
  auto const counts = to_device<int>({1, is_faulty ? -2 : 2}), offsets = filled(3, 0);
  counts_to_offsets(ranks.workspace(), counts, offsets);
  int sum = 0;
  auto const ones = filled(5, 1);
  inclusive_scan(ranks, ones, ones, total(sum));
  EXPECT_EQ(sum, 5 * world_size());
  bool const threw =
      throws([&] { ranks.workspace().check(); }, {"counts_to_offsets", "-2 at index 1"});
  EXPECT_EQ(threw, is_faulty);
}

}  // namespace Testing
