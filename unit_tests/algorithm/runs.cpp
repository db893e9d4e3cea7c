// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Runs.hpp>
#include <support/segments.hpp>

namespace Testing {

using namespace Upsweep;

/// Keys of one run differ, which shows whether the first one names it.
struct SameTens {
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return a / 10 == b / 10; }
};

template <class... Options>
void expect_runs(Offsets const& runs, int64_t room, Options const&... options) {
  SCOPED_TRACE(testing::Message() << runs.size() << " offsets, up to " << runs.back());
  auto const count = int64_t(runs.size()) - 1;
  auto keys = parents_of(runs);
  for (int i = 0; i < runs.back(); ++i) keys[i] = keys[i] % 3 * 10 + i % 7;
  auto const maps = random_maps(runs.back());
  std::vector<int> names(count + 1, -7), lengths(count + 1, -7);
  for (int64_t r = 0; r < room; ++r) {
    names[r] = keys[runs[r]];
    lengths[r] = runs[r + 1] - runs[r];
  }
  auto sums = serial_segments(maps, runs, Compose{}, Affine{1, 0}).sums;
  sums.resize(room);
  sums.resize(count + 1);

  Workspace const ws{Exec()};
  auto const in = to_device(keys);
  Vector<int> const out[] = {filled(count + 1, -7), filled(count + 1, -7), filled(count + 1, -7),
                             filled(count + 1, -7)};
  auto const folds = filled(count + 1, Affine{});
  auto const part = [&](auto const& v) { return slice(v, 0, room); };
  auto const same_tens = equal(SameTens{});
  EXPECT_EQ(unique(ws, in, part(out[0]), same_tens, options..., what_fits), count);
  EXPECT_EQ(run_length_encode(ws, in, part(out[1]), part(out[2]), same_tens, options..., what_fits),
            count);
  EXPECT_EQ(reduce_by_key(ws, in, to_device(maps), part(out[3]), part(folds), same_tens,
                          op(Compose{}), options..., what_fits),
            count);
  for (int k : {0, 1, 3}) EXPECT_TRUE(holds(out[k], names)) << k;
  EXPECT_TRUE(holds(out[2], lengths));
  EXPECT_TRUE(holds(folds, sums));
  EXPECT_EQ(unique(ws, in, in, same_tens, options...), count);
  names.resize(room);
  EXPECT_TRUE(holds(part(in), names));
}

TEST(Runs, EveryShapeWithRoomForAllAndForHalf) {
  for (Offsets const& offsets : shapes()) {
    Offsets const runs = without_empties(offsets);
    for (auto room : {runs.size() - 1, runs.size() / 2}) {
      expect_runs(runs, int64_t(room));
      expect_runs(runs, int64_t(room), portable);
    }
  }
}

// A host tile's first item is compared with the last of the tile before, which must not yet have
// been overwritten. The conversion makes such a write visible.
TEST(Runs, UniqueInPlaceComparesInputsAcrossHostTiles) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  int const tile = Upsweep::Impl::HostTuning::tile_items<int>;
  Kokkos::View<int*, Host> const in("items", 3 * tile);
  for (int i = 0; i < 3 * tile; ++i) in(i) = i < 2 * tile ? i : i - 1;
  Kokkos::View<float*, Host> const out(reinterpret_cast<float*>(in.data()), in.size());
  ASSERT_EQ(Upsweep::unique(Host(), in, out), 3 * tile - 1);
  for (int i = 0; i < 3 * tile - 1; ++i) ASSERT_EQ(out(i), float(i));
}

// On CUDA, only a large input has tiles that put off their writes.
TEST(Runs, LongRunsAmongShortOnesInALargeInput) {
  int const n = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible ? 1 << 18 : 1 << 25;
  Offsets const mixed = offsets_from(n, {1, 1, 2, 3, 255, 256, 1024, 1024, 5120, 20000});
  expect_runs(mixed, int64_t(mixed.size()) - 1);
  Offsets const aligned = offsets_from(n, {256, 1024});
  expect_runs(aligned, int64_t(aligned.size()) / 2);
}

TEST(Runs, NaNsAndSignedZeros) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  auto const items = filled(3, 7.);
  auto const lengths = filled<int64_t>(3, 7);
  EXPECT_EQ(run_length_encode(Exec(), to_device<double>({nan}), items, lengths), 1);
  EXPECT_EQ(run_length_encode(Exec(), to_device<double>({nan, nan, 2, 2}), items, lengths), 3);
  EXPECT_TRUE(holds(items, {nan, nan, 2}));
  EXPECT_TRUE(holds(lengths, {1, 1, 2}));
  EXPECT_EQ(run_length_encode(Exec(), to_device<double>({-0., 0., 1}), items, lengths), 2);
  EXPECT_TRUE(holds(items, {-0., 1, 2}));
}

TEST(Runs, DoubleSumsRepeat) {
  Offsets const runs = offsets_from(1 << 20, {1, 2, 5, 700, 40000});
  auto const count = int64_t(runs.size()) - 1;
  auto const items = random_items(runs.back(), -1., 1.);
  auto const keys = to_device(parents_of(runs));
  auto const values = to_device(items);
  auto const names = filled(count, 0);
  auto const sums = filled(count, 0.);
  Scalar<int> const found("count");
  reduce_by_key(Exec(), keys, values, names, sums, total(found));
  EXPECT_TRUE(holds(found, {int(count)}));
  auto const first = to_host(sums);
  auto const expected = serial_segments(items, runs, std::plus<>(), 0.).sums;
  for (int64_t r = 0; r < count; ++r) ASSERT_NEAR(first[r], expected[r], 1e-10);
  for (int run = 0; run < 10; ++run) {
    reduce_by_key(Exec(), keys, values, names, sums, total(found));
    ASSERT_TRUE(holds(sums, first));
  }
  print_hash(first);
}

TEST(Runs, BadArguments) {
  auto const keys = filled(4, 1, "keys");
  auto const names = filled(4, 7);
  EXPECT_TRUE(throws([&] { reduce_by_key(Exec(), keys, filled(3, 1., "v"), names, filled(4, 0.)); },
                     {"reduce_by_key", "\"keys\" has 4", "\"v\" has 3"}));
  EXPECT_TRUE(throws([&] { reduce_by_key(Exec(), keys, filled(4, 1.), keys, filled(4, 0.)); },
                     {"overlaps"}));
  EXPECT_TRUE(holds(names, {7, 7, 7, 7}));
}

}  // namespace Testing
