// SPDX-License-Identifier: BSD-3-Clause
// What every call in a kernel promises: sinks, Views of all kinds, accuracy and errors.

#include <Upsweep_Flags.hpp>
#include <Upsweep_Select.hpp>
#include <bitset>
#include <cfloat>
#include <team/launch.hpp>

namespace Testing {

struct CountSinks {
  Vector<int> calls;

  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... how) const {
    auto const ones = Upsweep::generate(task.n, [&](int64_t i) {
      task.expect(i >= 0 && i < task.n);
      return 1;
    });
    auto const count = Upsweep::sink(
        [&](int64_t i, int value) { Kokkos::atomic_add(&calls(task.start + i), 1000000 + value); });
    Upsweep::exclusive_scan(where, ones, count, how...);
    Upsweep::flag_heads(where, ones, count, how...);
    Upsweep::select(
        where, ones, count, [](int) { return true; }, how...);
  }
};

TEST(TeamContract, EachSinkRunsOnce) {
  Rows const rows = usual_rows();
  std::vector<int> expected;
  for (int64_t length : rows.lengths) {
    for (int i = 0; i < length; ++i) expected.push_back(3000000 + i + int(i == 0) + 1);
    expected.push_back(0);
  }
  for_each_way([&](Way const& way) {
    CountSinks const body{filled(rows.size, 0)};
    way.run(rows, body);
    EXPECT_TRUE(holds(body.calls, expected));
  });
}

using Column = Kokkos::View<int*, Kokkos::LayoutStride, Exec::memory_space>;

KOKKOS_INLINE_FUNCTION Column column(int* first, int64_t n, int stride) {
  return Column(first, Kokkos::LayoutStride(n, stride));
}

/// Works through scratch memory and two columns of a matrix, with no barrier of its own.
struct ChainOfCalls {
  static constexpr int n = 300;
  Vector<int> matrix;
  Scalar<int64_t> sum;
  int* faults;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Kokkos::View<int*, Exec::scratch_memory_space> const staged(team.team_scratch(0), n + 1);
    Kokkos::View<int const*, Exec::scratch_memory_space> const ones(staged.data(), n);
    Column const left = column(matrix.data(), n, 2), right = column(matrix.data() + 1, n, 2);
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n + 1), [&](int i) { staged(i) = 1; });
    Upsweep::inclusive_scan(team, ones, staged, Upsweep::backward);
    Upsweep::adjacent_difference(team, ones, left);
    Upsweep::inclusive_scan(team, left, right, Upsweep::total(sum));
    if (sum() != 1 || staged(n) != 1) Kokkos::atomic_inc(faults);
    Upsweep::reduce(team, right, Upsweep::total(sum));
    if (sum() != n * (n + 1) / 2) Kokkos::atomic_inc(faults);
  }
};

TEST(TeamContract, CallsChainThroughScratchAndColumns) {
  constexpr int n = ChainOfCalls::n;
  std::vector<int> expected;
  for (int i = 0; i < n; ++i) expected.insert(expected.end(), {i == 0 ? n : -1, n - i});
  auto const faults = filled(1, 0);
  auto const sum = filled<int64_t>(1, 0);
  for_each_way([&](Way way) {
    if (way.lanes || way.portable) return;
    way.scratch_bytes = (n + 4) * sizeof(int);
    ChainOfCalls const kernel{filled(2 * n, 0), Scalar<int64_t>(sum.data()), faults.data()};
    way.launch(1, kernel);
    EXPECT_TRUE(holds(kernel.matrix, expected));
    EXPECT_TRUE(holds(faults, {0}));
  });
}

struct FloatSums {
  Vector<float> items, sums, segmented;

  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... how) const {
    auto const in = task.of(items);
    auto const no_heads = Upsweep::generate(task.n, [](int64_t) { return false; });
    Upsweep::inclusive_scan(where, in, task.of(sums), how...);
    Upsweep::inclusive_scan(where, in, task.of(segmented), Upsweep::by_flags(no_heads), how...);
    sums(task.start + task.n) = segmented(task.start + task.n) = Upsweep::reduce(where, in, how...);
  }
};

TEST(TeamContract, FloatSumsAreAccurateAndRepeatable) {
  // The rows hold the same items at different alignments. A plain loop is off by 8,000 eps.
  constexpr int64_t n = 100000;
  Rows const rows({n, n});
  auto const items = filled(rows.size, 0.1F);
  for_each_way([&](Way const& way) {
    FloatSums const body{items, filled(rows.size, 0.0F), filled(rows.size, 0.0F)};
    way.run(rows, body);
    for (auto const& result : {body.sums, body.segmented}) {
      auto const sums = to_host(result);
      EXPECT_TRUE(holds(slice(result, n + 1, rows.size), {sums.begin(), sums.begin() + n + 1}));
      for (int64_t i = 0; i <= n; ++i) {
        double const exact = double(0.1F) * double(std::min(i + 1, n));
        ASSERT_NEAR(sums[i], exact, 32 * FLT_EPSILON * exact) << "item " << i;
      }
    }
  });
}

TEST(TeamContract, AnInfiniteSumStaysInfinite) {
  Rows const rows({5000});
  std::vector<float> items(rows.size, 1);
  items[40] = INFINITY;
  for_each_way([&](Way const& way) {
    FloatSums const body{to_device(items), to_device(items), to_device(items)};
    way.run(rows, body);
    EXPECT_TRUE(holds(slice(body.sums, 40, rows.size), std::vector(rows.size - 40, INFINITY)));
  });
}

/// A scan of a range, and a walk over its tiles, which must agree.
template <class Space>
void expect_range_and_tiles_agree() {
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;
  constexpr int n = 1000;
  auto const ones = Upsweep::generate(
      n, KOKKOS_LAMBDA(int64_t) { return 1; });
  Kokkos::View<int*, Space> const out("out", n);
  Kokkos::View<int*, Space> const counted("counted", 1);
  int faults = 0;
  Kokkos::parallel_reduce(
      Kokkos::TeamPolicy<Space>(1, Kokkos::AUTO),
      KOKKOS_LAMBDA(Member const& team, int& wrong) {
        int sum = 0;
        Upsweep::exclusive_scan(team, ones, out, Upsweep::total(sum));
        int prefix = 0;
        for (int first = 0; first < n; first += 4 * team.team_size()) {
          int const mine = first + 4 * team.team_rank();
          Kokkos::Array<int, 4> items{};
          for (int k = 0; k < 4 && mine + k < n; ++k) items[k] = ones(mine + k);
          Upsweep::exclusive_scan(team, Upsweep::own(items), Upsweep::own(items),
                                  Upsweep::valid(n - first), Upsweep::running(prefix));
          for (int k = 0; k < 4 && mine + k < n; ++k) wrong += int(items[k] != out(mine + k));
        }
        wrong += int(sum != n || prefix != n);
        Kokkos::atomic_add(counted.data(), wrong);
      },
      faults);
  EXPECT_TRUE(holds(counted, {0}));
#ifdef KOKKOS_ENABLE_SYCL
  // On the CPU device, Kokkos gets any reduction over teams wrong.
  if (std::is_same_v<Space, Exec> && Exec().sycl_queue().get_device().is_cpu()) return;
#endif
  EXPECT_EQ(faults, 0);
}

TEST(TeamContract, WorksInLambdasAndReductionsOnEachSpace) {
  expect_range_and_tiles_agree<Exec>();
  expect_range_and_tiles_agree<Kokkos::DefaultHostExecutionSpace>();
}

TEST(TeamContract, OverlapOfStridedViewsIsExact) {
  using Upsweep::Impl::Collective::Span;
  std::vector<Span> spans;
  for (int64_t begin : {0, 4, 8, 12, 20}) {
    for (int64_t bytes : {4, 8}) {
      for (int64_t stride : {0, 1, 2, 3}) spans.push_back({begin, 3, bytes, stride * bytes});
    }
  }
  auto const bytes_of = [](Span const& span) {
    std::bitset<128> set;
    for (int i = 0; i < span.count * span.bytes; ++i) {
      set.set(span.begin + i / span.bytes * span.step + i % span.bytes);
    }
    return set;
  };
  for (Span const& a : spans) {
    for (Span const& b : spans) {
      bool const cross = a.begin < b.end() && b.begin < a.end();
      EXPECT_EQ(cross && collide(a, b), (bytes_of(a) & bytes_of(b)).any());
    }
  }
}

enum class Mistake {
  short_output,
  few_flags,
  shifted,
  in_place,
  stride,
  total,
  count,
  narrow,
  short_selection,
  valid
};

struct Mistaken {
  Vector<int> items;
  Mistake mistake;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Row<int> const in(items.data(), 10), out(items.data() + 10, 10), few(items.data() + 20, 9);
    auto const always = [](int64_t) { return true; };
    switch (mistake) {
      case Mistake::short_output:
        return Upsweep::inclusive_scan(team, in, few);
      case Mistake::few_flags:
        return Upsweep::inclusive_scan(team, in, out, Upsweep::by_flags(few));
      case Mistake::shifted:
        return Upsweep::inclusive_scan(team, in, Row<int>(items.data() + 9, 10));
      case Mistake::in_place:
        return Upsweep::flag_heads(team, in, in);
      case Mistake::stride:
        return Upsweep::flag_tails(team, in, column(out.data(), 10, 0));
      case Mistake::total:
        return Upsweep::reduce(team, in, Upsweep::total(Scalar<int>(&in(3))));
      case Mistake::count:
        return void(Upsweep::select_indices(Upsweep::lanes(team), -1, out, always));
      case Mistake::narrow:
        return void(Upsweep::select_indices(team, (int64_t(1) << 31) + 1, out, always));
      case Mistake::short_selection:
        return void(Upsweep::select_indices(team, 10, few, always));
      case Mistake::valid:
        return void(Upsweep::reduce(team, Upsweep::own(1), Upsweep::valid(-1)));
    }
  }
};

void make(Mistake mistake) {
  Kokkos::parallel_for(Policy(1, 1), Mistaken{filled(30, 0), mistake});
  Kokkos::fence();
}

TEST(TeamDeathTest, BadArgumentsAbort) {
  EXPECT_KERNEL_ABORT(make(Mistake::short_output), "output is shorter than the input");
  EXPECT_KERNEL_ABORT(make(Mistake::few_flags), "fewer flags than items");
  EXPECT_KERNEL_ABORT(make(Mistake::shifted), "overlaps");
  EXPECT_KERNEL_ABORT(make(Mistake::in_place), "overlaps");
  EXPECT_KERNEL_ABORT(make(Mistake::stride), "stride of 0");
  EXPECT_KERNEL_ABORT(make(Mistake::total), "overlaps");
  EXPECT_KERNEL_ABORT(make(Mistake::count), "negative");
  EXPECT_KERNEL_ABORT(make(Mistake::narrow), "too narrow");
  EXPECT_KERNEL_ABORT(make(Mistake::valid), "negative");
  EXPECT_KERNEL_ABORT(make(Mistake::short_selection), "what_fits");
}

}  // namespace Testing
