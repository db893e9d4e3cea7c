// SPDX-License-Identifier: BSD-3-Clause
// Builds that go wrong, and copies from before a build.

#include <Upsweep_OneToMany.hpp>
#include <support/events.hpp>
#include <support/rows.hpp>

namespace Testing {

using namespace Upsweep;

enum class Do { count, fill, append };

/// One step of a build for each key, in a kernel.
void for_keys(Do what, OneToMany<int> const& rows, std::vector<int> const& items) {
  auto const keys = to_device(items);
  Kokkos::parallel_for(
      keys.size(), KOKKOS_LAMBDA(int i) {
        if (what == Do::count) rows.count(keys(i));
        if (what == Do::fill) rows.fill(keys(i), i);
        if (what == Do::append) rows.append(&keys(i), 1);
      });
  Kokkos::fence();
}

TEST(RowFaults, TooLittleLentRoomLeavesTheRows) {
  OneToMany<int> rows(to_device<int64_t>({0, 1, 2}), to_device<int>({7, 8}));
  auto const keys = to_device<int>({0, 1, 1});
  EXPECT_TRUE(
      throws([&] { group_by_key(Exec(), keys, 2, rows); }, {"2 rows and 3 items are needed"}));
  EXPECT_TRUE(throws([&] { group_by_key(Exec(), slice(keys, 0, 1), 3, rows, unchecked); },
                     {"3 rows and 1 items are needed", "what_fits"}));
  EXPECT_EQ(lists_of(rows), (Lists{{7}, {8}}));

  rows.zero(Exec(), 2);
  for_keys(Do::count, rows, {0, 1, 1});
  EXPECT_TRUE(throws([&] { rows.finalize(Exec()); }, {"finalize", "3 items are needed"}));
  EXPECT_EQ(parts_of(rows.finalize(Exec(), what_fits)), (Parts{2, 3, false}));
  rows.zero(Exec(), 2);
  for_keys(Do::append, rows, {0, 1, 1});
  EXPECT_TRUE(throws([&] { rows.finalize_append(Exec()); }, {"3 rows and 3 items are needed"}));
}

TEST(RowFaults, ARowThatIsNegativeOrPastTheLast) {
  OneToMany<int> rows;
  rows.zero(Exec(), 2);
  for_keys(Do::count, rows, {0, -3});
  EXPECT_TRUE(throws([&] { rows.finalize(Exec()); }, {"negative row -3", "drop_negative"}));
  EXPECT_EQ(parts_of(rows.finalize(Exec(), drop_negative)), (Parts{2, 1, true}));
  rows.zero(Exec(), 2);
  for_keys(Do::count, rows, {0, 5});
  EXPECT_TRUE(throws([&] { rows.finalize(Exec()); }, {"6 rows and 2 items are needed"}));
}

TEST(RowFaults, StepsOutOfOrderLoseNoRowsInSilence) {
  auto const out_of_order = [](auto const& step) { return throws(step, {"out of order"}); };
  OneToMany<int> rows;
  auto const finalize = [&] { rows.finalize(Exec()); };
  auto const finalize_append = [&] { rows.finalize_append(Exec()); };
  rows.zero(Exec(), 3);
  for_keys(Do::count, rows, {0, 2, 1});
  finalize();
  for_keys(Do::fill, rows, {0, 2, 1});
  EXPECT_TRUE(out_of_order(finalize));
  EXPECT_TRUE(out_of_order(finalize_append));
  EXPECT_EQ(lists_of(rows), (Lists{{0}, {2}, {1}}));

  rows.zero(Exec(), 1, 1);
  for_keys(Do::append, rows, {7});
  EXPECT_TRUE(out_of_order(finalize));
  finalize_append();
  EXPECT_EQ(lists_of(rows), (Lists{{7}}));

  rows.zero(Exec(), 1, 1);
  for_keys(Do::count, rows, {0});
  EXPECT_TRUE(out_of_order(finalize_append));

  rows.zero(Exec(), 1, 1);
  for_keys(Do::count, rows, {0});
  for_keys(Do::fill, rows, {0});
  EXPECT_TRUE(out_of_order(finalize));

  rows.zero(Exec(), 1, 1);
  finalize();
  for_keys(Do::count, rows, {0});
  for_keys(Do::fill, rows, {0});
  EXPECT_TRUE(out_of_order([&] { rows.check_fill(Exec()); }));
}

TEST(RowFaults, CountsThatWrap) {
  auto const huge = filled(4, int64_t(1) << 62);
  OneToMany<int> rows;
  rows.zero(Exec(), 1);
  for (int k = 0; k < 4; ++k) rows.add_counts(Exec(), slice(huge, 0, 1));
  EXPECT_TRUE(throws([&] { rows.finalize(Exec()); }, {"more than can be held"}));
  for (int num_rows : {0, 4}) {
    rows.zero(Exec(), num_rows);
    rows.add_counts(Exec(), huge);
    EXPECT_TRUE(throws([&] { rows.finalize(Exec(), what_fits); }, {"more than can be held"}));
  }
}

struct AddsByValue {
  template <class Writer>
  KOKKOS_FUNCTION void operator()(int64_t, Writer add) const {
    add(7);
  }
};

/// Gives row 1 three items the first time, and then `later`.
struct ChangesItsMind {
  int* calls;
  int later;
  KOKKOS_FUNCTION void operator()(int64_t r, RowWriter<int>& add) const {
    int const items = r != 1 || (*calls)++ == 0 ? 3 : later;
    for (int k = 0; k < items; ++k) add(k);
  }
};

TEST(RowFaults, AFunctorOfBuildRows) {
  OneToMany<int> rows;
  build_rows(Exec(), 2, AddsByValue{}, rows);
  EXPECT_EQ(lists_of(rows), (Lists{{7}, {7}}));
  for (int later : {1, 5}) {
    auto const calls = filled(1, 0);
    EXPECT_TRUE(throws(
        [&] {
          build_rows(Exec(), 3, ChangesItsMind{calls.data(), later}, rows);
        },
        {"build_rows", "row 1", "pure"}));
    EXPECT_EQ(lists_of(rows), Lists(3));
  }
}

TEST(RowCopies, KeepTheirRowsThroughARebuild) {
  for (int items : {1, 1000}) {
    auto rows = group_by_key(Exec(), to_device<int>({1, 0}), 2);
    auto const copy = rows;
    group_by_key(Exec(), filled(items, 0), 2, rows);
    EXPECT_EQ(lists_of(copy), (Lists{{1}, {0}}));
    EXPECT_EQ(lists_of(rows), (Lists{indices_below(items), {}}));

    auto const content = rows.content();
    rows.zero(Exec(), 1);
    auto const counting = rows;
    for_keys(Do::count, rows, std::vector(5000, 0));
    rows.finalize(Exec());
    for_keys(Do::fill, rows, std::vector(5000, 0));
    rows.check_fill(Exec());
    EXPECT_TRUE(holds(content, indices_below(items)));
    EXPECT_EQ(lists_of(counting), Lists(1));
  }
}

TEST(RowCopies, OfLentStorageSeeTheNewRows) {
  OneToMany<int> rows(filled<int64_t>(4, 0), filled(5, 0));
  group_by_key(Exec(), to_device<int>({2, 1}), 3, rows);
  auto const copy = rows;
  group_by_key(Exec(), filled(4, 0), 1, rows);
  EXPECT_EQ(lists_of(copy), (Lists{{0, 1, 2, 3}, {}, {}}));
}

TEST(RowCopies, OneOfEachBuildCostsNoAllocation) {
  Workspace const ws{Exec()};
  auto const keys = to_device<int>({1, 0, 1});
  OneToMany<int> rows, kept;
  auto const rebuild = [&] {
    group_by_key(ws, keys, 2, rows);
    kept = rows;
  };
  rebuild();
  rebuild();
  for (int round = 0; round < 3; ++round) EXPECT_TRUE(events_of(rebuild).allocations.empty());
  EXPECT_EQ(lists_of(kept), (Lists{{1}, {0, 2}}));
}

/// A team counts `keys` into two rows with room for two items, and finalizes them `times` times.
void finalize_in_scratch(std::vector<int> const& items, int times) {
  using Fixed = FixedOneToMany<int, 2, 2>;
  auto const keys = to_device(items);
  Kokkos::parallel_for(
      Kokkos::TeamPolicy<Exec>(1, 1).set_scratch_size(0, Kokkos::PerTeam(Fixed::shmem_size())),
      KOKKOS_LAMBDA(Kokkos::TeamPolicy<Exec>::member_type const& team) {
        Fixed const rows(team.team_scratch(0));
        rows.zero(team);
        for (int i = 0; i < keys.extent_int(0); ++i) rows.count(keys(i));
        for (int k = 0; k < times; ++k) rows.finalize(team);
      });
  Kokkos::fence();
}

TEST(RowFaultsDeathTest, ATeamAborts) {
  finalize_in_scratch({0, 1}, 1);
  EXPECT_KERNEL_ABORT(finalize_in_scratch({0, 1, 1}, 1), "what_fits");
  EXPECT_KERNEL_ABORT(finalize_in_scratch({0, -1}, 1), "drop_negative");
  EXPECT_KERNEL_ABORT(finalize_in_scratch({0, 1}, 2), "out of order");
}

}  // namespace Testing
