// SPDX-License-Identifier: BSD-3-Clause
// Scans and reductions over ranges.

#include <team/launch.hpp>

namespace Testing {

using Upsweep::backward;

/// The oracle for each row, or for each segment of a row if there are `heads`. Gaps keep their
/// item.
template <class T>
struct RowScans {
  std::vector<T> inclusive, exclusive, totals;

  template <class Op>
  RowScans(Rows const& rows, std::vector<T> const& items, Op const& op, T const& first,
           bool reverse = false, std::vector<char> const& heads = {})
      : inclusive(items), exclusive(items) {
    for (int row = 0; row < rows.count(); ++row) {
      int64_t const stop = rows.starts[row] + rows.lengths[row];
      totals.push_back(first);
      for (int64_t begin = rows.starts[row], end = begin + 1; begin < stop; ++end) {
        if (end < stop && (heads.empty() || heads[end] == 0)) continue;
        auto const part = serial_scan<T>({&items[begin], &items[end]}, op, first, reverse);
        std::copy(part.inclusive.begin(), part.inclusive.end(), &inclusive[begin]);
        std::copy(part.exclusive.begin(), part.exclusive.end(), &exclusive[begin]);
        totals.back() = part.total;
        begin = end;
      }
    }
  }
};

/// A scan, a reduction and a scan in place of the same items, with no barrier between them.
template <class T, class Op, class Start>
struct Scans {
  Vector<T> items, out, totals;
  Op op;
  Start start;

  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... how) const {
    auto const in = task.of(items);
    T sum = items(task.start + task.n);
    Upsweep::inclusive_scan(where, in, task.of(out), op, start, how...);
    task.expect(same_bits(Upsweep::reduce(where, in, op, start, how...), totals(task.row)));
    Upsweep::exclusive_scan(where, in, in, Upsweep::total(sum), op, start, how...);
    task.expect(same_bits(sum, totals(task.row)));
  }
};

/// `start` is an `init` or `backward`, and `first` the init or else the identity.
template <class T, class Oracle, class Op, class Start>
void expect_row_scans(Rows const& rows, std::vector<T> const& items, Oracle const& oracle,
                      T const& first, Op const& op, Start const& start) {
  RowScans<T> const expected(rows, items, oracle, first,
                             std::is_same_v<Start const, decltype(backward)>);
  for_each_way([&](Way const& way) {
    Scans<T, Op, Start> const body{to_device(items), to_device(items), to_device(expected.totals),
                                   op, start};
    way.run(rows, body);
    EXPECT_TRUE(holds(body.out, expected.inclusive));
    EXPECT_TRUE(holds(body.items, expected.exclusive));
  });
}

TEST(TeamScan, SumsOfEveryLengthWrap) {
  Rows const rows = usual_rows();
  expect_row_scans(rows, random_items<int>(rows.size, INT32_MIN, INT32_MAX), Upsweep::Sum{}, 7,
                   Upsweep::Sum{}, Upsweep::init(7));
}

TEST(TeamScan, MinimaOfNothingAreInfinite) {
  Rows const rows = usual_rows();
  expect_row_scans(rows, random_items<float>(rows.size, -9, 9), Upsweep::Min{}, INFINITY,
                   Upsweep::Min{}, backward);
}

TEST(TeamScan, BackwardKeepsOperandsInOrder) {
  Rows const rows = usual_rows();
  Affine const identity{1, 0};
  expect_row_scans(rows, random_maps(rows.size), Compose{}, identity,
                   Upsweep::op(Compose{}, identity), backward);
}

TEST(TeamScan, OperatorSeesOnlyRealItemsInOrder) {
  Rows const rows = usual_rows();
  std::vector<Interval> items;
  for (int64_t length : rows.lengths) {
    for (int i = 0; i <= length; ++i) items.push_back({i, i + 1});
  }
  auto const faults = filled(1, 0);
  auto const oracle = [](Interval a, Interval b) { return Interval{a.begin, b.end}; };
  Interval const first{-1, 0};
  expect_row_scans(rows, items, oracle, first, Upsweep::op(Join{faults.data()}),
                   Upsweep::init(first));
  EXPECT_TRUE(holds(faults, {0}));
}

struct SegmentedScans {
  Vector<Affine> forward, reverse;
  Vector<char> heads;

  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... how) const {
    auto const flags = Upsweep::by_flags(task.of(heads));
    auto const op = Upsweep::op(Compose{});
    auto const first = Upsweep::init(Affine{3, 5});
    Upsweep::exclusive_scan(where, task.of(forward), task.of(forward), flags, op, first, how...);
    Upsweep::inclusive_scan(where, task.of(reverse), task.of(reverse), flags, op, first,
                            Upsweep::backward, how...);
  }
};

TEST(TeamScan, HeadFlagsMarkFirstItemsInBothDirections) {
  Rows const rows = usual_rows();
  auto const items = random_maps(rows.size);
  for (int length : {3, 700}) {
    std::vector<char> heads;
    for (int draw : random_items(rows.size, 1, length)) heads.push_back(draw == 1 ? 2 : 0);
    RowScans<Affine> const forward(rows, items, Compose{}, {3, 5}, false, heads);
    RowScans<Affine> const reverse(rows, items, Compose{}, {3, 5}, true, heads);
    for_each_way([&](Way const& way) {
      SegmentedScans const body{to_device(items), to_device(items), to_device(heads)};
      way.run(rows, body);
      EXPECT_TRUE(holds(body.forward, forward.exclusive));
      EXPECT_TRUE(holds(body.reverse, reverse.inclusive));
    });
  }
}

/// 64 bytes, with no default constructor.
struct Large {
  Affine maps[8];

  KOKKOS_FUNCTION explicit Large(Affine map) {
    for (unsigned k = 0; k < 8; ++k) maps[k] = {map.a, map.b * k};
  }
};

struct ComposeLarge {
  KOKKOS_FUNCTION Large operator()(Large f, Large const& g) const {
    for (int k = 0; k < 8; ++k) f.maps[k] = Compose{}(f.maps[k], g.maps[k]);
    return f;
  }
};

struct BesideScratch {
  static constexpr int words = 256;
  Vector<Large> items, totals;
  int* faults;
  bool portable;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    auto* const mine = static_cast<int*>(team.team_shmem().get_shmem(words * sizeof(int)));
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, int(words)), [&](int i) { mine[i] = ~i; });
    auto const op = Upsweep::op(ComposeLarge{}, Large({1, 0}));
    Large sum({0, 0});
    if (portable) {
      Upsweep::inclusive_scan(team, items, items, op, Upsweep::total(sum), Upsweep::portable);
    } else {
      Upsweep::inclusive_scan(team, items, items, op, Upsweep::total(sum));
    }
    bool right = same_bits(sum, totals(0));
    for (int i = 0; i < words; ++i) right = right && mine[i] == ~i;
    if (!right) Kokkos::atomic_inc(faults);
  }
};

TEST(TeamScan, LargeItemsLeaveTheCallersScratchAlone) {
  std::vector<Large> items;
  for (Affine map : random_maps(1500)) items.emplace_back(map);
  auto const expected = serial_scan(items, ComposeLarge{}, Large({1, 0}));
  auto const faults = filled(1, 0);
  for_each_way([&](Way way) {
    if (way.lanes) return;
    way.scratch_bytes = BesideScratch::words * sizeof(int);
    BesideScratch const kernel{to_device(items), filled(1, expected.total), faults.data(),
                               way.portable};
    way.launch(1, kernel);
    EXPECT_TRUE(holds(kernel.items, expected.inclusive));
    EXPECT_TRUE(holds(faults, {0}));
  });
}

}  // namespace Testing
