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
  auto keys = random_items(n, 3, rows - 1);
  for (int i = 0; i < n; i += 3) keys[i] = 0;
  for (int k = 0; k < 512; ++k) keys[252 * k + 1] = 1;
  for (int k = 0; k < 513; ++k) keys[252 * k + 2] = 2;
  EXPECT_TRUE(lists_of(Upsweep::group_by_key(Exec(), to_device(keys), rows)) ==
              lists_by_key(keys, rows));
}

}  // namespace Testing
