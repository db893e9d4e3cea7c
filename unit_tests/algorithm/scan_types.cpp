// SPDX-License-Identifier: BSD-3-Clause
// Items that are not plain numbers, and results of another type.

#include <support/scans.hpp>

namespace Testing {

/// A Kokkos reduction type that has only `+=`, and whose identities are not zeros.
struct Scaled {
  int factor = 7;

  KOKKOS_FUNCTION void operator+=(Scaled const& other) { factor *= other.factor; }
};

}  // namespace Testing

template <>
struct Kokkos::reduction_identity<Testing::Scaled> {
  KOKKOS_FUNCTION static Testing::Scaled sum() { return {1}; }
};

namespace Testing {

using namespace Upsweep;

TEST(Types, AKokkosReductionTypeBringsItsIdentity) {
  auto const v = to_device<Scaled>({{2}, {3}, {4}});
  exclusive_scan(Exec(), v, v);
  EXPECT_TRUE(holds(v, {{1}, {2}, {6}}));
}

TEST(Types, ComplexItemsWidenToTheOutput) {
  auto const out = filled(2, Kokkos::complex<double>());
  inclusive_scan(Exec(), to_device<Kokkos::complex<float>>({{0x1p24F, 1}, {1, 0x1p24F}}), out);
  EXPECT_EQ(to_host(out)[1], Kokkos::complex<double>(0x1p24 + 1, 0x1p24 + 1));
}

TEST(Types, HalvesWidenToTheOutput) {
  auto const out = filled(2, 0.F);
  using Kokkos::Experimental::half_t;
  inclusive_scan(Exec(), to_device<half_t>({half_t(2048.F), half_t(1.F)}), out);
  EXPECT_TRUE(holds(out, {2048, 2049}));
}

TEST(Types, TheIdentityOfMinFitsAnIntegerOutput) {
  auto const out = filled(2, 0);
  exclusive_scan(Exec(), filled(2, 5.F), out, Min{});
  EXPECT_TRUE(holds(out, {INT32_MAX - 127, 5}));
}

struct AddFloats {
  KOKKOS_FUNCTION float operator()(float a, float b) const { return a + b; }
};

TEST(Types, EverySumOfFloatsIsAccurate) {
  constexpr int n = 1 << 20;
  auto const reals = filled(n, 0.1F);
  auto const pairs = filled(n, Kokkos::complex<float>(0.1F, 0));
  inclusive_scan(Exec(), reals, reals, op(AddFloats{}));
  inclusive_scan(Exec(), pairs, pairs, backward);
  auto const forward_sums = to_host(reals);
  auto const backward_sums = to_host(pairs);
  for (int i = 0; i < n; ++i) {
    double const exact = double(0.1F) * (i + 1);
    double const tolerance = 32 * std::numeric_limits<float>::epsilon() * exact;
    ASSERT_NEAR(forward_sums[i], exact, tolerance);
    ASSERT_NEAR(backward_sums[n - 1 - i].real(), exact, tolerance);
  }
}

TEST(Types, ATotalThatIsNotAllocated) {
  EXPECT_TRUE(throws([] { reduce(Exec(), filled(2, 1), total(Scalar<int>())); },
                     {"reduce", "not allocated"}));
}

}  // namespace Testing
