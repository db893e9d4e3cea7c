// SPDX-License-Identifier: BSD-3-Clause
// Sorts by a team or by lanes, and searches by one thread.

#include <Upsweep_Sort.hpp>
#include <support/sorting.hpp>
#include <team/launch.hpp>

namespace Testing {

/// Lengths around what a member, a warp and a buffer hold.
Rows rows_to_sort() {
  auto lengths = sizes_around({9, 288, 1152});
  lengths.insert(lengths.end(), {5, 100, 4096, 9001});
  return Rows(lengths);
}

/// The stable order of each row, and the gaps between them where they are.
template <class T, class Less>
std::vector<int> order_of_rows(Rows const& rows, std::vector<T> const& keys, Less const& less) {
  auto order = indices_below(rows.size);
  for (int r = 0; r < rows.count(); ++r) {
    auto const first = order.begin() + rows.starts[r];
    std::stable_sort(first, first + rows.lengths[r],
                     [&](int a, int b) { return less(keys[a], keys[b]); });
  }
  return order;
}

struct SortKeys {
  Vector<int> keys;

  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... options) const {
    auto const row = task.of(keys);
    Upsweep::sort(where, row, options...);
    // Every member can read all of the result at once.
    if (task.n > 1) task.expect(row(0) <= row(1) && row(task.n - 2) <= row(task.n - 1));
  }
};

TEST(TeamSort, KeysOfEveryLength) {
  Rows const rows = rows_to_sort();
  auto items = random_items(rows.size, INT32_MIN, INT32_MAX);
  std::sort(items.end() - 6000, items.end(), std::greater());
  auto const expected = picked(items, order_of_rows(rows, items, std::less()));
  for_each_way([&](Way const& way) {
    auto const keys = to_device(items);
    way.run(rows, SortKeys{keys});
    EXPECT_TRUE(holds(keys, expected));
  });
}

/// Counts each key that the test did not make.
struct ByThousands {
  int* faults;

  KOKKOS_FUNCTION bool operator()(int a, int b) const {
    if (a % 1000 != 7 || b % 1000 != 7) Kokkos::atomic_inc(faults);
    return a / 1000 < b / 1000;
  }
};

template <class Value>
struct SortPairs {
  Vector<int> keys;
  Vector<Value> values;

  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... options) const {
    Kokkos::View<int*, Kokkos::LayoutStride, Exec::memory_space, Kokkos::MemoryUnmanaged> const row(
        keys.data() + 2 * task.start, Kokkos::LayoutStride(task.n, 2));
    Upsweep::sort_by_key(where, row, task.of(values), Upsweep::descending,
                         Upsweep::compare(ByThousands{task.faults}), options...);
  }
};

template <int Words>
void expect_stable_pairs(Rows const& rows) {
  auto items = random_items(rows.size, 0, 40);
  for (int& item : items) item = 1000 * item + 7;
  auto const order = order_of_rows(rows, items, std::greater());
  auto const spread = [](std::vector<int> const& keys) {
    std::vector<int> wide(2 * keys.size(), -1);
    for (std::size_t i = 0; i < keys.size(); ++i) wide[2 * i] = keys[i];
    return wide;
  };
  for_each_way([&](Way const& way) {
    auto const keys = to_device(spread(items));
    auto const values = to_device(Bulky<Words>::tagged(indices_below(rows.size)));
    way.run(rows, SortPairs<Bulky<Words>>{keys, values});
    EXPECT_TRUE(holds(keys, spread(picked(items, order))));
    EXPECT_TRUE(holds(values, Bulky<Words>::tagged(order)));
  });
}

TEST(TeamSort, StridedPairsAreStable) { expect_stable_pairs<1>(rows_to_sort()); }

TEST(TeamSort, LargeValuesFollowTheirKeys) { expect_stable_pairs<16>(Rows({0, 1, 2, 70, 1300})); }

void sort_in_scratch(Vector<float> const& reals, Vector<int> const& integers, int end_bit) {
  using InScratch = Kokkos::View<float*, Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  int const n = reals.extent_int(0);
  Kokkos::parallel_for(
      Policy(1, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(InScratch::shmem_size(n))),
      KOKKOS_LAMBDA(Team const& team) {
        InScratch const keys(team.team_scratch(0), n);
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n), [&](int i) { keys(i) = reals(i); });
        Upsweep::sort(team, keys);
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n), [&](int i) { reals(i) = keys(i); });
        Upsweep::sort(team, integers, Upsweep::bits(0, end_bit));
      });
  Kokkos::fence();
}

TEST(TeamSort, HasTheOrderOfTheHostsCalls) {
  float const nan = std::numeric_limits<float>::quiet_NaN();
  auto const reals = to_device<float>({0.F, -0.F, nan, -1, -nan, 0.F});
  auto const integers = to_device<int>({7, 8, 3, 4, 1});
  sort_in_scratch(reals, integers, 2);
  EXPECT_TRUE(holds(reals, {-nan, -1, 0.F, -0.F, 0.F, nan}));
  EXPECT_TRUE(holds(integers, {8, 4, 1, 7, 3}));
}

void sort_one_pair_of_views(Vector<int> const& keys, Vector<int> const& values) {
  Kokkos::parallel_for(
      Policy(1, 1), KOKKOS_LAMBDA(Team const& team) { Upsweep::sort_by_key(team, keys, values); });
  Kokkos::fence();
}

TEST(TeamSortDeathTest, BadArgumentsAbort) {
  auto const keys = filled(4, 0);
  EXPECT_KERNEL_ABORT(sort_one_pair_of_views(keys, filled(3, 0)), "fewer values than keys");
  EXPECT_KERNEL_ABORT(sort_one_pair_of_views(keys, keys), "overlaps");
  EXPECT_KERNEL_ABORT(sort_in_scratch(filled(1, 0.F), keys, 33), "no range");
}

/// A GPU's way to sort, with the team's scratch in place of its static shared memory.
void sort_through_a_buffer(Vector<int> const& keys, Vector<int> const& values, int room) {
  namespace Impl = Upsweep::Impl;
  using Items = Impl::Entries<Impl::Contiguous<int>, Impl::Contiguous<int>>;
  using Group = Impl::Collective::ThreadGroup<Team>;
  using T = Impl::Collective::Packed<Items::value_type>;
  auto const kernel = KOKKOS_LAMBDA(Team const& team) {
    Group const group(team);
    Items const items{{keys.data()}, {values.data()}};
    Impl::Less const less;
    auto* const buffer =
        static_cast<T*>(team.team_scratch(0).get_shmem_aligned(room * sizeof(T), alignof(T)));
    Impl::Collective::SharedTile<Group, Items, Impl::Less, 5> const tile(group, items, less, buffer,
                                                                         room);
    Impl::Collective::merge_sort(group, tile, items, 0, keys.extent_int(0), less);
  };
  int const size = std::min(Policy(1, 1).team_size_max(kernel, Kokkos::ParallelForTag()), 3);
  Kokkos::parallel_for(Policy(1, size).set_scratch_size(0, Kokkos::PerTeam(room * sizeof(T) + 16)),
                       kernel);
}

TEST(TeamSort, ASharedBufferMayHaveAnySize) {
  for (int room : {0, 5, 6, 11, 100}) {
    for (int n : {2, 5, 14, 15, 16, 97}) {
      auto const items = random_items(n, 0, 9, room + n);
      auto const keys = to_device(items), values = to_device(indices_below(n));
      sort_through_a_buffer(keys, values, room);
      EXPECT_TRUE(holds(values, stable_order(items))) << room << ", " << n;
    }
  }
}

std::vector<int> search_in_a_kernel(Vector<int const> const& keys, Vector<double> const& queries) {
  auto const out = filled(4 * int64_t(queries.size()), -1);
  int const n = keys.extent_int(0);
  Kokkos::parallel_for(
      queries.size(), KOKKOS_LAMBDA(int q) {
        auto const falling = Upsweep::generate(n, [&](int64_t i) { return keys(n - 1 - i); });
        out(4 * q) = int(Upsweep::lower_bound(keys, queries(q)));
        out(4 * q + 1) = int(Upsweep::upper_bound(keys, queries(q)));
        out(4 * q + 2) = n - int(Upsweep::upper_bound(falling, queries(q), Upsweep::descending));
        out(4 * q + 3) = n - int(Upsweep::lower_bound(falling, queries(q), Upsweep::descending));
      });
  return to_host(out);
}

TEST(ThreadSearch, AgreesWithTheStandardLibrary) {
  for (int n : {0, 1, 2, 100}) {
    auto keys = random_items(n, 0, 20);
    std::sort(keys.begin(), keys.end());
    std::vector<double> queries;
    std::vector<int> expected;
    for (int halves = -2; halves < 44; ++halves) {
      queries.push_back(halves / 2.);
      auto const ties = std::equal_range(keys.begin(), keys.end(), queries.back());
      int const lower = int(ties.first - keys.begin()), upper = int(ties.second - keys.begin());
      expected.insert(expected.end(), {lower, upper, lower, upper});
    }
    EXPECT_EQ(search_in_a_kernel(to_device(keys), to_device(queries)), expected);
  }
}

}  // namespace Testing
