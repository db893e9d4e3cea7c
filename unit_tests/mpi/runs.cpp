// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/shares.hpp>
#include <numeric>

namespace Testing {

/// Runs that cover an array, and the ones that begin on this rank.
struct SharedRuns {
  Offsets offsets;
  Share items;

  Share own() const {
    auto const first_from = [&](int64_t i) {
      return std::lower_bound(offsets.begin(), offsets.end() - 1, i) - offsets.begin();
    };
    return {first_from(items.begin), first_from(items.end)};
  }

  int64_t count() const { return int64_t(offsets.size()) - 1; }

  Vector<int> keys() const { return to_device(items.of(parents_of(offsets))); }

  /// 1 for the first item of each run, or else for its last.
  std::vector<int> marks(bool heads) const {
    std::vector<int> all(offsets.back());
    for (int64_t s = 0; s < count(); ++s) all[heads ? offsets[s] : offsets[s + 1] - 1] = 1;
    return items.of(all);
  }

  /// The very first item is a head without a flag.
  Vector<int> flags() const {
    auto heads = marks(true);
    if (items.begin == 0 && !heads.empty()) heads[0] = 0;
    return to_device(heads);
  }

  std::vector<int> names() const {
    std::vector<int> numbers(own().size());
    std::iota(numbers.begin(), numbers.end(), int(own().begin));
    return numbers;
  }
};

std::vector<SharedRuns> shared_runs(MPI_Comm comm = MPI_COMM_WORLD) {
  std::vector<SharedRuns> all{{{0}, {0, 0}}};
  // Ends of ranks on both sides of the lengths at which the search for a head changes its method.
  for (Offsets const& offsets :
       {offsets_from(3001, {1, 2, 3, 4, 5, 6, 7}), offsets_from(9001, {30, 33, 70}),
        Offsets{0, 1, 40000, 90000}, Offsets{0, 5001}}) {
    for (Share const& share : divisions(offsets.back(), comm)) all.push_back({offsets, share});
  }
  int const rank = rank_in(comm);
  for (int length : {1, 31, 32, 33, 16416}) {
    // Each run ends exactly at the edge of a rank, and then one item past it.
    Offsets offsets = offsets_from(length * world_size(), {length});
    all.push_back({offsets, {rank * length, (rank + 1) * length}});
    for (int64_t s = 1; s < world_size() && length > 1; ++s) ++offsets[s];
    all.push_back({offsets, all.back().items});
  }
  if (world_size() >= 3) {
    // The second run covers three ranks, of which the middle one is empty.
    all.push_back({{0, 2, 6, 8},
                   rank == 0   ? Share{0, 4}
                   : rank == 2 ? Share{4, 8}
                   : rank == 1 ? Share{4, 4}
                               : Share{8, 8}});
  }
  return all;
}

void expect_segments_compose(MPI_Comm comm) {
  Ranks const ranks(Exec(), comm);
  Affine const start{3, 5};
  for (SharedRuns const& runs : shared_runs(comm)) {
    SCOPED_TRACE(std::to_string(runs.count()) + " runs, items from " +
                 std::to_string(runs.items.begin));
    auto const maps = random_maps(runs.offsets.back());
    auto const bare = serial_segments(maps, runs.offsets, Compose{}, Affine{1, 0});
    auto const forwards = serial_segments(maps, runs.offsets, Compose{}, start);
    auto const backwards = serial_segments(maps, runs.offsets, Compose{}, start, true);
    auto const keys = runs.keys();
    auto const flags = runs.flags();
    auto const in = to_device(runs.items.of(maps));
    auto const out = to_device(runs.items.of(maps));
    exclusive_scan(ranks, out, out, op(Compose{}), init(start), by_keys(keys));
    EXPECT_TRUE(holds(out, runs.items.of(forwards.exclusive)));
    inclusive_scan(ranks, in, out, op(Compose{}), by_keys(keys));
    EXPECT_TRUE(holds(out, runs.items.of(bare.inclusive)));
    exclusive_scan(ranks, in, out, op(Compose{}), init(start), by_flags(flags), backward);
    EXPECT_TRUE(holds(out, runs.items.of(backwards.exclusive)));

    Share const own = runs.own();
    auto const sums = filled(own.size(), start);
    auto const names = filled(own.size(), -1);
    int64_t all = -1;
    int first = -1;
    EXPECT_EQ(reduce_by_key(ranks, keys, in, names, sums, op(Compose{}), init(start), total(all),
                            rank_offset(first)),
              own.size());
    EXPECT_EQ(all, runs.count());
    EXPECT_EQ(first, own.begin);
    EXPECT_TRUE(holds(names, runs.names()));
    EXPECT_TRUE(holds(sums, own.of(forwards.sums)));
    EXPECT_EQ(segmented_reduce(ranks, in, sums, by_flags(flags), op(Compose{}), init(start),
                               backward, portable),
              own.size());
    EXPECT_TRUE(holds(sums, own.of(backwards.sums)));
  }
}

TEST(RunsOverRanks, SegmentsSpanRanks) { expect_segments_compose(MPI_COMM_WORLD); }

TEST(RunsOverRanks, FollowTheOrderOfTheCommunicator) { on_reversed_ranks(expect_segments_compose); }

TEST(RunsOverRanks, ARunIsWrittenByTheRankOfItsFirstItem) {
  auto const ranks = world();
  for (SharedRuns const& runs : shared_runs()) {
    Share const own = runs.own();
    auto const keys = runs.keys();
    std::vector<int> lengths;
    for (int64_t s = own.begin; s < own.end; ++s)
      lengths.push_back(runs.offsets[s + 1] - runs.offsets[s]);
    auto const names = filled(own.size(), -1);
    auto const out = filled(own.size(), -1);
    // The last length does not fit.
    if (own.size() > 0) lengths.back() = -1;
    Scalar<int64_t> const first("first");
    EXPECT_EQ(
        run_length_encode(ranks, keys, names, slice(out, 0, std::max<int64_t>(own.size() - 1, 0)),
                          rank_offset(first), what_fits),
        own.size());
    EXPECT_TRUE(holds(first, {own.begin}));
    EXPECT_TRUE(holds(names, runs.names()));
    EXPECT_TRUE(holds(out, lengths));

    EXPECT_EQ(unique(ranks, keys, keys), own.size());
    EXPECT_TRUE(holds(slice(keys, 0, own.size()), runs.names()));
  }
}

TEST(RunsOverRanks, ArgMaxIsAGlobalIndex) {
  auto const ranks = world();
  for (SharedRuns const& runs : shared_runs()) {
    auto const items = random_items(runs.offsets.back(), 0, 999);
    std::vector<int> best;
    for (int64_t s = runs.own().begin; s < runs.own().end; ++s) {
      best.push_back(int(
          std::max_element(items.begin() + runs.offsets[s], items.begin() + runs.offsets[s + 1]) -
          items.begin()));
    }
    auto const out = filled(runs.own().size(), -1);
    segmented_reduce(ranks, to_device(runs.items.of(items)), out, by_keys(runs.keys()), ArgMax{});
    EXPECT_TRUE(holds(out, best));
  }
}

/// Reads device memory at a local index.
struct UnlessFlagged {
  int const* flags;
  KOKKOS_FUNCTION bool operator()(int, int, int64_t later) const { return flags[later] == 0; }
};

TEST(RunsOverRanks, FlagsLookPastTheEdge) {
  auto const ranks = world();
  for (SharedRuns const& runs : shared_runs()) {
    auto const keys = runs.keys();
    auto const flags = runs.flags();
    auto const out = runs.keys();
    flag_heads(ranks, keys, out);
    EXPECT_TRUE(holds(out, runs.marks(true)));
    flag_tails(ranks, keys, out, equal(UnlessFlagged{flags.data()}));
    EXPECT_TRUE(holds(out, runs.marks(false)));
    EXPECT_EQ(unique(ranks, keys, out, equal(UnlessFlagged{flags.data()})), runs.own().size());
    EXPECT_TRUE(holds(slice(out, 0, runs.own().size()), runs.names()));
  }
}

TEST(RunsOverRanks, StridedAndConstViewsGiveTheSame) {
  auto const ranks = world();
  Offsets const offsets = offsets_from(5001, {3, 50, 900});
  auto const items = random_items(5001, -9, 9);
  auto const expected = serial_segments(items, offsets, Sum{}, 0);
  for (Share const& share : divisions(5001)) {
    auto const v = strided(share.of(items));
    decltype(v)::const_type const keys = strided(share.of(parents_of(offsets)));
    inclusive_scan(ranks, v, v, by_keys(keys));
    EXPECT_TRUE(same(from_strided(v), share.of(expected.inclusive)));
  }
}

TEST(RunsOverRanks, DifferencesLookPastTheEdge) {
  auto const ranks = world();
  auto const items = random_items(1001, -99, 99);
  std::vector<int> forwards(items.size());
  std::vector<int> backwards(items.size());
  std::adjacent_difference(items.begin(), items.end(), forwards.begin());
  std::adjacent_difference(items.rbegin(), items.rend(), backwards.rbegin());
  backwards.back() -= 1000;
  for (Share const& share : divisions(1001)) {
    auto const in = to_device(share.of(items));
    auto const out = to_device(share.of(items));
    adjacent_difference(ranks, in, out, backward, init(1000));
    EXPECT_TRUE(holds(out, share.of(backwards)));
    adjacent_difference(ranks, in, in);
    EXPECT_TRUE(holds(in, share.of(forwards)));
  }
}

}  // namespace Testing
