// SPDX-License-Identifier: BSD-3-Clause
// Known answers and bad input for segments, groups and flags.

#include <Upsweep_Flags.hpp>
#include <Upsweep_Segmented.hpp>
#include <support/events.hpp>
#include <support/segments.hpp>

namespace Testing {

using namespace Upsweep;

TEST(Segments, OffsetsMayStartPastZero) {
  auto const v = to_device<int>({9, 9, 1, 2, 3, 4, 9});
  exclusive_scan(Exec(), v, v, by_offsets(to_device<int>({2, 2, 4, 6})));
  EXPECT_TRUE(holds(v, {9, 9, 0, 1, 0, 3, 9}));
}

TEST(Segments, AnEmptySegmentGivesTheIdentity) {
  constexpr double inf = std::numeric_limits<double>::infinity();
  auto const in = to_device<double>({2.5, 4, -6, -1});
  auto const out = filled(5, 7.);
  segmented_reduce(Exec(), in, out, by_offsets(to_device<int>({0})), Min{});
  EXPECT_TRUE(holds(out, {7, 7, 7, 7, 7}));
  segmented_reduce(Exec(), in, out, by_offsets(to_device<int>({0, 0, 1, 4, 4})), Min{});
  EXPECT_TRUE(holds(out, {inf, 2.5, -6, inf, 7}));
}

TEST(Segments, BadOffsetsAreNamedAndNothingIsWritten) {
  auto const v = filled(100000, 1);
  auto const scan = [&](Offsets const& offsets) {
    return [&, offsets] { inclusive_scan(Exec(), v, v, by_offsets(to_device(offsets, "rows"))); };
  };
  EXPECT_TRUE(
      throws(scan({0, 5, 3, 2}), {"inclusive_scan", "\"rows\"", "3 at index 2", "after 5"}));
  EXPECT_TRUE(throws(scan({-1, 5}), {"-1 at index 0", "negative"}));
  EXPECT_TRUE(throws(scan({0, 100001, INT32_MAX}), {"100001 at index 1", "100000"}));
  EXPECT_TRUE(throws(scan({}), {"\"rows\"", "0 items"}));
  Offsets many = offsets_from(100000, {1});
  many[70000] = many[90000] = 5;
  EXPECT_TRUE(throws(scan(many), {"index 70000"}));
  EXPECT_TRUE(holds(v, std::vector<int>(100000, 1)));
}

TEST(Segments, BadExtentsAndOverlaps) {
  auto const v = filled(8, 1, "v");
  auto const w = filled(8, 1, "w");
  auto const offsets = to_device<int>({0, 2, 4, 8});
  EXPECT_TRUE(throws([&] { inclusive_scan(Exec(), v, v, by_flags(slice(w, 0, 7))); },
                     {"flags \"w\"", "7", "8"}));
  EXPECT_TRUE(throws([&] { inclusive_scan(Exec(), v, w, by_flags(w)); }, {"overlaps"}));
  EXPECT_TRUE(throws([&] { segmented_reduce(Exec(), v, slice(w, 0, 2), by_offsets(offsets)); },
                     {"segmented_reduce", "2 items", "3"}));
  EXPECT_TRUE(throws([&] { segmented_reduce(Exec(), v, v, by_offsets(offsets)); }, {"overlaps"}));
  EXPECT_TRUE(throws([&] { flag_heads(Exec(), v, v); }, {"flag_heads", "overlaps"}));
  EXPECT_TRUE(throws([&] { flag_heads(Exec(), v, slice(w, 0, 7)); }, {"7 items"}));
  EXPECT_TRUE(holds(v, std::vector<int>(8, 1)));
  EXPECT_TRUE(holds(w, std::vector<int>(8, 1)));
}

TEST(Segments, UncheckedDoesNotWait) {
  Exec const exec = new_instance();
  Offsets const host_offsets = offsets_from(200000, {3, 4});
  auto const groups = int64_t(host_offsets.size()) - 1;
  auto const offsets = to_device(host_offsets);
  auto const parents = to_device(parents_of(host_offsets));
  auto const v = filled(200000, 1);
  auto const out = filled(200000, 0);
  Scalar<int64_t> const count("count");
  auto const expect_fences = [&](std::size_t fences, auto const& call) {
    Events const events = events_of(call);
    expect_tidy(events, exec);
    EXPECT_EQ(events.fences.size(), fences);
  };
  expect_fences(1, [&] { inclusive_scan(exec, v, out, by_offsets(offsets)); });
  expect_fences(0, [&] { inclusive_scan(exec, v, out, by_offsets(offsets), unchecked); });
  expect_fences(0, [&] { inclusive_scan(exec, v, out, by_flags(v)); });
  expect_fences(0, [&] { segmented_reduce(exec, v, out, by_offsets(offsets), unchecked); });
  expect_fences(0, [&] { segmented_reduce(exec, v, out, by_parents(parents, groups), unchecked); });
  expect_fences(0, [&] { parents_to_offsets(exec, parents, groups, out, unchecked); });
  expect_fences(0, [&] { offsets_to_parents(exec, offsets, out, unchecked, total(count)); });
  expect_fences(0, [&] { flag_heads(exec, v, out); });
}

TEST(Groups, OffsetsToParentsAndBack) {
  for (Offsets const& offsets : shapes()) {
    auto const groups = int64_t(offsets.size()) - 1;
    auto const parents = filled(offsets.back(), -1);
    auto const again = filled(groups + 1, -1);
    EXPECT_EQ(offsets_to_parents(Exec(), to_device(offsets), parents), offsets.back());
    EXPECT_TRUE(holds(parents, parents_of(offsets)));
    parents_to_offsets(Exec(), parents, groups, again);
    EXPECT_TRUE(holds(again, offsets));
  }
  auto const parents = filled(6, 9);
  EXPECT_EQ(
      offsets_to_parents(Exec(), to_device<int>({2, 3, 3, 7}), slice(parents, 0, 5), what_fits), 7);
  EXPECT_TRUE(holds(parents, {9, 9, 0, 2, 2, 9}));
}

TEST(Groups, EveryReducerWithLeadingAndTrailingEmptyGroups) {
  constexpr int lowest = INT32_MIN;
  constexpr int highest = INT32_MAX;
  auto const in = to_device<int>({3, 0, 3, 0, lowest, -2, 5});
  auto const groups = by_parents(to_device<int>({1, 1, 1, 1, 2, 4, 4}), 6);
  auto const reduced = [&](auto reducer) {
    auto const out = filled(6, 77);
    segmented_reduce(Exec(), in, out, groups, reducer);
    return to_host(out);
  };
  EXPECT_EQ(reduced(Sum{}), (std::vector{0, 6, lowest, 0, 3, 0}));
  EXPECT_EQ(reduced(Prod{}), (std::vector{1, 0, lowest, 1, -10, 1}));
  EXPECT_EQ(reduced(Min{}), (std::vector{highest, 0, lowest, highest, -2, highest}));
  EXPECT_EQ(reduced(Max{}), (std::vector{lowest, 3, lowest, lowest, 5, lowest}));
  EXPECT_EQ(reduced(Count{}), (std::vector{0, 4, 1, 0, 2, 0}));
  EXPECT_EQ(reduced(CountNonzero{}), (std::vector{0, 2, 1, 0, 2, 0}));
  EXPECT_EQ(reduced(Any{}), (std::vector{0, 1, 1, 0, 1, 0}));
  EXPECT_EQ(reduced(All{}), (std::vector{1, 0, 1, 1, 1, 1}));
  EXPECT_EQ(reduced(ArgMin{}), (std::vector{-1, 1, 4, -1, 5, -1}));
  EXPECT_EQ(reduced(ArgMax{}), (std::vector{-1, 0, 4, -1, 6, -1}));
}

TEST(Groups, ArgMaxTakesTheFirstAcrossTilesAndSkipsNaN) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  std::vector<float> items(50002, 1.F);
  items[0] = items[1] = items[2] = nan;
  items[20000] = items[45000] = 2.F;
  auto const out = filled(2, 0);
  segmented_reduce(Exec(), to_device(items), out, by_offsets(to_device<int>({0, 2, 50002})),
                   ArgMax{});
  EXPECT_TRUE(holds(out, {0, 20000}));
}

TEST(Groups, BadParentsAreNamed) {
  auto const in = filled(3, 1);
  auto const out = filled(4, 77);
  auto const sum = [&](std::vector<int> const& parents, int64_t groups) {
    return [=] { segmented_reduce(Exec(), in, out, by_parents(to_device(parents, "p"), groups)); };
  };
  EXPECT_TRUE(throws(sum({0, 4, 9}, 4), {"parents \"p\"", "4 at index 1", "is 3"}));
  EXPECT_TRUE(throws(sum({0, 1, -1}, 4), {"-1 at index 2"}));
  EXPECT_TRUE(throws(
      [&] {
        parents_to_offsets(Exec(), to_device<int>({0, 2, 1}), 3, out);
      },
      {"1 at index 2", "not decrease"}));
  EXPECT_TRUE(throws(sum({0, 0, 0}, 0), {"index 0"}));
  EXPECT_TRUE(throws(sum({0, 0, 0}, -1), {"negative"}));
  EXPECT_TRUE(throws(sum({0, 0, 0, 0}, 4), {"3 items", "has 4"}));
  EXPECT_TRUE(holds(out, {77, 77, 77, 77}));
}

template <class T, class... Options>
void expect_flags(T base, T step, Options const&... options) {
  for (Offsets const& offsets : shapes()) {
    Offsets const runs = without_empties(offsets);
    std::vector<T> items;
    for (int run : parents_of(runs)) items.push_back(base + run % 2 * step);
    std::vector<char> heads(items.size() + 1, 0);
    for (int head : runs) heads[head] = 1;
    auto const flags = filled<char>(int64_t(items.size()), 7);
    flag_heads(Exec(), to_device(items), flags, options...);
    EXPECT_TRUE(holds(flags, {heads.begin(), heads.end() - 1}));
    flag_tails(Exec(), to_device(items), flags, options...);
    EXPECT_TRUE(holds(flags, {heads.begin() + 1, heads.end()}));
  }
}

TEST(Flags, NeighboursAreComparedInTheirOwnType) {
  expect_flags<int64_t>(5, int64_t(1) << 40);
  expect_flags<double>(1, 1e-12, portable);
}

struct BreaksAtThreeOrADrop {
  KOKKOS_FUNCTION bool operator()(int a, int b, int64_t index_of_b) const {
    return index_of_b != 3 && a <= b;
  }
};

TEST(Flags, EqualGetsNeighboursInOrderAndTheLaterIndex) {
  auto const in = to_device<int>({1, 2, 3, 4, 5, 0});
  auto const out = filled(6, 7);
  flag_heads(Exec(), in, out, equal(BreaksAtThreeOrADrop{}));
  EXPECT_TRUE(holds(out, {1, 0, 0, 1, 0, 1}));
  flag_tails(Exec(), in, out, equal(BreaksAtThreeOrADrop{}));
  EXPECT_TRUE(holds(out, {0, 0, 1, 0, 1, 1}));
  inclusive_scan(Exec(), in, out, by_keys(in), equal(BreaksAtThreeOrADrop{}), backward);
  EXPECT_TRUE(holds(out, {6, 5, 3, 9, 5, 0}));
}

struct TwoDigits {
  KOKKOS_FUNCTION int operator()(int earlier, int later) const { return 10 * earlier + later; }
};

TEST(Flags, AdjacentDifference) {
  auto const in = to_device<int>({3, 1, 4});
  auto const out = filled(3, 0);
  adjacent_difference(Exec(), in, out, init(1));
  EXPECT_TRUE(holds(out, {2, -2, 3}));
  adjacent_difference(Exec(), in, out, backward);
  EXPECT_TRUE(holds(out, {2, -3, 4}));
  adjacent_difference(Exec(), in, out, op(TwoDigits{}));
  EXPECT_TRUE(holds(out, {3, 31, 14}));
  adjacent_difference(Exec(), in, out, op(TwoDigits{}), backward, init(9));
  EXPECT_TRUE(holds(out, {31, 14, 49}));

  auto const items = random_items(100001, -99, 99);
  auto const v = to_device(serial_scan(items, std::plus<>(), 0).inclusive);
  adjacent_difference(Exec(), v, v);
  EXPECT_TRUE(holds(v, items));
}

}  // namespace Testing
