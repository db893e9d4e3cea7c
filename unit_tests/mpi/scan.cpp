// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/shares.hpp>
#include <thread>

namespace Testing {

void expect_maps_compose(MPI_Comm comm) {
  Ranks const ranks(Exec(), comm);
  Affine const start{3, 5};
  for (int64_t n : {0, 3, 70001}) {
    auto const maps = random_maps(n);
    auto const bare = serial_scan(maps, Compose{}, Affine{1, 0});
    auto const forwards = serial_scan(maps, Compose{}, start);
    auto const backwards = serial_scan(maps, Compose{}, start, true);
    for (Share const& share : divisions(n, comm)) {
      auto const in = to_device(share.of(maps));
      auto const out = to_device(share.of(maps));
      inclusive_scan(ranks, in, out, op(Compose{}));  // no identity
      EXPECT_TRUE(holds(out, share.of(bare.inclusive)));

      Affine sum{};
      exclusive_scan(ranks, in, out, op(Compose{}), init(start), backward, total(sum));
      EXPECT_TRUE(holds(out, share.of(backwards.exclusive)));
      EXPECT_TRUE(same<Affine>({sum, reduce(ranks, in, op(Compose{}), init(start), portable)},
                               {backwards.total, forwards.total}));
      exclusive_scan(ranks, in, in, op(Compose{}), init(start), total(sum));
      EXPECT_TRUE(holds(in, share.of(forwards.exclusive)));
      EXPECT_TRUE(same<Affine>({sum}, {forwards.total}));
    }
  }
}

TEST(Ranks, JoinsInputsInRankOrder) { expect_maps_compose(MPI_COMM_WORLD); }

TEST(Ranks, FollowsTheOrderOfItsCommunicator) { on_reversed_ranks(expect_maps_compose); }

TEST(Ranks, OffsetsAreGlobalAndDoNotWrap) {
  auto const ranks = world();
  auto const counts = random_items(40001, 0, 1 << 30);
  auto expected = serial_scan<int64_t>({counts.begin(), counts.end()}, std::plus<>(), 0);
  expected.exclusive.push_back(expected.total);
  for (Share const& share : divisions(40001)) {
    auto const offsets = filled<int64_t>(share.size() + 1, -1);
    Scalar<int64_t> const sum("sum");
    counts_to_offsets(ranks, to_device(share.of(counts)), offsets, total(sum));
    EXPECT_TRUE(holds(offsets, share.of(expected.exclusive, 1)));
    EXPECT_TRUE(holds(sum, {expected.total}));
  }
}

TEST(Ranks, MaxOfNegativeItems) {
  auto const ranks = world();
  auto const items = random_items(1001, -1000000, -5);
  auto const expected = serial_scan(items, Max{}, INT32_MIN);
  for (Share const& share : divisions(1001)) {
    auto const v = to_device(share.of(items));
    EXPECT_EQ(reduce(ranks, v, Max{}), expected.total);
    exclusive_scan(ranks, v, v, Max{});
    EXPECT_TRUE(holds(v, share.of(expected.exclusive)));
  }
}

struct ShiftedIntervals {
  int64_t begin;
  KOKKOS_FUNCTION Interval operator()(int64_t i) const { return UnitIntervals{}(begin + i); }
};

TEST(Ranks, TheOperatorSeesOnlyRealItems) {
  auto const ranks = world();
  Kokkos::View<int, Kokkos::SharedHostPinnedSpace> const faults("faults");  // the host calls it too
  for (Share const& share : divisions(40001)) {
    auto const in = generate(share.size(), ShiftedIntervals{share.begin});
    EXPECT_EQ(reduce(ranks, in, op(Join{faults.data()}, Interval{0, 0})).end, 40001);
  }
  EXPECT_EQ(faults(), 0);
}

TEST(Ranks, EveryRankGetsTheSameFloatTotal) {
  float const sum = reduce(world(), to_device(random_items(50001, -1.F, 1.F, rank_in())));
  float first = sum;
  MPI_Bcast(&first, 1, MPI_FLOAT, 0, MPI_COMM_WORLD);
  EXPECT_EQ(sum, first);
}

TEST(Nonblocking, SeveralScansAndOtherCallsOverlap) {
  auto const ranks = world();
  auto const maps = random_maps(5001);
  Affine const start{3, 5};
  auto const forwards = serial_scan(maps, Compose{}, start);
  auto const backwards = serial_scan(maps, Compose{}, start, true);
  for (Share const& share : divisions(5001)) {
    auto const a = to_device(share.of(maps));
    auto const b = to_device(share.of(maps));
    Affine sum{};
    Pending first =
        exclusive_scan(ranks, a, a, op(Compose{}), init(start), total(sum), nonblocking);
    {
      // The input is a temporary, and the scan ends with its scope.
      Pending second = inclusive_scan(ranks, to_device(share.of(maps)), b, op(Compose{}),
                                      init(start), backward, nonblocking);
      EXPECT_EQ(reduce(ranks, filled(2, 1)), 2 * world_size());
      while (!second.test()) std::this_thread::yield();
    }
    EXPECT_TRUE(holds(b, share.of(backwards.inclusive)));
    EXPECT_TRUE(holds(a, share.of(maps)));
    first.wait();
    first.wait();
    EXPECT_TRUE(first.test());
    EXPECT_TRUE(holds(a, share.of(forwards.exclusive)));
    EXPECT_TRUE(same<Affine>({sum}, {forwards.total}));
  }
}

TEST(Nonblocking, StartsWithoutTheOtherRanks) {
  auto const ranks = world();
  auto const v = filled(1, 1);
  // Each rank starts only after the one before it has.
  int const rank = rank_in();
  if (rank > 0) MPI_Recv(nullptr, 0, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  Pending pending;
  pending = inclusive_scan(ranks, v, v, nonblocking);
  if (rank + 1 < world_size()) {
    EXPECT_FALSE(pending.test());
    MPI_Send(nullptr, 0, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
  }
  pending.wait();
  EXPECT_TRUE(holds(v, {rank + 1}));
}

}  // namespace Testing
