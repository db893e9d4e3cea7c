// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_OneToMany.hpp>
#include <support/events.hpp>
#include <support/rows.hpp>

namespace Testing {

using namespace Upsweep;
using Teams = Kokkos::TeamPolicy<Exec>;
using Team = Teams::member_type;

void count_keys(OneToMany<int> const& rows, Vector<int> const& keys) {
  Kokkos::parallel_for(
      keys.size(), KOKKOS_LAMBDA(int i) { rows.count(keys(i)); });
}

void fill_keys(OneToMany<int> const& rows, Vector<int> const& keys, int64_t first = 0) {
  Kokkos::parallel_for(
      keys.size(), KOKKOS_LAMBDA(int i) { rows.fill(keys(i), first + i); });
}

TEST(TwoPhases, CountFinalizeFillAndSort) {
  auto const items = random_items(30000, -1, 499);
  auto const keys = to_device(items);
  OneToMany<int> rows, others;
  rows.zero(Exec(), 500);
  others.zero(Exec(), 500);
  count_keys(rows, slice(keys, 0, 10000));
  count_keys(others, slice(keys, 10000, 30000));
  rows.add_counts(Exec(), others.counts());
  EXPECT_TRUE(rows.finalize(Exec(), drop_negative).fits);
  fill_keys(rows, keys);
  rows.check_fill(Exec());
  rows.sort_rows(Exec());
  EXPECT_TRUE(lists_of(rows) == lists_by_key(items, 500));
}

TEST(TwoPhases, AFillThatDoesNotMatchIsReported) {
  auto const content = filled(4, 77);
  OneToMany<int> rows(filled<int64_t>(3, 0), slice(content, 0, 3));
  auto const build = [&](std::vector<int> const& fills, int64_t first = 0) {
    return [&, fills, first] {
      rows.zero(Exec(), 2);
      count_keys(rows, to_device<int>({0, 1, 1}));
      rows.finalize(Exec());
      fill_keys(rows, to_device(fills), first);
      rows.check_fill(Exec());
    };
  };
  EXPECT_TRUE(throws(build({0, 1}), {"check_fill", "row 1 got 1 fewer"}));
  EXPECT_TRUE(throws(build({0, 1, 1, 1, 1}), {"row 1 got 2 more"}));
  EXPECT_TRUE(throws(build({0, 1, 1, 2}), {"past the last row"}));
  EXPECT_TRUE(throws(build({0, 1, 1}, INT32_MAX), {"Index"}));
  EXPECT_EQ(to_host(content).back(), 77);
  EXPECT_TRUE(throws([] { OneToMany<int>().finalize(Exec()); }, {"zero()"}));
}

TEST(TwoPhases, TooManyRowsAndItemsLeaveValidRows) {
  auto const content = filled(4, 77);
  OneToMany<int> rows(filled<int64_t>(4, 0), slice(content, 0, 3));
  auto const keys = to_device<int>({0, 1, 0, 1, 2, 7});
  rows.zero(Exec(), 3);
  count_keys(rows, keys);
  EXPECT_EQ(parts_of(rows.finalize(Exec(), what_fits)), (Parts{8, 6, false}));
  fill_keys(rows, keys);
  rows.check_fill(Exec());
  rows.sort_rows(Exec());
  Lists const lists = lists_of(rows);
  EXPECT_TRUE(lists == (Lists{{0, 2}, {1}, {}}) || lists == (Lists{{0, 2}, {3}, {}}));
  EXPECT_EQ(to_host(content).back(), 77);
}

/// Row `i` has `i % 4` copies of `i`. Returns the number that each got.
std::vector<int> append_rows(OneToMany<int> const& rows, int n) {
  auto const numbers = filled(n, -2);
  Kokkos::parallel_for(
      n, KOKKOS_LAMBDA(int i) {
        int const items[] = {i, i, i};
        numbers(i) = int(rows.append(items, i % 4));
      });
  return to_host(numbers);
}

TEST(Append, WithRoomAndOverflowingRowsOrContent) {
  for (auto [room_rows, room_items] : {std::pair(1100, 1500), {600, 1500}, {1100, 700}}) {
    OneToMany<int> rows;
    rows.zero(Exec(), room_rows, room_items);
    auto const numbers = append_rows(rows, 1000);
    bool const fits = room_rows >= 1000 && room_items >= 1500;
    EXPECT_EQ(parts_of(rows.finalize_append(Exec(), what_fits)),
              (Parts{std::max(room_rows, 1000), 1500, fits}));
    Lists expected(room_rows);
    for (int i = 0; i < 1000; ++i) {
      if (numbers[i] >= 0) expected.at(numbers[i]).assign(i % 4, i);
    }
    EXPECT_EQ(lists_of(rows), expected);
    auto const refused = std::count(numbers.begin(), numbers.end(), -1);
    EXPECT_EQ(refused == 0, fits);
    EXPECT_EQ(*std::max_element(numbers.begin(), numbers.end()), 999 - refused);
  }
}

/// Each team counts a share of the keys in scratch, and adds that to `rows`, which one finalizes.
void count_by_teams(OneToMany<int> const& rows, Vector<int> const& keys) {
  using Counts = FixedOneToMany<int, 50, 0>;
  Kokkos::parallel_for(
      Teams(5, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(Counts::shmem_size())),
      KOKKOS_LAMBDA(Team const& team) {
        Counts const counts(team.team_scratch(0));
        counts.zero(team);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 200),
                             [&](int k) { counts.count(keys(team.league_rank() * 200 + k)); });
        rows.add_counts(team, counts);
      });
  Kokkos::parallel_for(
      Teams(1, Kokkos::AUTO),
      KOKKOS_LAMBDA(Team const& team) { rows.finalize(team, drop_negative); });
}

TEST(InATeam, CountsAreAddedAndFinalized) {
  auto const items = random_items(1000, -1, 49);
  auto const keys = to_device(items);
  OneToMany<int> rows;
  rows.zero(Exec(), 50, 1000);
  count_by_teams(rows, keys);
  fill_keys(rows, keys);
  rows.check_fill(Exec());
  rows.sort_rows(Exec());
  EXPECT_EQ(lists_of(rows), lists_by_key(items, 50));
}

/// What a team sees after grouping, or appending, `n` keys: the needs, the sizes, and the content.
std::vector<int> built_in_scratch(Vector<int> const& keys, int n, bool appends) {
  using Rows = FixedOneToMany<std::uint16_t, 4, 100>;
  auto const seen = filled(107, -1);
  Kokkos::parallel_for(
      Teams(1, Kokkos::AUTO, 2).set_scratch_size(0, Kokkos::PerTeam(Rows::shmem_size())),
      KOKKOS_LAMBDA(Team const& team) {
        Rows const rows(team.team_scratch(0));
        auto const all = Kokkos::TeamVectorRange(team, n);
        rows.zero(team);
        Kokkos::parallel_for(all, [&](int i) {
          appends ? void(rows.append(generate(2, [](int64_t k) { return k; })))
                  : rows.count(keys(i));
        });
        Needed const needed =
            appends ? rows.finalize_append(team, what_fits) : rows.finalize(team, what_fits);
        if (!appends) Kokkos::parallel_for(all, [&](int i) { rows.fill(keys(i), i); });
        rows.check_fill(team);
        rows.sort_rows(team);
        Kokkos::single(Kokkos::PerTeam(team), [&] {
          int k = 0;
          for (int64_t part : {needed.rows, needed.items, int64_t(needed.fits)})
            seen(k++) = int(part);
          for (int r = 0; r < 4; ++r) seen(k++) = int(rows.row(r).size());
          for (int item : rows.content()) seen(k++) = item;
        });
      });
  auto result = to_host(seen);
  std::erase(result, -1);
  return result;
}

TEST(InATeam, AFixedFormLivesInScratch) {
  auto const items = random_items(100, 0, 3);
  std::vector<int> expected{4, 100, true};
  for (auto const& list : lists_by_key(items, 4)) expected.push_back(int(list.size()));
  for (int i : stable_order(items)) expected.push_back(i);
  EXPECT_EQ(built_in_scratch(to_device(items), 100, false), expected);

  auto overfull = built_in_scratch(filled(130, 1), 130, false);
  EXPECT_EQ(overfull.size(), 107U);
  overfull.resize(7);
  EXPECT_EQ(overfull, (std::vector{4, 130, 0, 0, 100, 0, 0}));
  EXPECT_EQ(built_in_scratch({}, 2, true), (std::vector{4, 4, 1, 2, 2, 0, 0, 0, 1, 0, 1}));
  EXPECT_EQ(built_in_scratch({}, 5, true),
            (std::vector{5, 10, 0, 2, 2, 2, 2, 0, 1, 0, 1, 0, 1, 0, 1}));
}

Parts finalize_in_a_team(OneToMany<int> const& rows) {
  auto const parts = filled<int64_t>(4, -1);
  Kokkos::parallel_for(
      Teams(1, Kokkos::AUTO), KOKKOS_LAMBDA(Team const& team) {
        Needed const needed = rows.finalize(team, what_fits);
        Kokkos::single(Kokkos::PerTeam(team), [&] {
          parts(0) = needed.rows;
          parts(1) = needed.items;
          parts(2) = needed.fits;
          parts(3) = rows.counted(-1) + rows.counted(1) + rows.counted(1 << 30);
        });
      });
  return to_host(parts);
}

TEST(InATeam, TooFewLentOffsetsAreReported) {
  OneToMany<int> rows(filled<int64_t>(3, 0), filled(9, 0));
  rows.zero(Exec(), 10);
  rows.add_counts(Exec(), to_device<int>({1, 4}), unchecked);
  EXPECT_EQ(finalize_in_a_team(rows), (Parts{10, 5, false, 4}));
}

TEST(OneToMany, ContentWaitsOnlyOnTheInstanceGiven) {
  Exec const exec = new_instance();
  OneToMany<int> const rows(to_device<int64_t>({0, 2}), filled(9, 0));
  Events const events = events_of([&] { EXPECT_EQ(rows.content(exec).size(), 2U); });
  EXPECT_EQ(events.fences.size(), 1U);
  expect_only_on(events, exec);
}

void fill_through_an_early_copy() {
  auto const keys = filled(3, 0);
  OneToMany<int> rows;
  rows.zero(Exec(), 1);
  auto const early = rows;
  count_keys(early, keys);
  rows.finalize(Exec());
  fill_keys(early, keys);
  Kokkos::fence();
}

void count_below_zero() {
  OneToMany<int> rows;
  rows.zero(Exec(), 1);
  rows.add_counts(Exec(), filled(1, -1), unchecked);
  Kokkos::fence();
}

TEST(OneToManyDeathTest, MisuseInKernelsAborts) {
  EXPECT_KERNEL_ABORT(fill_through_an_early_copy(), "capture it again");
  EXPECT_KERNEL_ABORT(count_below_zero(), "count is negative");
  if (!Kokkos::SpaceAccessibility<Kokkos::HostSpace, Exec::memory_space>::accessible) {
    EXPECT_DEATH(group_by_key(Exec(), filled(1, 0), 1).row(0), "host cannot read");
  }
}

}  // namespace Testing
