// SPDX-License-Identifier: BSD-3-Clause
// Lengths around every tile edge, and items of every size.

#include <support/scans.hpp>

namespace Testing {

using namespace Upsweep;

// For 8-byte items: a thread's, a warp's and a block's share on CUDA, and a full node of its
// look-back; a chunk, a group and a tile of the portable kernel; a block and a tile on the host.
std::vector<int64_t> edge_sizes() {
  return sizes_around(
      {18, 576, 4608, 32 * int64_t(4608), 9, 144, 2304, 128, 8192, 4 * int64_t(8192)});
}

TEST(Sizes, AffineMapsComposeLeftToRight) {
  auto const v = to_device<Affine>({{2, 1}, {3, 0}, {1, 5}, {2, 2}});
  inclusive_scan(Exec(), v, v, op(Compose{}));
  EXPECT_TRUE(holds(v, {{2, 1}, {6, 3}, {6, 8}, {12, 18}}));
}

TEST(Sizes, AffineMapsAtEveryEdge) {
  Workspace const ws{Exec()};
  Affine const identity{1, 0};
  Affine const start{3, 5};
  for (int64_t n : edge_sizes()) {
    auto const maps = random_maps(n);
    expect_scans(ws, maps, Compose{}, identity, op(Compose{}, identity));
    expect_scans(ws, maps, Compose{}, start, op(Compose{}), init(start), backward);
    expect_scans(ws, maps, Compose{}, start, op(Compose{}), init(start), portable);
    expect_scans(ws, maps, Compose{}, identity, op(Compose{}, identity), backward, portable);
  }
}

TEST(Sizes, SumsAtEveryEdge) {
  Workspace const ws{Exec()};
  for (int64_t n : sizes_around({4, 8, 16, 36, 256, 1152, 9216, 16384, 4 * int64_t(16384)})) {
    expect_scans(ws, random_items(n, -99, 99), std::plus<>(), 0);
    expect_scans(ws, random_items<int64_t>(n, -99, 99), std::plus<>(), int64_t(4), init(4));
  }
}

// Past three levels of the GPU's look-back and of the portable kernel, and into streamed stores on
// the host.
TEST(Sizes, LongSum) {
  auto const items = random_items<int64_t>(5'400'001, -99, 99);
  expect_scans(Exec(), items, std::plus<>(), int64_t(0));
  expect_scans(Exec(), items, std::plus<>(), int64_t(0), portable);
}

struct CountVisits {
  int* visits;

  KOKKOS_FUNCTION void operator()(int64_t i, Interval sum) const {
    Kokkos::atomic_add(&visits[i], sum.begin == -1 && sum.end == i + 1 ? 1 : 100);
  }
};

struct GuardedIntervals {
  int64_t n;
  int* faults;

  KOKKOS_FUNCTION Interval operator()(int64_t i) const {
    if (i < 0 || i >= n) Kokkos::atomic_inc(faults);
    return UnitIntervals{}(i);
  }
};

template <class... Options>
void expect_only_real_items(int64_t n, Options... options) {
  auto const faults = filled(1, 0);
  auto const visits = filled(n, 0);
  auto const in = generate(n, GuardedIntervals{n, faults.data()});
  auto const join = op(Join{faults.data()}, Interval{0, 0});
  inclusive_scan(Exec(), in, sink(CountVisits{visits.data()}), join, init(Interval{-1, 0}),
                 options...);
  EXPECT_EQ(reduce(Exec(), in, join, options...).end, n);
  EXPECT_TRUE(holds(visits, std::vector<int>(n, 1)));
  EXPECT_TRUE(holds(faults, {0})) << n << " items";
}

TEST(Sizes, OperatorsSeeOnlyRealItemsAndSinksRunOnce) {
  for (int64_t n : edge_sizes()) {
    expect_only_real_items(n);
    expect_only_real_items(n, portable);
  }
}

TEST(Sizes, ItemsOfOneAndTwoBytes) {
  using Byte = std::uint8_t;
  EXPECT_EQ(reduce(Exec(), filled<Byte>(100003, 1)), 100003);
  expect_scans(Exec(), random_items<Byte>(300007, 0, 255), std::plus<Byte>(), Byte(0));
  expect_scans(Exec(), random_items<short>(200003, -999, 999), std::plus<short>(), short(0));
}

/// Has no default constructor.
template <int N, class Part>
struct Blob {
  Part part[N];

  KOKKOS_FUNCTION explicit Blob(int64_t seed) : part{} {
    for (int k = 0; k < N; ++k) part[k] = Part(seed * (k + 1));
  }
};

/// Adds, but keeps the first part of the right operand.
struct Mix {
  template <int N, class Part>
  KOKKOS_FUNCTION Blob<N, Part> operator()(Blob<N, Part> const& a, Blob<N, Part> b) const {
    for (int k = 1; k < N; ++k) b.part[k] += a.part[k];
    return b;
  }
};

template <class T>
void expect_blobs(int64_t n) {
  std::vector<T> items;
  for (int seed : random_items(n, 0, 255)) items.emplace_back(seed);
  expect_scans(Exec(), items, Mix{}, T(7), op(Mix{}), init(T(7)));
}

TEST(Sizes, ItemsOfOddSizes) {
  expect_blobs<Blob<3, std::uint8_t>>(100003);
  expect_blobs<Blob<3, int64_t>>(20011);
}

TEST(Sizes, ItemsOfOneKibibyte) { expect_blobs<Blob<128, int64_t>>(1009); }

struct One {
  KOKKOS_FUNCTION int64_t operator()(int64_t) const { return 1; }
};

struct CountWrongPositions {
  int* wrong;

  KOKKOS_FUNCTION void operator()(int64_t i, int64_t sum) const {
    if (sum != i) Kokkos::atomic_inc(wrong);
  }
};

TEST(Sizes, PastTwoToThe32) {
  int64_t const n = (int64_t(1) << 32) + 3;
  auto const wrong = filled(1, 0);
  int64_t sum = 0;
  exclusive_scan(Exec(), generate(n, One{}), sink(CountWrongPositions{wrong.data()}), total(sum));
  EXPECT_EQ(sum, n);
  EXPECT_TRUE(holds(wrong, {0}));
}

}  // namespace Testing
