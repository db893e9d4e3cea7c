// SPDX-License-Identifier: BSD-3-Clause
// A GPU program also makes calls on the host. Its compiler then reads the host's kernels as device
// code too, which no other test has it do. Each kernel is called once.

#include <Upsweep.hpp>
#include <support/segments.hpp>
#include <support/sorting.hpp>

namespace Testing {

class HostSpace : public testing::Test {
 protected:
  template <class T>
  static Kokkos::View<T*, Kokkos::HostSpace> view(std::vector<T>& items) {
    return Kokkos::View<T*, Kokkos::HostSpace>(items.data(), items.size());
  }

  static constexpr int n = 1 << 17;
  Kokkos::DefaultHostExecutionSpace host;
  std::vector<int> items = random_items(n, 0, 999);
  Offsets offsets = offsets_from(n, {1, 2, 3, 900});
  std::vector<int> parents = parents_of(offsets);
};

TEST_F(HostSpace, Folds) {
  auto const expect_sums = [&](auto zero, auto... options) {
    using T = decltype(zero);
    std::vector<T> in(items.begin(), items.end());
    std::vector<T> out(n);
    std::vector<T> sums(offsets.size() - 1);
    auto const expected = serial_segments(in, offsets, std::plus(), zero);
    Upsweep::inclusive_scan(host, view(in), view(out), options...);
    EXPECT_TRUE(same(out, serial_scan(in, std::plus(), zero).inclusive));
    EXPECT_EQ(Upsweep::reduce(host, view(in), options...), out.back());
    Upsweep::inclusive_scan(host, view(in), view(out), Upsweep::by_offsets(view(offsets)),
                            options...);
    EXPECT_TRUE(same(out, expected.inclusive));
    Upsweep::segmented_reduce(host, view(in), view(sums), Upsweep::by_keys(view(parents)),
                              options...);
    EXPECT_TRUE(same(sums, expected.sums));
  };
  expect_sums(0);
  expect_sums(0.0, Upsweep::reproducible);
}

TEST_F(HostSpace, Columns) {
  Kokkos::View<int**, Kokkos::LayoutRight, Kokkos::HostSpace> const matrix(items.data(), n / 4, 4);
  std::vector<int> sums(4);
  std::vector<int> expected(4);
  for (int i = 0; i < n; ++i) expected[i % 4] += items[i];
  Upsweep::segmented_reduce(host, matrix, view(sums), Upsweep::along(0));
  EXPECT_EQ(sums, expected);
}

TEST_F(HostSpace, SelectionsAndExpansions) {
  std::vector<int> out(n);
  Upsweep::offsets_to_parents(host, view(offsets), view(out));
  EXPECT_TRUE(same(out, parents));
  out.resize(Upsweep::unique(host, view(parents), view(out)));
  EXPECT_TRUE(same(out, indices_below(int64_t(offsets.size()) - 1)));
}

TEST_F(HostSpace, SortsMergesAndGroups) {
  auto const order = stable_order(items);
  std::vector<int> out(n);
  Upsweep::sort_permutation(host, view(items), view(out));
  EXPECT_TRUE(same(out, order));
  auto const rows = Upsweep::group_by_key(host, view(items), 1000);
  EXPECT_TRUE(std::equal(order.begin(), order.end(), rows.content().data()));
  auto const expected = picked(items, stable_order(items, ByLastDigit{}));
  Upsweep::sort(host, view(items), Upsweep::compare(ByLastDigit{}));
  EXPECT_TRUE(same(items, expected));
}

TEST_F(HostSpace, Maps) {
  Upsweep::SparseMap<int, int, Kokkos::HostSpace> map(-1);
  map.insert(host, view(parents), view(items), Upsweep::Sum{});
  std::vector<int> gone{0};
  map.erase(host, view(gone));
  auto const sums = serial_segments(items, offsets, std::plus(), 0).sums;
  ASSERT_EQ(map.size(), int64_t(sums.size()) - 1);
  EXPECT_TRUE(std::equal(sums.begin() + 1, sums.end(), map.values().data()));
}

}  // namespace Testing
