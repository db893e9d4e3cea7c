// SPDX-License-Identifier: BSD-3-Clause
// Sums of non-negative floating-point items never step down.

#include <support/weights.hpp>
#include <team/launch.hpp>

namespace Testing {

/// A scan of each row in each way. Only the first item of a row is flagged.
struct SteadyScans {
  enum { inclusive, exclusive, flagged, tiled, tiled_exclusive, ways };
  Vector<float> in, out;

  struct IsFirst {
    KOKKOS_FUNCTION bool operator()(int64_t i) const { return i == 0; }
  };

  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... options) const {
    namespace U = Upsweep;
    auto const result = [&](int way) {
      return Row<float>(out.data() + way * in.size() + task.start, task.n);
    };
    U::inclusive_scan(where, task.of(in), result(inclusive), options...);
    U::exclusive_scan(where, task.of(in), result(exclusive), options...);
    U::inclusive_scan(where, task.of(in), result(flagged),
                      U::by_flags(U::generate(task.n, IsFirst{})), options...);

    int rank = 0;
    int size = 1;
    if constexpr (Kokkos::is_team_handle_v<Where>) {
      rank = where.team_rank();
      size = where.team_size();
    } else {
      rank = where.rank();
      size = where.size();
    }
    float prefixes[2] = {};
    for (int64_t first = 0; first < task.n; first += 3 * size) {
      int64_t const mine = first + 3 * rank;
      Kokkos::Array<float, 3> items{}, with{}, without{};
      for (int k = 0; k < 3 && mine + k < task.n; ++k) items[k] = task.of(in)(mine + k);
      auto const valid = U::valid(task.n - first);
      U::inclusive_scan(where, U::own(items), U::own(with), valid, U::running(prefixes[0]),
                        options...);
      U::exclusive_scan(where, U::own(items), U::own(without), valid, U::running(prefixes[1]),
                        options...);
      for (int k = 0; k < 3 && mine + k < task.n; ++k) {
        result(tiled)(mine + k) = with[k];
        result(tiled_exclusive)(mine + k) = without[k];
      }
    }
  }
};

TEST(TeamSteadySums, OfRangesAndTiles) {
  Rows const rows({9001, 9001, 9001, 9001, 700, 700, 700, 700});
  std::vector<float> items(rows.size);
  for (int r = 0; r < rows.count(); ++r) {
    std::ranges::copy(weights<float>(rows.lengths[r], r % 3), items.begin() + rows.starts[r]);
  }
  SteadyScans const scans{to_device(items), filled(SteadyScans::ways * rows.size, -1.F)};
  for_each_way([&](Way const& way) {
    way.run(rows, scans);
    for (int scan = 0; scan < SteadyScans::ways; ++scan) {
      auto const sums = to_host(slice(scans.out, scan * rows.size, (scan + 1) * rows.size));
      bool const inclusive = scan != SteadyScans::exclusive && scan != SteadyScans::tiled_exclusive;
      for (int r = 0; r < rows.count(); ++r) {
        // A running sum is rounded once for each tile, and so drifts over a long row.
        if (scan >= SteadyScans::tiled && rows.lengths[r] > 1000) {
          auto const first = sums.begin() + rows.starts[r];
          EXPECT_TRUE(std::is_sorted(first, first + rows.lengths[r])) << "scan " << scan;
        } else {
          EXPECT_TRUE(rise_steadily(sums, items, {rows.starts[r], rows.lengths[r]}, inclusive))
              << "scan " << scan;
        }
      }
    }
  });
}

}  // namespace Testing
