// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/shares.hpp>

namespace Testing {

TEST(Faults, OneRanksFaultThrowsOnAllAndWritesNothing) {
  auto const ranks = world();
  for (int faulty : {0, world_size() / 2, world_size() - 1}) {
    int const bad = int(rank_in() == faulty);
    auto const v = filled(4, 1, "ones");
    auto const out = filled(4, 7, "out");
    auto const cut = slice(out, 0, 4 - bad);
    std::string const where = "(on rank " + std::to_string(faulty) + ')';
    auto const fails = [&](auto const& call, char const* reason) {
      return throws(call, {reason, where.c_str()});
    };
    char const* const too_short = "\"out\" has 3";
    EXPECT_TRUE(fails([&] { inclusive_scan(ranks, v, cut); }, too_short));
    EXPECT_TRUE(fails([&] { inclusive_scan(ranks, v, cut, nonblocking).wait(); }, too_short));
    EXPECT_TRUE(fails([&] { (void)inclusive_scan(ranks, v, cut, nonblocking); }, too_short));
    EXPECT_TRUE(fails([&] { flag_tails(ranks, v, cut); }, too_short));
    EXPECT_TRUE(fails([&] { adjacent_difference(ranks, v, cut); }, too_short));
    EXPECT_TRUE(fails([&] { sort_by_key(ranks, v, cut); }, too_short));
    EXPECT_TRUE(fails([&] { inclusive_scan(ranks, v, v, by_keys(cut)); }, too_short));
    EXPECT_TRUE(fails([&] { select(ranks, slice(v, 0, 3), bad ? slice(v, 1, 4) : out, IsOdd{}); },
                      "overlaps"));
    EXPECT_TRUE(
        fails([&] { run_length_encode(ranks, v, out, bad ? out : filled(4, 0)); }, "overlaps"));
    EXPECT_TRUE(fails(
        [&] {
          plan_migration(ranks, to_device<int>({0, bad * world_size()}));
        },
        "at index 1"));
    EXPECT_TRUE(fails([&] { plan_rebalance(ranks, -bad); }, "negative"));
    for (double weight : {-1., double(NAN), double(INFINITY)}) {
      EXPECT_TRUE(fails(
          [&] {
            plan_rebalance(ranks, to_device<double>({1, bad ? weight : 1}));
          },
          "at index 1"));
    }
    auto const plan = plan_migration(ranks, filled(4, rank_in()));
    EXPECT_TRUE(fails([&] { migrate(ranks, plan, v, cut); }, too_short));
    EXPECT_TRUE(fails([&] { migrate(ranks, plan, cut, v); }, too_short));
    EXPECT_TRUE(
        fails([&] { migrate(ranks, bad ? decltype(plan)() : plan, v, out); }, "plan is empty"));
    EXPECT_TRUE(holds(v, {1, 1, 1, 1}));
    EXPECT_TRUE(holds(out, {7, 7, 7, 7}));
    EXPECT_EQ(reduce(ranks, v), 4 * world_size());
  }
}

TEST(Faults, RanksMustAgree) {
  if (world_size() == 1) GTEST_SKIP();
  auto const ranks = world();
  auto const v = filled(4, 1);
  auto const w = filled(4, 1);
  for (int odd_one : {1, world_size() - 1}) {
    bool const odd = rank_in() == odd_one;
    std::string const who = "rank 0 and rank " + std::to_string(odd_one);
    auto const disagree = [&](auto const& call, char const* reason) {
      return throws(call, {who.c_str(), reason});
    };
    auto const maps = to_device(random_maps(4));
    EXPECT_TRUE(disagree(
        [&] {
          odd ? inclusive_scan(ranks, maps, maps, op(Compose{})) : inclusive_scan(ranks, v, v);
        },
        "item size: 4 and 8 bytes"));
    EXPECT_TRUE(disagree(
        [&] { odd ? void(reduce(ranks, filled(4, 1.F))) : void(reduce(ranks, v)); }, "a type"));
    EXPECT_TRUE(disagree([&] { odd ? flag_tails(ranks, v, w) : inclusive_scan(ranks, v, v); },
                         "different calls"));
    EXPECT_TRUE(
        disagree([&] { sort_by_key(ranks, v, w, bits(0, odd ? 3 : 4), descending); }, "an option"));

    auto const one = plan_rebalance(ranks, 4);
    auto const other = plan_rebalance(ranks, 4);
    EXPECT_TRUE(disagree([&] { migrate(ranks, odd ? other : one, v, w); }, "the plan"));
    EXPECT_TRUE(disagree([&] { odd ? migrate(ranks, one, maps, maps) : migrate(ranks, one, v, w); },
                         "item size"));
    EXPECT_EQ(reduce(ranks, v), 4 * world_size());
  }
}

TEST(Faults, RanksMustAgreeOnTheInitAndTheOperator) {
  if (world_size() == 1) GTEST_SKIP();
  auto const ranks = world();
  auto const v = filled(4, 1);
  bool const odd = rank_in() == world_size() - 1;
  auto const on_init = {"disagree on the init"};
  EXPECT_TRUE(throws([&] { reduce(ranks, v, init(int(odd))); }, on_init));
  EXPECT_TRUE(throws([&] { odd ? reduce(ranks, v, init(1)) : reduce(ranks, v); }, on_init));
  EXPECT_TRUE(
      throws([&] { inclusive_scan(ranks, v, v, by_keys(filled(4, 1)), init(int(odd))); }, on_init));
  EXPECT_TRUE(throws([&] { reduce(ranks, filled(4, 1.F), init(odd ? 0.5F : 0.25F)); }, on_init));
  auto const maps = random_maps(2);
  EXPECT_TRUE(
      throws([&] { reduce(ranks, to_device(maps), op(Compose{}), init(maps[odd])); }, on_init));
  EXPECT_TRUE(throws([&] { odd ? reduce(ranks, v, Max{}) : reduce(ranks, v); }, {"an option"}));
  EXPECT_EQ(reduce(ranks, v, init(int(odd)), unchecked), 4 * world_size() + int(odd));
}

TEST(Faults, NothingIsLostUnasked) {
  auto const ranks = world();
  bool const last = rank_in() == world_size() - 1;
  auto const destinations = to_device<int>({0, last ? -1 : 0});
  EXPECT_TRUE(
      throws([&] { plan_migration(ranks, destinations); }, {"-1 at index 1", "drop_negative"}));
  EXPECT_EQ(plan_migration(ranks, destinations, drop_negative).size(),
            rank_in() == 0 ? 2 * world_size() - 1 : 0);

  // The other ranks work in place, and keep their items.
  auto const v = to_device<int>({2, 1, 1, 3, 2});
  auto const out = last ? filled(2, 0) : v;
  EXPECT_TRUE(throws([&] { select(ranks, v, out, IsOdd{}); }, {"has 2 items, but 3 are needed"}));
  EXPECT_TRUE(throws([&] { unique(ranks, v, out); }, {"has 2 items"}));
  EXPECT_TRUE(holds(v, {2, 1, 1, 3, 2}));
  EXPECT_TRUE(throws([&] { run_length_encode(ranks, v, filled(5, 0), filled(last ? 2 : 5, 0)); },
                     {"has 2 items"}));
  // A first item that continues the run of the rank before needs no room.
  EXPECT_EQ(unique(ranks, v, filled(rank_in() == 0 ? 4 : 3, 0)), rank_in() == 0 ? 4 : 3);
}

TEST(Faults, CountsOfAllRanksMustFit) {
  auto const ranks = world();
  bool const last = rank_in() == world_size() - 1;
  auto const offsets = filled(3, 7);
  EXPECT_TRUE(throws(
      [&] {
        counts_to_offsets(ranks, to_device<int>({1, last ? -1 : 1}), offsets);
      },
      {"-1 at index 1"}));
  auto const large = filled(2, (1 << 30) / world_size() + 1);
  EXPECT_TRUE(throws([&] { counts_to_offsets(ranks, large, offsets); }, {"passes 2147483647"}));
  EXPECT_TRUE(holds(offsets, {7, 7, 7}));
  auto const one_run = filled(300 / world_size() + 1, 1);
  EXPECT_TRUE(
      throws([&] { run_length_encode(ranks, one_run, offsets, filled<std::uint8_t>(1, 0)); },
             {"too narrow for 30"}));
}

TEST(Faults, RanksMayDifferOnNonblocking) {
  auto const ranks = world();
  for (int blocking : {0, world_size() - 1}) {
    auto const v = filled(1, 1);
    Pending pending;
    if (rank_in() == blocking) {
      inclusive_scan(ranks, v, v);
    } else {
      pending = inclusive_scan(ranks, v, v, nonblocking);
    }
    EXPECT_EQ(reduce(ranks, filled(1, 2)), 2 * world_size());
    pending.wait();
    EXPECT_TRUE(holds(v, {rank_in() + 1}));
  }
}

TEST(Faults, APlanBelongsToItsRanks) {
  auto const v = filled(4, 1);
  auto const plan = plan_rebalance(world(), 4);
  EXPECT_TRUE(throws([&] { migrate(world(), plan, v, v); }, {"other Ranks"}));
}

TEST(Faults, RejectsNullAndInterCommunicators) {
  EXPECT_TRUE(throws([] { Ranks const ranks(Exec(), MPI_COMM_NULL); }, {"MPI_COMM_NULL"}));
  if (world_size() == 1) return;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() % 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank_in() % 2, 0, &inter);
  EXPECT_TRUE(throws([&] { Ranks const ranks(Exec(), inter); }, {"inter-communicator"}));
  MPI_Comm_free(&inter);
  MPI_Comm_free(&half);
}

TEST(Faults, AWildcardReceiveOfTheUsersGetsNothing) {
  auto const ranks = world();
  int message = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  auto const v = filled(1, 1);
  inclusive_scan(ranks, v, v);
  migrate(ranks, plan_migration(ranks, filled(1, world_size() - 1 - rank_in())), v, v);
  EXPECT_TRUE(holds(v, {world_size() - rank_in()}));
  int const own = 42;
  MPI_Send(&own, 1, MPI_INT, rank_in(), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(message, own);
}

}  // namespace Testing
