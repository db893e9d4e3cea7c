// SPDX-License-Identifier: BSD-3-Clause
// Sums of non-negative floating-point items never step down.

#include <Upsweep_Scan.hpp>
#include <support/segments.hpp>
#include <support/weights.hpp>

namespace Testing {

using namespace Upsweep;

template <class T, class... Options>
void expect_steady_scans(int64_t n, Options... options) {
  for (int pattern = 0; pattern < weight_patterns; ++pattern) {
    SCOPED_TRACE(pattern);
    auto const items = weights<T>(n, pattern);
    auto const in = to_device(items);
    auto const out = filled<T>(n, -1);
    Walk const all = Walk{0, n}.reversed_if(is_backward<Options...>);
    T sum = 0;
    inclusive_scan(Exec(), in, out, total(sum), options...);
    EXPECT_TRUE(rise_steadily(to_host(out), items, all, true));
    exclusive_scan(Exec(), in, out, init(T(0.1)), total(sum), options...);
    auto const sums = to_host(out);
    EXPECT_TRUE(rise_steadily(sums, items, all, false, T(0.1)));
    EXPECT_GE(sum, std::max(sums.front(), sums.back()));
    print_hash(sums);
  }
}

TEST(SteadySums, OfAWholeInputAndTheyRepeat) {
  expect_steady_scans<float>(1000000);
  expect_steady_scans<double>(400003);
  expect_steady_scans<float>(300007, backward);
  expect_steady_scans<float>(1000000, portable);
  // A GPU then has three levels of tiles, and the portable kernels three levels of passes.
  if constexpr (!Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible) {
    expect_steady_scans<float>(20000003);
    expect_steady_scans<float>(20000003, portable);
  }
}

TEST(SteadySums, StayExactWithItemsOfBothSigns) {
  auto const small = random_items(300007, -1000, 1000);
  auto const expected = serial_scan(small, Sum{}, 1 << 22).inclusive;
  auto const in = to_device(std::vector<float>(small.begin(), small.end()));
  inclusive_scan(Exec(), in, in, init(float(1 << 22)));
  EXPECT_TRUE(holds(in, {expected.begin(), expected.end()}));
}

template <class... Options>
void expect_steady_segments(Options... options) {
  constexpr int n = 500009;
  auto const offsets = offsets_from(n, {1, 3, 37, 37, 300, 300, 300, 5000, 70001});
  auto const starts = to_device(offsets);
  auto const keys = to_device(parents_of(offsets));
  auto const out = filled(n, -1.F);
  for (int pattern = 0; pattern < weight_patterns; ++pattern) {
    auto const items = weights<float>(n, pattern);
    auto const in = to_device(items);
    auto const expect = [&](bool inclusive, float start) {
      auto const sums = to_host(out);
      for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
        Walk const segment{offsets[s], offsets[s + 1] - offsets[s]};
        ASSERT_TRUE(rise_steadily(sums, items, segment.reversed_if(is_backward<Options...>),
                                  inclusive, start))
            << "pattern " << pattern;
      }
      print_hash(sums);
    };
    inclusive_scan(Exec(), in, out, by_offsets(starts), options...);
    expect(true, 0);
    exclusive_scan(Exec(), in, out, by_offsets(starts), init(0.1F), options...);
    expect(false, 0.1F);
    inclusive_scan(Exec(), in, out, by_keys(keys), init(0.1F), options...);
    expect(true, 0.1F);
    exclusive_scan(Exec(), in, out, by_keys(keys), options...);
    expect(false, 0);
  }
}

TEST(SteadySums, OfSegmentsAndTheyRepeat) {
  expect_steady_segments();
  expect_steady_segments(backward);
  expect_steady_segments(portable);
}

template <class... Options>
void expect_steady_lines(int64_t rows, int64_t columns, int axis, Options... options) {
  using Matrix = Kokkos::View<float**, Kokkos::LayoutRight, Exec::memory_space>;
  SCOPED_TRACE(testing::Message() << rows << " x " << columns << " along " << axis);
  int64_t const lines = axis == 0 ? columns : rows;
  int64_t const length = axis == 0 ? rows : columns;
  auto const line = [&](int64_t l) {
    return axis == 0 ? Walk{l, rows, columns} : Walk{l * columns, columns};
  };
  std::vector<float> items(rows * columns);
  for (int64_t l = 0; l < lines; ++l) {
    auto const own = weights<float>(length + l, int(l % weight_patterns));
    for (int64_t k = 0; k < length; ++k) items[line(l).first + k * line(l).step] = own[l + k];
  }
  auto const in = to_device(items);
  auto const out = to_device(items);
  auto const totals = filled(lines, 0.F);
  Matrix const from(in.data(), rows, columns), to(out.data(), rows, columns);
  for (bool inclusive : {true, false}) {
    inclusive ? inclusive_scan(Exec(), from, to, along(axis), total(totals), options...)
              : exclusive_scan(Exec(), from, to, along(axis), total(totals), options...);
    auto const sums = to_host(out);
    auto const ends = to_host(totals);
    for (int64_t l = 0; l < lines; ++l) {
      ASSERT_TRUE(rise_steadily(sums, items, line(l), inclusive));
      ASSERT_GE(ends[l], sums[line(l).reversed_if(true).first]);
    }
  }
}

TEST(SteadySums, AlongAnAxis) {
  for (int64_t columns : {2, 5, 16, 40}) expect_steady_lines(1000000 / columns, columns, 0);
  expect_steady_lines(20, 40001, 1);
  expect_steady_lines(50001, 8, 0, portable);
}

}  // namespace Testing
