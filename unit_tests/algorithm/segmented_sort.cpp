// SPDX-License-Identifier: BSD-3-Clause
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

struct ByCoinToss {
  KOKKOS_FUNCTION bool operator()(int a, int b) const {
    return (31U * a + b) * 0x9e3779b9U >> 31 != 0;
  }
};

TEST(SegmentedSort, AnOrderThatContradictsItselfStaysInBounds) {
#if defined(KOKKOS_ENABLE_HIP) && !defined(UPSWEEP_ENABLE_GPU_KERNELS)
  GTEST_SKIP() << "rocPRIM does not promise that";
#endif
  constexpr int n = 20000;
  auto const keys = to_device(random_items(n, 0, 1 << 20));
  auto const values = to_device(indices_below(n));
  auto const order = Upsweep::compare(ByCoinToss{});
  Upsweep::sort_by_key(Exec(), keys, values, order);
  Upsweep::sort_by_key(Exec(), keys, values, order, Upsweep::by_offsets(to_device<int>({0, 9, n})));
  for (int value : to_host(values)) ASSERT_TRUE(value >= 0 && value < n);
}

/// No test puts a negative key in a segment.
struct SeesNoGap {
  KOKKOS_FUNCTION bool operator()(int a, int b) const {
    if (a < 0 || b < 0) Kokkos::abort("the order saw a gap");
    return a < b;
  }
};

template <class... Options>
void expect_sorted_ranges(Options const&... options) {
  // Segments and gaps take turns. One gap is longer than a GPU's window.
  Offsets const offsets = offsets_of_lengths(
      {5, 0, 0, 3, 40, 1, 1, 0, 0, 0, 0, 0, 17, 9000, 4000, 2, 300, 14, 0, 1, 9});
  auto items = random_items(offsets.back() + 4, -99, -1);
  std::vector<int> begins, ends;
  auto order = indices_below(std::ssize(items));
  for (std::size_t s = 0; s + 1 < offsets.size(); s += 2) {
    begins.push_back(offsets[s]);
    ends.push_back(offsets[s + 1]);
    for (int i = offsets[s]; i < offsets[s + 1]; ++i) items[i] = -items[i];
    std::stable_sort(order.begin() + offsets[s], order.begin() + offsets[s + 1],
                     [&](int a, int b) { return items[a] < items[b]; });
  }
  auto const keys = to_device(items);
  auto const permutation = filled(std::ssize(items), -1);
  auto const by = Upsweep::by_ranges(to_device(begins), to_device(ends));
  Upsweep::sort_permutation(Exec(), keys, permutation, by, options...);
  EXPECT_TRUE(holds(permutation, order));
  Upsweep::sort(Exec(), keys, by, options...);
  EXPECT_TRUE(holds(keys, picked(items, order)));
}

TEST(SegmentedSort, RangesWithGaps) {
  expect_sorted_ranges(Upsweep::compare(SeesNoGap{}));
#ifndef UPSWEEP_IMPL_EMULATED_GPU
  expect_sorted_ranges(Upsweep::compare(SeesNoGap{}), Upsweep::portable);
#endif
}

#ifndef UPSWEEP_IMPL_EMULATED_GPU
template <class Layout>
void expect_sorted_rows() {
  constexpr int rows = 300, width = 37;
  auto const counts = random_items(rows, 0, width);
  auto items = random_items(rows * width, 0, 9);
  auto tags = indices_below(rows * width);
  auto const stored = to_device(items), tagged = to_device(tags);
  Kokkos::View<int**, Layout, Exec::memory_space> const keys(stored.data(), rows, width),
      values(tagged.data(), rows, width);
  Upsweep::sort_by_key(Exec(), Upsweep::padded_rows(to_device(counts), keys), values);
  for (int r = 0; r < rows; ++r) {
    std::vector<int> places(counts[r]);
    for (int k = 0; k < counts[r]; ++k) places[k] = int(r * keys.stride(0) + k * keys.stride(1));
    auto const sorted = picked(places, stable_order(picked(items, places)));
    for (int k = 0; k < counts[r]; ++k) tags[places[k]] = sorted[k];
  }
  EXPECT_TRUE(holds(tagged, tags));
  EXPECT_TRUE(holds(stored, picked(items, tags)));

  auto const too_many = Upsweep::padded_rows(filled(rows, width + 1, "counts"), keys);
  EXPECT_TRUE(throws([&] { Upsweep::sort(Exec(), too_many); }, {"sort", "38 at index 0"}));
  EXPECT_TRUE(throws([&] { Upsweep::sort_by_key(Exec(), too_many, keys); }, {"overlaps"}));
}

TEST(SegmentedSort, PaddedRowsInEitherLayout) {
  expect_sorted_rows<Kokkos::LayoutLeft>();
  expect_sorted_rows<Kokkos::LayoutRight>();
}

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
