// SPDX-License-Identifier: BSD-3-Clause
// What the contract's cases are too short for: several levels of the look-back, and spilled runs.
// These also show that the GPU's kernels are the ones that run.

#include <Upsweep.hpp>
#include <support/events.hpp>
#include <support/weights.hpp>

namespace Testing {

constexpr int64_t fan_out = Upsweep::Impl::warp_size;

/// Each test has schedules of its own, whichever others run.
struct Reseed : testing::EmptyTestEventListener {
  void OnTestStart(testing::TestInfo const& test) override {
    char const* const seed = std::getenv("UPSWEEP_TEST_SEED");
    Fibers::reseed(std::hash<std::string>()(std::string(test.name()) + (seed ? seed : "")));
  }
};

[[maybe_unused]] bool const reseeds =
    (testing::UnitTest::GetInstance()->listeners().Append(new Reseed), true);

struct Span {
  int first, last;
};

/// Each thread has one item, its own place, which makes many tiles of little work.
inline void scan_places(Upsweep::Impl::LookBack<Span> const look_back, int* wrong) {
  constexpr int threads = Upsweep::Impl::GpuTuning::threads;
  Upsweep::Impl::GridScan<Span> grid(look_back);
  int const place = int(grid.tile() * threads + Fibers::thread);
  auto const join = [wrong](Span a, Span b) {
    *wrong += int(a.last + 1 != b.first);
    return Span{a.first, b.last};
  };
  Span const before = grid.prefix({place, place}, threads, join, {{-1, -1}, true}).value;
  *wrong += int(before.first != -1 || before.last != place - 1);
}

TEST(LookBack, KeepsTheOrderOverThreeLevels) {
  int64_t const tiles = fan_out * fan_out + fan_out + 2;
  Upsweep::Impl::Context<Exec> context{Exec()};
  int wrong = 0;
  Upsweep::Impl::launch("Upsweep::test", Exec(), scan_places, tiles, {context, tiles}, &wrong);
  EXPECT_EQ(wrong, 0);
}

TEST(LookBack, KeepsSumsFromSteppingDown) {
  int64_t const n = (2 * fan_out + 3) * Upsweep::Impl::Tile<float>::size;
  auto const items = weights<float>(n, 1);
  auto const in = to_device(items);
  auto const out = to_device(items);
  Upsweep::inclusive_scan(Exec(), in, out);
  EXPECT_TRUE(rise_steadily(to_host(out), items, {0, n}, true));
  Upsweep::inclusive_scan(Exec(), in, out, Upsweep::by_flags(filled(n, char(0))));
  EXPECT_TRUE(rise_steadily(to_host(out), items, {0, n}, true));
}

// The second tile's first item repeats the last of the first, unless that is read once converted.
TEST(LookBack, UniqueInPlaceComparesInputs) {
  int const tile = Upsweep::Impl::SelectTile<int>::size;
  for (int round = 0; round < 8; ++round) {
    std::vector<int> items(2 * tile);
    for (int i = 0; i < 2 * tile; ++i) items[i] = i < tile ? i : i - 1;
    auto const in = to_device(items);
    Vector<float> const out(reinterpret_cast<float*>(in.data()), in.size());
    EXPECT_EQ(Upsweep::unique(Exec(), in, out), 2 * tile - 1);
  }
}

TEST(LookBack, DeliversSpilledRuns) {
  constexpr int length = 1001, runs = 500;
  auto const key = [](int64_t i) { return int(i / length); };
  auto const keys = filled(runs, -1), lengths = filled(runs, -1);
  Events const events = events_of([&] {
    EXPECT_EQ(
        Upsweep::run_length_encode(Exec(), Upsweep::generate(length * runs, key), keys, lengths),
        runs);
  });
  EXPECT_EQ(events.kernels.back(), "Upsweep::gpu::deliver runs");
  EXPECT_EQ(to_host(lengths), std::vector(runs, length));
  std::vector<int> expected(runs);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(to_host(keys), expected);
}

}  // namespace Testing
