// SPDX-License-Identifier: BSD-3-Clause
// A call with no options gives the right result or an error.

#include <Upsweep.hpp>
#include <support/rows.hpp>

namespace Testing {

using namespace Upsweep;

struct KeepAll {
  KOKKOS_FUNCTION bool operator()(int64_t) const { return true; }
};

TEST(Negatives, AreAnErrorUnlessDropped) {
  auto const keys = to_device<int>({2, -1, 0, 1, 0}, "cells");
  auto const counts = filled(3, 9);
  auto const named = {"\"cells\" has -1 at index 1", "drop_negative"};
  EXPECT_TRUE(throws([&] { group_by_key(Exec(), keys, 3); }, named));
  EXPECT_TRUE(throws([&] { histogram(Exec(), keys, 3, counts); }, named));
  EXPECT_TRUE(holds(counts, {9, 9, 9}));
  EXPECT_EQ(lists_of(group_by_key(Exec(), keys, 3, drop_negative)), (Lists{{2, 4}, {3}, {0}}));
  histogram(Exec(), keys, 3, counts, drop_negative);
  EXPECT_TRUE(holds(counts, {2, 1, 1}));

  OneToMany<int> const rows(to_device<int64_t>({0, 2, 5}), keys);
  OneToMany<int> columns;
  EXPECT_TRUE(throws([&] { transpose(Exec(), rows, 3, columns); }, named));
  transpose(Exec(), rows, 3, columns, drop_negative);
  EXPECT_EQ(lists_of(columns), (Lists{{1, 1}, {1}, {0}}));
}

/// Calls `test(call)` with each call that may lack room, as `call(where, out, options...)`. Each
/// has three results.
template <class Test>
void for_each_counting_call(Test const& test) {
  auto const in = to_device<int>({0, 1, 2});
  auto const other = filled(3, 0);
  auto const more = filled(3, 0);
  auto const offsets = to_device<int>({0, 3});
  test([&](auto const& w, auto out, auto... o) { return select(w, in, out, KeepAll{}, o...); });
  test([&](auto const& w, auto out, auto... o) {
    return select_indices(w, 3, out, KeepAll{}, o...);
  });
  test([&](auto const& w, auto out, auto... o) { return unique(w, in, out, o...); });
  test([&](auto const& w, auto out, auto... o) {
    return run_length_encode(w, in, out, other, o...);
  });
  test([&](auto const& w, auto out, auto... o) {
    return reduce_by_key(w, in, in, other, out, o...);
  });
  test([&](auto const& w, auto out, auto... o) {
    return segmented_reduce(w, in, out, by_keys(in), o...);
  });
  test([&](auto const& w, auto out, auto... o) {
    return backfill(w, 3, other, out, KeepAll{}, o...);
  });
  test([&](auto const& w, auto out, auto... o) { return count_missing_before(w, in, out, o...); });
  test([&](auto const& w, auto out, auto... o) {
    return compact_index(w, in, in, other, out, more, o...);
  });
  test([&](auto const& w, auto out, auto... o) {
    return offsets_to_parents(w, offsets, out, o...);
  });
}

TEST(Room, TooLittleIsAnErrorThatGivesTheLengthNeeded) {
  Workspace const ws{Exec()};
  Scalar<int64_t> const count("count");
  auto const out = filled(2, 0, "short");
  char const* const needed = "has 2 items, but 3 are needed";
  for_each_counting_call([&](auto const& call) {
    EXPECT_TRUE(throws([&] { call(ws, out); }, {"\"short\"", needed}));
    EXPECT_EQ(call(ws, out, what_fits), 3);
    EXPECT_EQ(call(ws, filled(3, 0)), 3);

    // A call that does not wait keeps the fault, or else it waits.
    call(ws, out, total(count));
    EXPECT_TRUE(throws([&] { ws.check(); }, {needed}));
    EXPECT_TRUE(throws([&] { call(Exec(), out, total(count)); }, {needed}));
    call(ws, out, total(count), what_fits);
    call(Exec(), out, total(count), unchecked);
    ws.check();
    EXPECT_TRUE(holds(count, {3}));
  });
}

TEST(Room, AnErrorLeavesAnInputThatIsSelectedInPlace) {
  auto const items = to_device<int>({5, 5, 6, 7});
  EXPECT_TRUE(throws([&] { unique(Exec(), items, slice(items, 0, 2)); }, {"3 are needed"}));
  EXPECT_TRUE(holds(items, {5, 5, 6, 7}));
  EXPECT_EQ(unique(Exec(), items, slice(items, 0, 3)), 3);
  EXPECT_TRUE(holds(items, {5, 6, 7, 7}));
}

TEST(KeptFaults, TheFirstIsThrownOnceByTheNextWait) {
  Workspace const ws{Exec()};
  Scalar<int64_t> const count("count");
  auto const items = to_device<int>({1, 1, 2});
  select(ws, items, filled(2, 0), KeepAll{}, total(count));
  unique(ws, items, filled(1, 0), total(count));
  EXPECT_TRUE(throws([&] { unique(Workspace(ws), items, items); }, {"Upsweep::select: output"}));
  EXPECT_TRUE(holds(items, {1, 1, 2}));
  ws.check();
  unique(ws, items, filled(1, 0), total(count));
  EXPECT_TRUE(throws([&] { reduce(ws, items); }, {"Upsweep::unique", "2 are needed"}));
}

void leave_a_fault_unasked() {
  Workspace const ws{Exec()};
  counts_to_offsets(ws, filled(1, -1), filled(2, 0));
}

TEST(KeptFaultsDeathTest, TheLastCopyOfAWorkspaceAborts) {
  EXPECT_DEATH(leave_a_fault_unasked(), "counts_to_offsets: counts has -1 at index 0");
}

/// In each way that the call can report it.
template <class Offset, class Count>
void expect_bad_counts(std::vector<Count> const& items, char const* kept, char const* thrown) {
  Workspace const ws{Exec()};
  auto const counts = to_device(items);
  auto const offsets = filled<Offset>(int64_t(items.size()) + 1, 0);
  int64_t sum = 0;
  counts_to_offsets(ws, counts, offsets);
  EXPECT_TRUE(throws([&] { ws.check(); }, {"counts_to_offsets", kept}));
  EXPECT_TRUE(throws([&] { counts_to_offsets(Exec(), counts, offsets); }, {thrown}));
  EXPECT_TRUE(throws([&] { counts_to_offsets(ws, counts, offsets, total(sum)); }, {thrown}));
  if constexpr (std::is_same_v<Offset, Count>) {
    auto padded = items;
    padded.push_back(0);
    auto const both = to_device(padded);
    auto const front = slice(both, 0, int64_t(items.size()));
    EXPECT_TRUE(throws([&] { counts_to_offsets(Exec(), front, both); }, {thrown}));
    EXPECT_TRUE(holds(both, padded));
    counts_to_offsets(ws, front, both);
    EXPECT_TRUE(throws([&] { ws.check(); }, {kept}));
  }
}

TEST(Counts, ThatAreNegativeOrWrapAreAnError) {
  char const* const negative = "counts has -1 at index 1";
  expect_bad_counts<int, int>({2, -1, 3}, negative, negative);
  expect_bad_counts<int64_t, int>({2, -1, 3}, negative, negative);
  expect_bad_counts<int, int>({1 << 30, 1 << 30}, "at index 1 the sum", "passes 2147483647");
  expect_bad_counts<int, int>(std::vector(100000, 1 << 16), "at index 32767", "passes 2147483647");
  expect_bad_counts<unsigned, unsigned>(std::vector(100000, 1U << 16), "at index 65535", "passes");
  expect_bad_counts<std::uint8_t, int>({200, 55, 1}, "at index 2", "passes 255");
  expect_bad_counts<int64_t, int64_t>(std::vector(4, int64_t(1) << 62), "at index 1", "passes");
  auto late = std::vector(100000, 1);
  late[99990] = late[70000] = -1;
  expect_bad_counts<int, int>(late, "-1 at index 70000", "-1 at index 70000");

  auto const large = to_device<int>({1 << 30, 1 << 30});
  auto const wide = filled<int64_t>(3, 0);
  int narrow = 0;
  EXPECT_TRUE(
      throws([&] { counts_to_offsets(Exec(), large, wide, total(narrow)); }, {"the total"}));
  EXPECT_TRUE(throws([&] { counts_to_offsets(Exec(), large, wide, init(-1)); }, {"init is -1"}));
  counts_to_offsets(Exec(), large, wide);
  EXPECT_TRUE(holds(wide, {0, 1 << 30, int64_t(1) << 31}));
  counts_to_offsets(Exec(), to_device<int>({2, -1}), wide, unchecked);
  EXPECT_TRUE(holds(wide, {0, 2, 1}));
}

TEST(Counts, ThatAResultCannotHoldAreAnError) {
  std::vector<int> items(555, 1);
  std::fill_n(items.begin(), 255, 2);
  auto const keys = to_device(items);
  auto const names = filled(2, 0);
  auto const lengths = filled<std::uint8_t>(2, 0);
  auto const too_narrow = {"too narrow for 300", "index 1"};
  EXPECT_TRUE(throws([&] { run_length_encode(Exec(), keys, names, lengths); }, too_narrow));
  auto const segments = by_offsets(to_device<int>({0, 255, 555}));
  Workspace const ws{Exec()};
  EXPECT_TRUE(
      throws([&] { segmented_reduce(ws, keys, lengths, segments, CountNonzero{}); }, too_narrow));
  EXPECT_EQ(run_length_encode(ws, slice(keys, 0, 510), names, lengths), 2);
  EXPECT_TRUE(holds(lengths, {255, 255}));

  auto const rounded = filled(1, 0.F);
  EXPECT_TRUE(throws([&] { select_indices(ws, (1 << 24) + 2, rounded, KeepAll{}, what_fits); },
                     {"too narrow for 16777217"}));
}

TEST(Sums, OfNarrowIntegersAreReturnedIn64Bits) {
  auto const ones = filled<std::uint8_t>(300, 1);
  static_assert(std::is_same_v<decltype(reduce(Exec(), ones)), int64_t>);
  EXPECT_EQ(reduce(Exec(), ones), 300);
  EXPECT_EQ(reduce(Exec(), filled<short>(300, -1000)), -300000);
  std::uint8_t wrapped = 0;
  reduce(Exec(), ones, total(wrapped));
  EXPECT_EQ(wrapped, 44);
}

struct Nowhere {
  KOKKOS_FUNCTION void operator()(int64_t, int) const {}
};

TEST(Premises, AScatterRefusesAnIndexThatRepeats) {
  auto const out = filled(3, 9);
  EXPECT_TRUE(throws(
      [&] {
        scatter(Exec(), filled(2, 0), to_device<int>({1, 1}), out);
      },
      {"has 1 at index 1 and at index 0"}));
  EXPECT_TRUE(holds(out, {9, 9, 9}));

  // A sink has no end, so its indices go through a hash table.
  for (int64_t spread : {int64_t(1), int64_t(1) << 40}) {
    std::vector<int64_t> indices(50000);
    for (int i = 0; i < 50000; ++i) indices[i] = i * 7 % 50000 * spread;
    auto const in = filled(50000, 0);
    auto const call = [&] {
      spread > 1 ? scatter(Exec(), in, to_device(indices), sink(Nowhere{}))
                 : scatter(Exec(), in, to_device(indices), in);
    };
    call();
    indices[40000] = indices[45000] = indices[5];
    EXPECT_TRUE(throws(call, {"at index 40000 and at index 5"}));
    indices[41000] = -1;
    EXPECT_TRUE(throws(call, {"-1 at index 41000"}));
  }
}

TEST(Premises, MergesAndSearchesRefuseKeysOutOfOrder) {
  auto const bad = to_device<int>({3, 1}, "bad");
  auto const good = to_device<int>({2});
  auto const out = filled(3, 9);
  auto const values = filled(3, 9);
  auto const named = {"\"bad\" is not sorted: it has 1 at index 1, after 3"};
  EXPECT_TRUE(throws([&] { merge(Exec(), bad, good, out); }, named));
  EXPECT_TRUE(throws([&] { merge_by_key(Exec(), good, good, bad, bad, out, values); }, named));
  EXPECT_TRUE(throws(
      [&] {
        lower_bound(Exec(), to_device<int>({3, 1, 2}, "bad"), good, out);
      },
      named));
  EXPECT_TRUE(throws([&] { upper_bound(Exec(), bad, good, out); }, named));
  EXPECT_TRUE(holds(out, {9, 9, 9}));
  merge(Exec(), bad, good, out, descending);
  EXPECT_TRUE(holds(out, {3, 2, 1}));
}

}  // namespace Testing
