// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/shares.hpp>

namespace Testing {

/// The largest item that a call takes. Only its two ends hold anything.
struct Kibibyte {
  int64_t words[128];

  KOKKOS_FUNCTION bool operator==(Kibibyte const& other) const {
    return words[0] == other.words[0];
  }
};

Kibibyte kibibyte(int64_t first, int64_t last) {
  Kibibyte item{{first}};
  item.words[127] = last;
  return item;
}

struct Span {
  KOKKOS_FUNCTION Kibibyte operator()(Kibibyte a, Kibibyte const& b) const {
    a.words[127] = b.words[127];
    return a;
  }
};

TEST(LargeItems, ServeAsKeysAndAsValues) {
  auto const ranks = world();
  std::vector<Kibibyte> keys, items, expected;
  for (int i = 0; i < 101; ++i) {
    keys.push_back(kibibyte(i / 40, 0));
    items.push_back(kibibyte(i, i));
    expected.push_back(kibibyte(i, std::min(i / 40 * 40 + 39, 100)));
  }
  for (Share const& share : divisions(101)) {
    auto const v = to_device(share.of(items));
    inclusive_scan(ranks, v, v, op(Span{}), by_keys(to_device(share.of(keys))), backward);
    EXPECT_TRUE(holds(v, share.of(expected)));
  }
}

TEST(LargeItems, FitTheBufferOfARankThatExpectsSmallOnes) {
  if (world_size() == 1) GTEST_SKIP();
  auto const ranks = world();
  auto const small = filled(1, 1);
  auto const large = filled(1, kibibyte(1, 1));
  auto const disagree = [&] {
    rank_in() == 0 ? inclusive_scan(ranks, large, large, op(Span{}))
                   : inclusive_scan(ranks, small, small);
  };
  EXPECT_TRUE(throws(disagree, {"item size: 1024 and 4 bytes"}));
  EXPECT_EQ(reduce(ranks, small), world_size());
}

}  // namespace Testing
