// Sorts within segments. The lengths are around those at which a kernel changes its method.

#include <Upsweep_Sort.hpp>
#include <support/events.hpp>
#include <support/segments.hpp>
#include <support/sorting.hpp>

namespace Testing {

template <class Key, class Less, class... Options>
void expect_sorted_segments(std::vector<Key> const& items, Offsets const& offsets, Less const& less,
                            Options const&... options) {
  auto const order = order_in_segments(items, offsets, less);
  auto const keys = to_device(items);
  auto const values = to_device(indices_below(std::ssize(items)));
  Upsweep::sort_by_key(Exec(), keys, values, Upsweep::by_offsets(to_device(offsets)), options...);
  ASSERT_TRUE(holds(values, order));
  ASSERT_TRUE(holds(keys, picked(items, order)));
}

/// Segments of these lengths, after 3 items that are in none.
Offsets offsets_of_lengths(std::vector<int> const& lengths) {
  Offsets offsets{3};
  for (int length : lengths) offsets.push_back(offsets.back() + length);
  return offsets;
}

TEST(SegmentedSort, ShortAndLongTogether) {
  // On a GPU, the long ones have from 2 to 5 runs, and some share a window.
  std::vector<int> lengths{0, 1, 2, 7, 8, 9, 15, 16, 17, 63, 64, 65, 300, 1024, 1025, 3000, 3000};
  lengths.insert(lengths.end(), {5700, 1, 8500, 12000});
  lengths.insert(lengths.end(), 600, 0);
  for (int length : random_items(200, 0, 20)) lengths.push_back(length);
  Offsets const offsets = offsets_of_lengths(lengths);
  int const n = offsets.back() + 5;
  expect_sorted_segments(random_items(n, -20, 20), offsets, std::less<>());
  expect_sorted_segments(random_items(n, -1e9, 1e9), offsets, std::greater<>(),
                         Upsweep::descending);
  expect_sorted_segments(random_items(n, 0, 999), offsets, ByLastDigit{},
                         Upsweep::compare(ByLastDigit{}));
}

#ifndef UPSWEEP_IMPL_EMULATED_GPU
TEST(SegmentedSort, SegmentsThatAllThreadsShare) {
  Offsets const offsets = offsets_of_lengths({20000, 5, 200000, 65536, 40});
  auto const items = random_items(offsets.back(), 0, 99999);
  expect_sorted_segments(items, offsets, std::less<>());
  expect_sorted_segments(items, offsets, ByLastDigit{}, Upsweep::compare(ByLastDigit{}));
}

TEST(SegmentedSort, AllShapes) {
  for (Offsets offsets : shapes()) {
    int const n = offsets.back() + 5;
    for (int& offset : offsets) offset += 2;
    expect_sorted_segments(random_items(n, -20, 20), offsets, std::less<>());
    if (n < 50000) {
      expect_sorted_segments(random_items(n, -20, 20), offsets, std::less<>(), Upsweep::portable);
    }
  }
}

TEST(SegmentedSort, OnAHostTheScratchFollowsTheSegments) {
  if (!Upsweep::Impl::HostThreads<Exec>) GTEST_SKIP() << "a device does not tell its offsets";
  constexpr int n = 1000000;
  auto items = random_items(2 * n, 0, 999);
  auto const stored = to_device(items);
  auto const values = to_device(Bulky<5>::tagged(indices_below(n)));
  Offsets const offsets{n / 2, n / 2 + 300};
  auto const by = Upsweep::by_offsets(to_device(offsets));
  Events const events =
      events_of([&] { Upsweep::sort_by_key(Exec(), every(stored, 0, 2), values, by); });
  EXPECT_LT(events.allocated_bytes, 100000);
  std::vector<int> keys(n);
  for (int i = 0; i < n; ++i) keys[i] = items[2 * i];
  auto const order = order_in_segments(keys, offsets);
  for (int i = 0; i < n; ++i) items[2 * i] = keys[order[i]];
  EXPECT_TRUE(holds(stored, items));
  EXPECT_TRUE(holds(values, Bulky<5>::tagged(order)));
}
#endif

}  // namespace Testing
