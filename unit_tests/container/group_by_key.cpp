// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_OneToMany.hpp>
#include <Upsweep_Segmented.hpp>
#include <support/events.hpp>
#include <support/operators.hpp>
#include <support/rows.hpp>

namespace Testing {

using namespace Upsweep;

TEST(GroupByKey, DropsNegativeKeys) {
  auto const rows = group_by_key(Exec(), to_device<int>({2, 0, -1, 2}), 4, drop_negative);
  EXPECT_TRUE(holds(rows.offsets(), {0, 1, 1, 3, 3}));
  EXPECT_TRUE(holds(rows.content(), {1, 0, 3}));
}

/// Random, with drops, in one row, sorted, and nearly sorted.
std::vector<std::vector<int>> key_patterns(int n, int rows) {
  auto sorted = random_items(n, 0, rows - 1);
  std::sort(sorted.begin(), sorted.end());
  auto nearly = sorted;
  for (int i = 0; i < n; i += 16) nearly[i] = std::min(nearly[i] + 1, rows - 1);
  return {random_items(n, 0, rows - 1),
          random_items(n, -rows, rows - 1),
          std::vector(n, rows / 2),
          std::vector(n, -1),
          sorted,
          nearly};
}

TEST(GroupByKey, EveryShapeInReusedStorage) {
  Workspace const ws{Exec()};
  OneToMany<int> rows;
  for (auto [n, count] : {std::pair(0, 3),
                          {1, 1},
                          {4097, 2},
                          {16385, 256},
                          {70001, 257},
                          {200001, 70000},
                          {1000, 1 << 20}}) {
    for (auto const& items : key_patterns(n, count)) {
      SCOPED_TRACE(testing::Message() << n << " items in " << count << " rows");
      auto const expected = lists_by_key(items, count);
      std::vector<int> sizes;
      for (auto const& list : expected) sizes.push_back(int(list.size()));
      auto const keys = to_device(items);
      EXPECT_EQ(parts_of(group_by_key(ws, keys, count, rows, drop_negative)),
                (Parts{count, std::reduce(sizes.begin(), sizes.end()), true}));
      ASSERT_TRUE(lists_of(rows) == expected);
      if (count < 1 << 20) {
        group_by_key(ws, keys, count, rows, portable, unchecked, drop_negative);
        ASSERT_TRUE(lists_of(rows) == expected);
      }
      auto const counts = filled(count, -1);
      histogram(ws, keys, count, counts, drop_negative);
      ASSERT_TRUE(holds(counts, sizes));
    }
  }
}

TEST(GroupByKey, NoRows) {
  EXPECT_EQ(lists_of(group_by_key(Exec(), filled(0, 0), 0)), Lists());
  EXPECT_EQ(lists_of(group_by_key(Exec(), filled(5, -1), 0, drop_negative)), Lists());
}

TEST(GroupByKey, WarmAndUncheckedItNeitherWaitsNorAllocates) {
  Exec const exec = new_instance();
  Workspace const ws{exec};
  auto const items = random_items(100000, -1, 999);
  auto const keys = to_device(items);
  OneToMany<int> rows;
  group_by_key(ws, keys, 1000, rows, unchecked);
  Events const events = events_of([&] { group_by_key(ws, keys, 1000, rows, unchecked); });
  expect_tidy(events, exec);
  EXPECT_TRUE(events.fences.empty());
  EXPECT_TRUE(events.allocations.empty());
  EXPECT_TRUE(lists_of(rows) == lists_by_key(items, 1000));
}

TEST(GroupByKey, LentStorageKeepsWhatFits) {
  auto const offsets = filled<int64_t>(6, 77);
  auto const content = filled(5, 77);
  auto const keys = to_device<int>({2, 0, -1, 2, 3, 0});
  OneToMany<int> few_items(offsets, slice(content, 0, 3));
  EXPECT_EQ(parts_of(group_by_key(Exec(), keys, 4, few_items, drop_negative, what_fits)),
            (Parts{4, 5, false}));
  EXPECT_EQ(lists_of(few_items), (Lists{{1, 5}, {}, {0}, {}}));
  EXPECT_TRUE(holds(content, {1, 5, 0, 77, 77}));
  OneToMany<int> few_rows(slice(offsets, 0, 3), content);
  EXPECT_EQ(parts_of(group_by_key(Exec(), keys, 4, few_rows, drop_negative, what_fits)),
            (Parts{4, 5, false}));
  EXPECT_EQ(lists_of(few_rows), (Lists{{1, 5}, {}}));
  EXPECT_TRUE(throws([&] { OneToMany<int>(offsets, every(content, 0, 2)); }, {"stride of 1"}));
}

TEST(GroupByKey, ErrorsLeaveTheRows) {
  auto rows = group_by_key(Exec(), to_device<int>({1, 0}), 2);
  EXPECT_TRUE(throws(
      [&] {
        group_by_key(Exec(), to_device<int>({-1, 2, 9}, "k"), 2, rows, drop_negative);
      },
      {"group_by_key", "\"k\" has 2 at index 1"}));
  EXPECT_TRUE(throws([&] { group_by_key(Exec(), filled(1, 0), -1, rows); }, {"negative"}));
  EXPECT_TRUE(throws([&] { group_by_key(Exec(), rows.content(), 2, rows); }, {"overlaps"}));
  for (int64_t count : {INT64_MAX / 16, INT64_MAX}) {
    EXPECT_TRUE(
        throws([&] { group_by_key(Exec(), filled(1, 0), count, rows); }, {"cannot allocate"}));
  }
  EXPECT_EQ(lists_of(rows), (Lists{{1}, {0}}));
}

TEST(GroupByKey, NarrowTypesAreErrorsAndNeverWrap) {
  OneToMany<std::uint8_t, Exec::memory_space, std::int8_t> rows;
  EXPECT_TRUE(
      throws([&] { group_by_key(Exec(), filled<int64_t>(257, -1), 1, rows); }, {"Index", "256"}));
  EXPECT_TRUE(
      throws([&] { group_by_key(Exec(), filled<int64_t>(128, 0), 1, rows); }, {"Offset", "128"}));
  auto keys = random_items<int64_t>(256, 0, 299);
  std::fill_n(keys.begin(), 129, INT64_MIN);
  group_by_key(Exec(), to_device(keys), 300, rows, drop_negative);
  EXPECT_EQ(lists_of(rows), lists_by_key(keys, 300));
  EXPECT_TRUE(throws([&] { histogram(Exec(), filled(300, 0), 1, filled<char>(1, 0)); },
                     {"too narrow for 300"}));
}

TEST(Transpose, ReversesTheAssociation) {
  OneToMany<int> const in(to_device<int64_t>({0, 2, 2, 5}), to_device<int>({3, 0, 0, 3, 1}));
  OneToMany<int> out;
  transpose(Exec(), in, 5, out, drop_negative);
  EXPECT_EQ(lists_of(out), (Lists{{0, 2}, {2}, {}, {0, 2}, {}}));
  EXPECT_TRUE(throws([&] { transpose(Exec(), in, 3, out); }, {"transpose", "3 at index 0"}));
  EXPECT_TRUE(throws([&] { transpose(Exec(), out, 3, out); }, {"overlaps"}));
}

TEST(UnsortedParents, FoldInInputOrder) {
  auto const maps = random_maps(70001);
  for (int groups : {3, 5000}) {
    auto const parents = random_items(70001, 0, groups - 2);
    std::vector<Affine> expected(groups, Affine{1, 0});
    for (int i = 0; i < 70001; ++i) expected[parents[i]] = Compose{}(expected[parents[i]], maps[i]);
    auto const out = filled(groups, Affine{});
    segmented_reduce(Exec(), to_device(maps), out, by_parents(to_device(parents), groups),
                     op(Compose{}, Affine{1, 0}));
    EXPECT_TRUE(holds(out, expected));
  }
}

TEST(UnsortedParents, SumsRepeatThoseOfTheSortedInput) {
  auto const items = random_items(300000, -1., 1.);
  auto const parents = random_items(300000, 0, 99);
  auto const order = stable_order(parents);
  auto const sums = [](std::vector<double> const& in, std::vector<int> const& groups) {
    auto const out = filled(100, 0.);
    segmented_reduce(Exec(), to_device(in), out, by_parents(to_device(groups), 100));
    return to_host(out);
  };
  EXPECT_TRUE(same(sums(items, parents), sums(picked(items, order), picked(parents, order))));
  print_hash(sums(items, parents));
}

}  // namespace Testing
