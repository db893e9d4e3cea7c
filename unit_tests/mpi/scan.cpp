#include <Upsweep_MPI.hpp>
#include <support/operators.hpp>

namespace Testing {

using namespace Upsweep;

/// One rank's part of an array that every rank knows.
struct Share {
  int64_t begin, end, n;

  template <class T>
  std::vector<T> of(std::vector<T> const& all, int64_t extra = 0) const {
    return {all.begin() + begin, all.begin() + end + extra};
  }
};

int rank_in(MPI_Comm comm = MPI_COMM_WORLD) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

/// One division for each set of ranks that may be empty, all and none included.
std::vector<Share> divisions(MPI_Comm comm = MPI_COMM_WORLD) {
  std::vector<Share> shares;
  for (int holders = 0; holders < 1 << std::min(world_size(), 5); ++holders) {
    Share share{0, 0, 0};
    for (int r = 0; r < world_size(); ++r) {
      int64_t const count = (holders >> r % 5) % 2 == 0 ? 0 : r % 2 == 0 ? 3 + r : 40001;
      if (r == rank_in(comm)) share = {share.n, share.n + count, 0};
      share.n = r == rank_in(comm) ? share.end : share.n + count;
    }
    shares.push_back(share);
  }
  return shares;
}

void expect_maps_compose(MPI_Comm comm) {
  Ranks const ranks(Exec(), comm);
  for (Share const& share : divisions(comm)) {
    auto const maps = random_maps(share.n);
    auto const in = to_device(share.of(maps));
    auto const out = to_device(share.of(maps));
    inclusive_scan(ranks, in, out, op(Compose{}));  // no identity
    EXPECT_TRUE(holds(out, share.of(serial_scan(maps, Compose{}, Affine{1, 0}).inclusive)));

    Affine const start{3, 5};
    auto const expected = serial_scan(maps, Compose{}, start);
    Affine sum{};
    EXPECT_TRUE(
        same<Affine>({reduce(ranks, in, op(Compose{}), init(start), portable)}, {expected.total}));
    exclusive_scan(ranks, in, in, op(Compose{}), init(start), total(sum));
    EXPECT_TRUE(holds(in, share.of(expected.exclusive)));
    EXPECT_TRUE(same<Affine>({sum}, {expected.total}));
  }
}

TEST(Ranks, JoinsInputsInRankOrder) { expect_maps_compose(MPI_COMM_WORLD); }

TEST(Ranks, FollowsTheOrderOfItsCommunicator) {
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank_in(), &reversed);
  expect_maps_compose(reversed);
  MPI_Comm_free(&reversed);
}

TEST(Ranks, OffsetsAreGlobalAndDoNotWrap) {
  Ranks const ranks(Exec(), MPI_COMM_WORLD);
  for (Share const& share : divisions()) {
    auto const counts = random_items(share.n, 0, 1 << 30);
    auto expected = serial_scan<int64_t>({counts.begin(), counts.end()}, std::plus<>(), 0);
    expected.exclusive.push_back(expected.total);
    auto const offsets = filled<int64_t>(share.end - share.begin + 1, -1);
    Scalar<int64_t> const sum("sum");
    counts_to_offsets(ranks, to_device(share.of(counts)), offsets, total(sum));
    EXPECT_TRUE(holds(offsets, share.of(expected.exclusive, 1)));
    EXPECT_TRUE(holds(sum, {expected.total}));
  }
}

TEST(Ranks, MaxOfNegativeItems) {
  Ranks const ranks(Exec(), MPI_COMM_WORLD);
  for (Share const& share : divisions()) {
    auto const items = random_items(share.n, -1000000, -5);
    auto const expected = serial_scan(
        items, [](int a, int b) { return std::max(a, b); }, INT32_MIN);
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
  Ranks const ranks(Exec(), MPI_COMM_WORLD);
  Kokkos::View<int, Kokkos::SharedHostPinnedSpace> const faults("faults");  // the host calls it too
  for (Share const& share : divisions()) {
    auto const in = generate(share.end - share.begin, ShiftedIntervals{share.begin});
    EXPECT_EQ(reduce(ranks, in, op(Join{faults.data()}, Interval{0, 0})).end, share.n);
  }
  EXPECT_EQ(faults(), 0);
}

TEST(Ranks, EveryRankGetsTheSameFloatTotal) {
  Ranks const ranks(Exec(), MPI_COMM_WORLD);
  float const sum = reduce(ranks, to_device(random_items(50001, -1.F, 1.F, rank_in())));
  float first = sum;
  MPI_Bcast(&first, 1, MPI_FLOAT, 0, MPI_COMM_WORLD);
  EXPECT_EQ(sum, first);
}

TEST(Ranks, OneRanksFaultThrowsOnAllAndWritesNothing) {
  Ranks const ranks(Exec(), MPI_COMM_WORLD);
  for (int faulty = 0; faulty < world_size(); ++faulty) {
    auto const v = filled(4, 1, "ones");
    int const bad = int(rank_in() == faulty);
    EXPECT_TRUE(
        throws([&] { inclusive_scan(ranks, v, slice(v, 0, 4 - bad)); }, {"\"ones\" has 3"}));
    std::string const where = world_size() > 1 ? "rank " + std::to_string(faulty) : "";
    EXPECT_TRUE(throws([&] { inclusive_scan(ranks, slice(v, 0, 3), slice(v, bad, 4)); },
                       {"overlaps", where.c_str()}));
    EXPECT_TRUE(holds(v, {1, 1, 1, 1}));
    EXPECT_EQ(reduce(ranks, v), 4 * world_size());
  }
}

TEST(Ranks, RejectsNullAndInterCommunicators) {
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

}  // namespace Testing
