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

TEST(ShortAndLong, RowsKeepTheirOrder) {
  // So many items take two windows of the bitmap that ranks a long row.
  constexpr int n = 130000, rows = 5000;
  // A row is ranked by counting up to 512 items, and sorted up to 3,840.
  int const lengths[] = {512, 513, 1024, 1025, 3840, 3841, n / 3};
  auto keys = random_items(n, int(std::size(lengths)), rows - 1);
  auto place = keys.begin();
  for (int row = 0; int length : lengths) place = std::fill_n(place, length, row++);
  std::shuffle(keys.begin(), keys.end(), std::mt19937(1));
  EXPECT_TRUE(lists_of(Upsweep::group_by_key(Exec(), to_device(keys), rows)) ==
              lists_by_key(keys, rows));
}

}  // namespace Testing
