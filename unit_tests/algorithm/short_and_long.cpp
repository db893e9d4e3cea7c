// SPDX-License-Identifier: BSD-3-Clause
// A GPU treats short rows and segments in another way than long ones. These inputs have both.

#include <Upsweep.hpp>
#include <support/rows.hpp>
#include <support/segments.hpp>

namespace Testing {

TEST(ShortAndLong, SegmentsFoldInOrderAcrossTiles) {
  constexpr int n = 100000;
  auto const maps = random_maps(n);
  auto const in = to_device(maps);
  // 64 of these items are the most that are short. Only some tiles get a longer segment.
  for (int rare : {64, 65, 700, 12000}) {
    std::vector<int> lengths{rare};
    for (int k = 0; k < 40; ++k) lengths.insert(lengths.end(), {0, 1, 5, 16, 63, 64});
    Offsets const offsets = offsets_from(n, lengths);
    auto const sums = filled(std::ssize(offsets) - 1, Affine{});
    Upsweep::segmented_reduce(Exec(), in, sums, Upsweep::by_offsets(to_device(offsets)),
                              Upsweep::op(Compose{}), Upsweep::init(Affine{3, 5}));
    EXPECT_TRUE(holds(sums, serial_segments(maps, offsets, Compose{}, Affine{3, 5}).sums)) << rare;
  }
}

/// From so many items on, several blocks of a GPU share a range of rows that has too many.
#ifdef UPSWEEP_IMPL_EMULATED_GPU
constexpr int cut_items = 2000;
#else
constexpr int cut_items = 1 << 19;
#endif

TEST(ShortAndLong, RowsKeepTheirOrder) {
  constexpr int n = cut_items + 38000, rows = n / 27;
  // Rows that are shorter than a warp's batch, than a tile, and longer than many.
  int const lengths[] = {31, 33, 129, 1025, n / 3};
  auto keys = random_items(n, int(std::size(lengths)), rows - 1);
  auto place = keys.begin();
  for (int row = 0; int length : lengths) place = std::fill_n(place, length, row++);
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(lists_of(Upsweep::group_by_key(Exec(), to_device(keys), rows)) ==
                lists_by_key(keys, rows));
    std::shuffle(keys.begin(), keys.end(), std::mt19937(1));
  }
}

TEST(ShortAndLong, FarMoreRowsThanItems) {
  // On a GPU, two blocks share each bucket of these rows, and the last has one row.
  constexpr int rows = (1 << 20) + 1;
  auto keys = random_items(cut_items, 0, rows - 1);
  // The first bucket is so full that it is cut.
  for (std::size_t i = 0; i < keys.size(); i += 3) keys[i] %= 2048;
  keys.insert(keys.end(), {rows - 1, 0, 1023, 1024, 2047, 2048, 1024, rows - 1});
  EXPECT_TRUE(lists_of(Upsweep::group_by_key(Exec(), to_device(keys), rows)) ==
              lists_by_key(keys, rows));
}

}  // namespace Testing
