// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Sort.hpp>
#include <support/gaps.hpp>
#include <support/sorting.hpp>

namespace Testing {

TEST(IsSorted, FindsOneDescentAnywhere) {
  EXPECT_TRUE(Upsweep::is_sorted(Exec(), filled(0, 1)));
  EXPECT_TRUE(Upsweep::is_sorted(Exec(), filled(1, 1)));
  auto keys = indices_below(70001);
  EXPECT_TRUE(Upsweep::is_sorted(Exec(), to_device(keys)));
  for (int i : {1, 32, 9216, 16384, 70000}) {
    keys[i] -= 2;
    EXPECT_FALSE(Upsweep::is_sorted(Exec(), to_device(keys))) << i;
    keys[i] += 2;
  }
}

TEST(IsSorted, HasTheOrderOfTheSorts) {
  float const nan = std::numeric_limits<float>::quiet_NaN();
  EXPECT_TRUE(Upsweep::is_sorted(Exec(), to_device<float>({-nan, -1, 0.F, -0.F, 2, nan})));
  EXPECT_FALSE(Upsweep::is_sorted(Exec(), to_device<float>({1, nan, 2})));
  auto const keys = to_device<int>({31, 0, 22, 0, 22, 0, 3});
  EXPECT_TRUE(Upsweep::is_sorted(Exec(), every(keys, 0, 2), Upsweep::descending));
  EXPECT_TRUE(Upsweep::is_sorted(Exec(), every(keys, 0, 2), Upsweep::compare(ByLastDigit{})));
  EXPECT_TRUE(Upsweep::is_sorted(Exec(), to_device<int>({8, 1, 6}), Upsweep::bits(0, 2)));
  EXPECT_TRUE(throws([&] { Upsweep::is_sorted(Exec(), keys, Upsweep::bits(0, 33)); }, {"bits"}));
}

TEST(IsSorted, LooksOnlyWithinSegments) {
  for (Offsets offsets : shapes()) {
    for (int& offset : offsets) offset += 2;
    // Keys fall at each head, and outside the segments.
    std::vector<int> keys(offsets.back() + 2);
    for (int i = 0; i < int(keys.size()); ++i) keys[i] = -i;
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
      std::fill(keys.begin() + offsets[s], keys.begin() + offsets[s + 1], -offsets[s]);
    }
    auto const by = Upsweep::by_offsets(to_device(offsets));
    EXPECT_TRUE(Upsweep::is_sorted(Exec(), to_device(keys), by));
    for (std::size_t s = offsets.size() - 1; s > 0; --s) {
      if (offsets[s] - offsets[s - 1] < 2) continue;
      --keys[offsets[s] - 1];
      EXPECT_FALSE(Upsweep::is_sorted(Exec(), to_device(keys), by));
      break;
    }
  }
}

TEST(IsSorted, SkipsGaps) {
  auto const keys = to_device<int>({1, 2, 9, 0, 0, 3, 4, 1});
  auto const ranges = [&](int end) {
    return Upsweep::by_ranges(to_device<int>({0, 4}), to_device<int>({2, end}));
  };
  EXPECT_TRUE(Upsweep::is_sorted(Exec(), keys, ranges(7)));
  EXPECT_FALSE(Upsweep::is_sorted(Exec(), keys, ranges(8)));
  EXPECT_TRUE(throws([&] { Upsweep::is_sorted(Exec(), keys, ranges(9)); }, {"is_sorted", "ends"}));
  auto const table = table_over(keys.data(), 2, 4);
  EXPECT_TRUE(Upsweep::is_sorted(Exec(), Upsweep::padded_rows(filled(2, 3), table)));
  EXPECT_FALSE(Upsweep::is_sorted(Exec(), Upsweep::padded_rows(filled(2, 4), table)));
}

TEST(IsSorted, AnswersOnTheDevice) {
  Upsweep::Workspace const ws{Exec()};
  auto const keys = to_device<int>({1, 2, 3, 0});
  Scalar<int> const count("count"), answer("answer");
  for (int taken : {3, 4, 0}) {
    Kokkos::deep_copy(count, taken);
    Upsweep::is_sorted(ws, Upsweep::take(keys, count), Upsweep::total(answer), Upsweep::portable);
    EXPECT_TRUE(holds(answer, {taken < 4}));
  }
  Upsweep::is_sorted(ws, keys, Upsweep::by_offsets(to_device<int>({0, 5})), Upsweep::total(answer),
                     Upsweep::deferred);
  EXPECT_TRUE(throws([&] { ws.check(); }, {"is_sorted", "offsets has 5 at index 1"}));
}

}  // namespace Testing
