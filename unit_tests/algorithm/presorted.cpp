// SPDX-License-Identifier: BSD-3-Clause
// Keys with structure, so many that a GPU looks for it. Each test also has keys that only seem to
// have it.

#include <Upsweep_Sort.hpp>
#include <support/events.hpp>
#include <support/sorting.hpp>

namespace Testing {

constexpr bool adapts =
    Upsweep::Impl::SortsInWindows<decltype(Upsweep::Impl::pick_backend<Exec, 4>()),
                                  Upsweep::Impl::SortJob<int, int, Upsweep::Impl::Ascending<int>>>;
constexpr int many_keys = (adapts ? Upsweep::Impl::tuning_row.min_adaptive_sort_items : 50000) + 77;

/// Sorts the keys. On a GPU, a kernel with that `label` must have run, unless it is empty.
template <class Key>
void expect_way(std::vector<Key> const& items, std::string const& label) {
  auto const keys = to_device(items);
  auto const values = to_device(indices_below(many_keys));
  Upsweep::Workspace const ws{Exec()};
  Upsweep::sort_by_key(ws, filled(many_keys, Key(0)), filled(many_keys, 0));
  Events const events = events_of([&] { Upsweep::sort_by_key(ws, keys, values); });
  EXPECT_EQ(events.allocated_bytes, 0);
  if (adapts && !label.empty()) {
    EXPECT_NE(std::count(events.kernels.begin(), events.kernels.end(), label), 0);
  }
  // This is quicker than a sort to compare with.
  auto const order = to_host(values);
  auto const sorted = to_host(keys);
  ASSERT_TRUE(same(sorted, picked(items, order)));
  for (int i = 1; i < many_keys; ++i) {
    if (std::pair(sorted[i - 1], order[i - 1]) >= std::pair(sorted[i], order[i])) FAIL() << i;
  }
}

/// In order, with ties.
std::vector<int> rising_keys() {
  auto keys = indices_below(many_keys);
  for (int& key : keys) key = key / 3 - 1000;
  return keys;
}

TEST(Presorted, InOrderOrButForOne) {
  auto keys = rising_keys();
  expect_way(keys, "");
  keys.back() = keys.front();
  expect_way(keys, "Upsweep::gpu::merge");
  // Two sorted halves look sorted nearly everywhere.
  std::rotate(keys.begin(), keys.begin() + many_keys / 2, keys.end());
  expect_way(keys, "");
}

TEST(Presorted, AFewOutOfPlace) {
  auto keys = rising_keys();
  auto const places = random_items(many_keys / 50, 0, many_keys - 1);
  for (std::size_t k = 0; k + 1 < places.size(); k += 2) keys[places[k]] = keys[places[k + 1]];
  expect_way(keys, "Upsweep::gpu::merge");
}

TEST(Presorted, AllNearTheirPlaces) {
  auto keys = rising_keys();
  auto const moves = random_items(many_keys, 0, 330);
  for (int i = 0; i < many_keys; ++i) keys[i] += moves[i];
  expect_way(keys, "Upsweep::gpu::sort windows");
  keys[many_keys / 2] = -5000;
  expect_way(keys, "");
  // Blocks that have changed places have few descents, but many outliers.
  keys = rising_keys();
  for (auto it = keys.begin(); keys.end() - it >= 1000; it += 1000)
    std::rotate(it, it + 500, it + 1000);
  expect_way(keys, "Upsweep::gpu::sort windows");
}

TEST(Presorted, WideKeys) {
  auto keys = random_items<int64_t>(many_keys, INT64_MIN, INT64_MAX);
  for (int i = 0; i + 5 < many_keys; i += 7) keys[i + 5] = keys[i] ^ (i & 1);
  expect_way(keys, "Upsweep::gpu::sort windows");
  for (int64_t& key : keys) key &= 0xfffff0;
  expect_way(keys, "");
  keys[1] = -1;
  expect_way(keys, "");
}

TEST(Presorted, AWorkspaceIsThenWarmForASortThatDoesNotLook) {
  auto const keys = filled(many_keys, int64_t(1));
  auto const values = filled(many_keys, 0);
  Upsweep::Workspace const ws{Exec()};
  Upsweep::sort_by_key(ws, keys, values);
  Events const events =
      events_of([&] { Upsweep::sort_by_key(ws, keys, values, Upsweep::deferred); });
  EXPECT_EQ(events.allocated_bytes, 0);
  EXPECT_TRUE(events.fences.empty());
}

}  // namespace Testing
