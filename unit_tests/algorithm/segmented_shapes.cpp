// SPDX-License-Identifier: BSD-3-Clause
// Segmented scans and reductions against the oracle, for every shape.

#include <Upsweep_Segmented.hpp>
#include <support/segments.hpp>

namespace Testing {

using namespace Upsweep;

template <class T, class By, class... Options>
void expect_segments(std::vector<T> const& items, ExpectedSegments<T> const& expected, By const& by,
                     Options const&... options) {
  Workspace const ws{Exec()};
  auto const in = to_device(items);
  auto const out = to_device(items);
  auto const sums = filled(int64_t(expected.sums.size()), Impl::blank<T>());
  inclusive_scan(ws, in, out, by, options...);
  EXPECT_TRUE(holds(out, expected.inclusive));
  if constexpr (requires { by.offsets; }) {
    segmented_reduce(ws, in, sums, by, options...);
  } else {
    EXPECT_EQ(segmented_reduce(ws, in, sums, by, options...), int64_t(sums.size()));
  }
  EXPECT_TRUE(holds(sums, expected.sums));
  exclusive_scan(ws, in, in, by, options...);
  EXPECT_TRUE(holds(in, expected.exclusive));
}

enum Forms { with_offsets = 1, with_flags = 2, with_keys = 4 };

template <int Which, class T, class Op, class... Options>
void expect_shapes(std::vector<T> const& pool, Op const& oracle, T const& first,
                   Options const&... options) {
  constexpr bool reverse = is_backward<Options...>;
  for (Offsets offsets : shapes()) {
    SCOPED_TRACE(testing::Message() << offsets.size() << " offsets, up to " << offsets.back());
    std::vector<T> items(pool.begin(), pool.begin() + offsets.back());
    Offsets const runs = without_empties(offsets);
    auto const of_runs = serial_segments(items, runs, oracle, first, reverse);
    if constexpr ((Which & with_keys) != 0) {
      expect_segments(items, of_runs, by_keys(to_device(parents_of(runs))), options...);
    }
    if constexpr ((Which & with_flags) != 0) {
      // Any value but zero is a head, and item 0 needs no flag.
      std::vector<char> flags(items.size() + 1, 0);
      for (int head : runs) flags[head] = head == 0 ? 0 : 2;
      expect_segments(items, of_runs, by_flags(to_device(flags)), options...);
    }
    if constexpr ((Which & with_offsets) != 0) {
      for (int margin : {0, 9001}) {
        for (int& offset : offsets) offset += margin;
        items.assign(pool.begin(), pool.begin() + offsets.back() + margin);
        expect_segments(items, serial_segments(items, offsets, oracle, first, reverse),
                        by_offsets(to_device(offsets)), options...);
      }
    }
  }
}

constexpr int pool_size = 120000;

TEST(Segmented, MapsThatDoNotCommute) {
  auto const maps = random_maps(pool_size);
  expect_shapes<with_offsets | with_flags>(maps, Compose{}, Affine{1, 0},
                                           op(Compose{}, Affine{1, 0}));
}

TEST(Segmented, BackwardWithAnInitInEachSegment) {
  expect_shapes<with_offsets | with_flags>(random_maps(pool_size), Compose{}, Affine{3, 5},
                                           op(Compose{}), init(Affine{3, 5}), backward);
}

TEST(Segmented, Portable) {
  expect_shapes<with_offsets | with_keys>(random_maps(pool_size), Compose{}, Affine{3, 5},
                                          op(Compose{}), init(Affine{3, 5}), portable);
}

TEST(Segmented, Sums) {
  auto const items = random_items(pool_size, -99, 99);
  expect_shapes<with_offsets | with_keys>(items, std::plus<>(), 0);
  expect_shapes<with_offsets | with_keys>(items, std::plus<>(), 7, init(7));
}

TEST(Segmented, BackwardMaximaOfWideItems) {
  expect_shapes<with_keys>(random_items<int64_t>(pool_size, -999, -1), Max{}, INT64_MIN, Max{},
                           backward);
}

TEST(Segmented, OperatorsSeeOnlyNeighboursInOneSegment) {
  auto const faults = filled(1, 0);
  auto const join = op(Join{faults.data()}, Interval{0, 0});
  for (Offsets const& offsets : shapes()) {
    auto const in = generate(offsets.back(), UnitIntervals{});
    Offsets const runs = without_empties(offsets);
    auto const sums = filled(int64_t(offsets.size()), Interval{});
    segmented_reduce(Exec(), in, sums, by_offsets(to_device(offsets)), join);
    segmented_reduce(Exec(), in, sums, by_keys(to_device(parents_of(runs))), join);
    auto const intervals = to_host(sums);
    for (std::size_t s = 0; s + 1 < runs.size(); ++s) {
      ASSERT_TRUE(intervals[s].begin == runs[s] && intervals[s].end == runs[s + 1]) << s;
    }
  }
  EXPECT_TRUE(holds(faults, {0}));
}

TEST(Segmented, FloatsRepeatAndAreAccurate) {
  Offsets const offsets = offsets_from(1 << 20, {1, 3, 100, 2000, 200000});
  auto const in = filled(offsets.back(), 0.1F);
  auto const out = filled(offsets.back(), 0.F);
  auto const parents = parents_of(offsets);
  auto const check = [&](auto const& by) {
    inclusive_scan(Exec(), in, out, by);
    auto const sums = to_host(out);
    double worst = 0;
    for (int i = 0; i < offsets.back(); ++i) {
      worst =
          std::max(worst, std::abs(sums[i] / (double(0.1F) * (i + 1 - offsets[parents[i]])) - 1));
    }
    EXPECT_LT(worst, 32 * std::numeric_limits<float>::epsilon());
    for (int run = 0; run < 5; ++run) {
      inclusive_scan(Exec(), in, out, by);
      ASSERT_TRUE(holds(out, sums));
    }
    print_hash(sums);
  };
  check(by_offsets(to_device(offsets)));
  check(by_keys(to_device(parents)));
}

}  // namespace Testing
