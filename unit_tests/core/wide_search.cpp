// SPDX-License-Identifier: BSD-3-Clause
#include <support/views.hpp>
#include <upsweep/core/wide_search.hpp>

namespace Testing {

/// Records whether a search looks outside its range.
struct IsBelow {
  int64_t begin, end, point;
  bool* strays;

  KOKKOS_FUNCTION bool operator()(int64_t i) const {
    *strays = *strays || i < begin || i >= end;
    return i < point;
  }
};

TEST(WideSearch, FindsEveryPointAndStaysInItsRange) {
  bool strays = false;
  for (int64_t end = 3; end < 140; ++end) {
    for (int64_t point = 3; point <= end; ++point) {
      IsBelow const is_before{3, end, point, &strays};
      ASSERT_EQ(Upsweep::Impl::partition_point_by<2>(3, end, is_before), point);
      ASSERT_EQ(Upsweep::Impl::partition_point_by<8>(3, end, is_before), point);
    }
  }
  EXPECT_FALSE(strays);
}

}  // namespace Testing
