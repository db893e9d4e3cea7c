// SPDX-License-Identifier: BSD-3-Clause
// What `deferred` calls do with bad data.

#include <Upsweep.hpp>
#include <support/events.hpp>
#include <support/rows.hpp>

namespace Testing {

using namespace Upsweep;

class Deferring : public testing::Test {
 protected:
  /// Whether the workspace has kept such a fault, and throws it once.
  testing::AssertionResult kept(std::initializer_list<char const*> parts) const {
    auto result = throws([&] { ws.check(); }, parts);
    ws.check();
    return result;
  }

  Workspace<Exec> const ws{Exec()};
  Scalar<int64_t> const count{"count"};
  OneToMany<int> rows;
};

TEST_F(Deferring, ABadKeyLeavesValidRows) {
  group_by_key(ws, to_device<int>({2, 7, 0, -1, 0}), 3, rows, deferred);
  EXPECT_TRUE(kept({"Upsweep::group_by_key", "keys has 7 at index 1"}));
  Lists const found = lists_of(rows);
  EXPECT_TRUE(found == (Lists{{2, 4}, {}, {0}}) || found == (Lists{{2, 4}, {}, {0, 1, 3}}));
  EXPECT_EQ(int64_t(rows.content().size()), to_host(rows.offsets()).back());

  group_by_key(ws, to_device<int>({2, 0, -1, 0}), 3, rows, deferred, drop_negative);
  ws.check();
  EXPECT_EQ(lists_of(rows), (Lists{{1, 3}, {}, {0}}));
}

TEST_F(Deferring, TheFirstBadIndexOfTheFirstBadCallIsKept) {
  auto keys = random_items(300000, 0, 999);
  for (int i = 123456; i < 300000; i += 7) keys[i] = -i;
  auto const counts = filled(1000, 0);
  histogram(ws, to_device(keys), 1000, counts, deferred);
  gather(ws, counts, to_device<int>({1000}), filled(1, 0), deferred);
  EXPECT_TRUE(kept({"Upsweep::histogram", "-123456 at index 123456", "drop_negative"}));
}

TEST_F(Deferring, TheNextCallThatWaitsThrows) {
  auto const out = filled(2, -5);
  gather(ws, to_device<int>({10, 11}), to_device<int>({1, 2}), out, deferred);
  EXPECT_TRUE(throws([&] { reduce(ws, out); }, {"Upsweep::gather", "2 at index 1"}));
  EXPECT_TRUE(holds(out, {11, 10}));
}

TEST_F(Deferring, ScatterFindsRepeatsAndStaysInBounds) {
  auto const all = filled(5, -5);
  auto const out = slice(all, 1, 4);
  scatter(ws, to_device<int>({7, 8, 9}), to_device<int>({1, 0, 1}), out, deferred);
  EXPECT_TRUE(kept({"Upsweep::scatter", "1 at index 2", "twice"}));
  scatter(ws, to_device<int>({1, 2, 3}), to_device<int>({3, -1, 0}), out, Sum{}, deferred);
  EXPECT_TRUE(kept({"Upsweep::scatter", "3 at index 0"}));
  EXPECT_TRUE(holds(all, {-5, 11, 7, -5, -5}));
}

struct MarksPosition {
  Vector<int> out;
  KOKKOS_FUNCTION void operator()(int64_t i, int64_t, int64_t position) const {
    out(position) = int(i);
  }
};

TEST_F(Deferring, BadCountsGiveNoItems) {
  auto const bad = to_device<int>({2, -1, 3});
  auto const out = filled(4, -5);
  expand(ws, bad, MarksPosition{out}, total(count), deferred);
  EXPECT_TRUE(kept({"Upsweep::expand", "-1 at index 1"}));
  EXPECT_TRUE(holds(out, {-5, -5, -5, -5}));
  EXPECT_TRUE(holds(count, {0}));
  counts_to_offsets(ws, bad, out, deferred);
  EXPECT_TRUE(kept({"Upsweep::counts_to_offsets", "-1 at index 1"}));
  EXPECT_TRUE(holds(out, {0, 0, 0, 0}));
}

TEST_F(Deferring, BadOffsetsGiveEmptySegments) {
  auto const items = to_device<int>({3, 2, 1});
  auto const bad = to_device<int>({0, 2, 1000000});
  auto const out = filled(2, -5);
  segmented_reduce(ws, items, out, by_offsets(bad), deferred);
  EXPECT_TRUE(kept({"Upsweep::segmented_reduce", "1000000 at index 2"}));
  EXPECT_TRUE(holds(out, {0, 0}));
  sort(ws, items, by_offsets(bad), deferred);
  EXPECT_TRUE(kept({"Upsweep::sort", "1000000 at index 2"}));
  EXPECT_TRUE(holds(items, {3, 2, 1}));
  sort(ws, items, by_offsets(to_device<int>({0, 2, 3})), deferred);
  ws.check();
  EXPECT_TRUE(holds(items, {2, 3, 1}));
}

TEST_F(Deferring, ABadParentIsLeftOut) {
  auto const out = filled(2, -5.0);
  segmented_reduce(ws, to_device<double>({1, 2, 4, 8}), out,
                   by_parents(to_device<int>({1, 2, 0, 1}), 2), deferred);
  EXPECT_TRUE(kept({"Upsweep::segmented_reduce", "2 at index 1"}));
  EXPECT_TRUE(holds(out, {4, 9}));
}

TEST_F(Deferring, UnsortedKeysAreFound) {
  auto const unsorted = to_device<int>({3, 1, 2});
  auto const out = filled(6, -5);
  lower_bound(ws, unsorted, unsorted, out, deferred);
  EXPECT_TRUE(kept({"Upsweep::lower_bound", "not sorted", "index 1"}));
  merge(ws, filled(3, 2), unsorted, out, deferred);
  EXPECT_TRUE(kept({"Upsweep::merge", "not sorted", "index 1"}));
}

struct IsPositive {
  KOKKOS_FUNCTION bool operator()(int x) const { return x > 0; }
};

TEST_F(Deferring, ASelectionInPlaceThatDoesNotFitLosesNothing) {
  auto const items = to_device<int>({0, 1, 2, 3});
  select(ws, items, slice(items, 0, 2), IsPositive{}, total(count), deferred);
  EXPECT_TRUE(kept({"Upsweep::select", "has 2 items, but 3 are needed"}));
  EXPECT_TRUE(holds(items, {0, 1, 2, 3}));
}

struct CountsUpToRow {
  KOKKOS_FUNCTION void operator()(int64_t r, RowWriter<int>& add) const {
    for (int k = 0; k < r; ++k) add(k);
  }
};

TEST_F(Deferring, RowsThatLackRoomGrowInACallThatWaits) {
  build_rows(ws, 3, CountsUpToRow{}, rows);
  build_rows(ws, 100, CountsUpToRow{}, rows, deferred);
  EXPECT_TRUE(kept({"Upsweep::build_rows", "4950 are needed", "without deferred"}));
  EXPECT_EQ(lists_of(rows).size(), 100U);
  build_rows(ws, 100, CountsUpToRow{}, rows);
  Lists const expected = lists_of(rows);
  build_rows(ws, 100, CountsUpToRow{}, rows, deferred);
  ws.check();
  EXPECT_EQ(lists_of(rows), expected);
}

TEST_F(Deferring, AChainOfContainersNeitherWaitsNorAllocates) {
  OneToMany<int> columns;
  auto const out = filled(6, -5);
  auto const lengths = to_device<int>({1, 0, 3, 9});
  Kokkos::deep_copy(count, 3);
  Scalar<int> const results("results");
  auto const chain = [&] {
    build_rows(ws, 4, CountsUpToRow{}, rows, deferred);
    rows.sort_rows(ws, descending, deferred);
    transpose(ws, rows, 3, columns, deferred);
    expand(ws, take(lengths, count), MarksPosition{out}, total(results), deferred);
  };
  build_rows(ws, 4, CountsUpToRow{}, rows);
  chain();
  Events const events = events_of(chain);
  EXPECT_TRUE(events.fences.empty()) << events.fences[0];
  EXPECT_TRUE(events.allocations.empty()) << events.allocations[0];
  ws.check();
  EXPECT_EQ(lists_of(rows), (Lists{{}, {0}, {1, 0}, {2, 1, 0}}));
  EXPECT_EQ(lists_of(columns), (Lists{{1, 2, 3}, {2, 3}, {3}}));
  EXPECT_TRUE(holds(out, {0, 2, 2, 2, -5, -5}));
  EXPECT_TRUE(holds(results, {4}));
}

/// Counts or fills the index of each key in its row.
struct Files {
  OneToMany<int> rows;
  Vector<int> keys;
  bool fills;

  KOKKOS_FUNCTION void operator()(int i) const {
    if (fills) {
      rows.fill(keys(i), i);
    } else {
      rows.count(keys(i));
    }
  }
};

inline void file(OneToMany<int> const& rows, Vector<int> const& keys, bool fills) {
  Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, keys.size()), Files{rows, keys, fills});
}

TEST_F(Deferring, ABuildInKernelsNeitherWaitsNorAllocates) {
  auto const items = random_items(30000, 0, 19999);
  auto const keys = to_device(items);
  auto const build = [&] {
    rows.zero(ws, 20000, 30000);
    file(rows, keys, false);
    rows.finalize(ws, deferred);
    file(rows, keys, true);
    rows.check_fill(ws, deferred);
    rows.sort_rows(ws, deferred);
  };
  build();
  Events const events = events_of(build);
  EXPECT_TRUE(events.fences.empty()) << events.fences[0];
  EXPECT_TRUE(events.allocations.empty()) << events.allocations[0];
  ws.check();
  EXPECT_TRUE(lists_of(rows) == lists_by_key(items, 20000));
  rows.finalize(ws, deferred);
  EXPECT_TRUE(kept({"Upsweep::OneToMany::finalize", "out of order"}));
  EXPECT_TRUE(lists_of(rows) == lists_by_key(items, 20000));
}

TEST_F(Deferring, ABadBuildInKernelsLeavesValidRows) {
  auto const build = [&](std::vector<int> const& keys, auto... options) {
    rows.zero(ws, 3, 2);
    file(rows, to_device(keys), false);
    rows.finalize(ws, deferred, options...);
    file(rows, to_device(keys), true);
  };
  build({2, 1, 0});
  EXPECT_TRUE(kept({"room for 2 items, but 3 are needed"}));
  EXPECT_EQ(lists_of(rows), (Lists{{2}, {1}, {}}));
  build({4, 1});
  EXPECT_TRUE(kept({"room for 3 rows, but 5 are needed"}));
  build({-4, 1});
  EXPECT_TRUE(kept({"negative row -4", "drop_negative"}));
  build({-4, 1, 7}, drop_negative, what_fits);
  rows.check_fill(ws, deferred);
  ws.check();
  file(rows, to_device<int>({1, 2, 1}), true);
  rows.check_fill(ws, deferred);
  EXPECT_TRUE(kept({"Upsweep::OneToMany::check_fill", "row 1 got 2 more fills"}));
  EXPECT_EQ(lists_of(rows), (Lists{{}, {1}, {}}));
}

struct AppendsPair {
  OneToMany<int> rows;
  KOKKOS_FUNCTION void operator()(int) const {
    int const pair[] = {7, 8};
    rows.append(pair, 2);
  }
};

TEST_F(Deferring, AppendingReportsRowsThatLackRoom) {
  for (int pairs : {2, 3}) {
    rows.zero(ws, 3, 5);
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, pairs), AppendsPair{rows});
    rows.finalize_append(ws, deferred);
    if (pairs == 3) {
      EXPECT_TRUE(kept({"finalize_append", "room for 5 items, but 6 are needed"}));
    }
    ws.check();
    EXPECT_EQ(lists_of(rows), (Lists{{7, 8}, {7, 8}, {}}));
  }
}

TEST_F(Deferring, TransposesBackAndForthStopGrowing) {
  OneToMany<int> columns;
  group_by_key(ws, filled(50, 0), 3, columns);
  group_by_key(ws, to_device(random_items(100, 0, 2)), 3, rows);
  Lists const expected = lists_of(rows);
  for (int round = 0; round < 3; ++round) {
    transpose(ws, rows, 100, columns, deferred);
    transpose(ws, columns, 3, rows, deferred);
  }
  ws.check();
  EXPECT_EQ(lists_of(rows), expected);
  EXPECT_EQ(rows.capacity(), 100);
}

/// Sorts downwards, and counts the items that it is shown but are not below 3.
struct CountsStrays {
  Scalar<int64_t> strays;
  KOKKOS_FUNCTION bool operator()(int a, int b) const {
    if (a >= 3 || b >= 3) Kokkos::atomic_inc(&strays());
    return a > b;
  }
};

TEST_F(Deferring, AnOrderOfRowsNeverSeesUnusedStorage) {
  group_by_key(ws, filled(50, 0), 2, rows);
  group_by_key(ws, to_device<int>({1, -1, 1}), 2, rows, drop_negative, deferred);
  rows.sort_rows(ws, compare(CountsStrays{count}), deferred);
  ws.check();
  EXPECT_EQ(lists_of(rows), (Lists{{}, {2, 0}}));
  EXPECT_TRUE(holds(count, {0}));
}

TEST_F(Deferring, AGatherInPlaceFromNoItemsLosesNothing) {
  auto const items = to_device<int>({7, 8});
  gather(ws, take(items, count), to_device<int>({0}), items, deferred);
  EXPECT_TRUE(kept({"Upsweep::gather", "0 at index 0"}));
  EXPECT_TRUE(holds(items, {7, 8}));
}

TEST_F(Deferring, ACountPastTheEndStopsThere) {
  auto const all = filled(4, 1);
  auto const items = slice(all, 0, 3);
  Kokkos::deep_copy(count, 4);
  inclusive_scan(ws, take(items, count), items);
  EXPECT_TRUE(kept({"Upsweep::inclusive_scan", "count of take is 4", "0 to 3"}));
  EXPECT_TRUE(holds(all, {1, 2, 3, 1}));
  Kokkos::deep_copy(count, -1);
  EXPECT_TRUE(throws([&] { inclusive_scan(Exec(), take(items, count), items); }, {"take is -1"}));
  EXPECT_TRUE(holds(all, {1, 2, 3, 1}));
}

}  // namespace Testing
