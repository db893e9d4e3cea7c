// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_SparseMap.hpp>
#include <support/rows.hpp>

namespace Testing {

using namespace Upsweep;
using Teams = Kokkos::TeamPolicy<Exec>;

/// Each team appends 100 entries under 7 keys, with tags that run backwards.
void append_by_teams(InsertBuffer<int, int> const& buffer, int teams) {
  Kokkos::parallel_for(
      Teams(teams, Kokkos::AUTO), KOKKOS_LAMBDA(Teams::member_type const& team) {
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 100), [&](int k) {
          int const i = team.league_rank() * 100 + k;
          buffer.append(team, i % 7, i, -i);
        });
      });
}

void append_to_first_list(EraseBuffer<int> const& buffer, Vector<int> const& keys) {
  Kokkos::parallel_for(
      keys.size(), KOKKOS_LAMBDA(int i) { buffer.append(0, keys(i)); });
}

TEST(MapBuffers, AFullBufferReportsItsNeedAndLeavesTheMap) {
  SparseMap<int, int> map;
  map.insert(Exec(), filled(1, 9), filled(1, 9));
  InsertBuffer<int, int> buffer(Exec(), 3, 60);
  append_by_teams(buffer, 5);
  Needed const needed = map.flush(Exec(), buffer, what_fits);
  EXPECT_EQ(parts_of(needed), (Parts{5, 100, false}));
  EXPECT_TRUE(holds(map.keys(), {9}));

  buffer.reset(Exec(), needed.rows, needed.items);
  append_by_teams(buffer, 5);
  EXPECT_TRUE(map.flush(Exec(), buffer).fits);
  // The highest tag comes last.
  EXPECT_TRUE(holds(map.values(), {0, 1, 2, 3, 4, 5, 6, 9}));
  EXPECT_EQ(parts_of(map.flush(Exec(), buffer)), (Parts{5, 0, true}));

  EraseBuffer<int> leavers(Exec(), 2, 3);
  append_to_first_list(leavers, to_device<int>({1, 9, 50, 1}));
  EXPECT_EQ(parts_of(map.flush(Exec(), leavers, what_fits)), (Parts{2, 4, false}));
  EXPECT_EQ(map.size(), 8);
  leavers.reset(Exec(), 1, 4);
  append_to_first_list(leavers, to_device<int>({1, 9, 50, 1}));
  EXPECT_TRUE(map.flush(Exec(), leavers).fits);
  EXPECT_TRUE(holds(map.keys(), {0, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(throws([&] { leavers.reset(Exec(), -1, 4); }, {"-1 lists"}));
}

void append_one_thread_a_list(InsertBuffer<int, int> const& buffer) {
  Kokkos::parallel_for(
      buffer.num_lists(), KOKKOS_LAMBDA(int list) {
        for (int k = 0; k < list % 3; ++k) buffer.append(list, list % 2, 10 * list + k);
      });
}

TEST(MapBuffers, WithoutTagsListsGoInOrder) {
  SparseMap<int, int> map;
  InsertBuffer<int, int> const buffer(Exec(), 999, 2);
  append_one_thread_a_list(buffer);
  EXPECT_TRUE(map.flush(Exec(), buffer).fits);
  EXPECT_TRUE(holds(map.values(), {9981, 9970}));
}

void append_through_an_early_copy() {
  EraseBuffer<int> buffer(Exec(), 1, 1);
  auto const early = buffer;
  buffer.reset(Exec(), 1, 4);
  append_to_first_list(early, filled(3, 0));
  Kokkos::fence();
}

TEST(MapBuffersDeathTest, ACopyFromBeforeAResetLosesNothingSilently) {
  EXPECT_KERNEL_ABORT(append_through_an_early_copy(), "capture a buffer again");

  SparseMap<int, int> map;
  map.insert(Exec(), filled(1, 9), filled(1, 9));
  EraseBuffer<int> buffer(Exec(), 1, 1);
  auto const early = buffer;
  buffer.reset(Exec(), 1, 1);  // the same shape, which leaves copies valid
  append_to_first_list(early, filled(1, 9));
  EXPECT_TRUE(map.flush(Exec(), buffer).fits);
  EXPECT_EQ(map.size(), 0);
  buffer.reset(Exec(), 2, 1);
  EXPECT_TRUE(throws([&] { (void)map.flush(Exec(), early); }, {"flush", "before a reset"}));
  EXPECT_TRUE(throws([&] { buffer.reset(Exec(), INT64_MAX, 0); }, {"lists"}));
}

}  // namespace Testing
