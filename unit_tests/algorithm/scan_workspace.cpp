// SPDX-License-Identifier: BSD-3-Clause
// Scratch, instances, host threads and profiling.

#include <support/events.hpp>
#include <support/scans.hpp>
#include <thread>

namespace Testing {

using namespace Upsweep;

constexpr int64_t many_tiles = 1 << 20;

TEST(Workspace, ACallIsLabelledAndStaysOnItsInstance) {
  Exec const exec = new_instance();
  auto const v = filled(many_tiles, 1.F);
  Scalar<float> const on_device("sum");
  Events const queued =
      events_of([&] { inclusive_scan(exec, v, v, total(on_device), label("ids")); });
  expect_tidy(queued, exec);
  EXPECT_EQ(queued.regions[0], "Upsweep::inclusive_scan [ids]");
  EXPECT_TRUE(queued.fences.empty());
  EXPECT_GT(queued.allocated_bytes, 0U);
  EXPECT_LT(queued.allocated_bytes, many_tiles / 100);

  Events const awaited = events_of([&] { reduce(exec, v); });
  expect_tidy(awaited, exec);
  EXPECT_EQ(awaited.fences.size(), 1U);
}

TEST(Workspace, AllocatesNothingOnceWarm) {
  Workspace const ws{Exec()};
  auto const v = filled(many_tiles, 1.F);
  auto const calls = [&] {
    inclusive_scan(ws, v, v);
    reduce(ws, slice(v, 0, many_tiles / 2));
    inclusive_scan(ws, v, v, portable);
  };
  calls();
  EXPECT_TRUE(events_of(calls).allocations.empty());
}

TEST(Workspace, ServesCallsOfAnySizeAndTypeInTurn) {
  Workspace const ws{Exec()};
  for (int64_t n : {100003, 7, 400009, 20011, 400009}) {
    expect_scans(ws, random_items(n, -9, 9, n), std::plus<>(), 0);
    expect_scans(ws, random_items<int64_t>(n, -9, 9, n), std::plus<>(), int64_t(0));
  }
}

TEST(Workspace, SeveralHostThreadsScanAtOnce) {
  constexpr int threads = 4;
  std::vector<Vector<int>> in, out;
  std::vector<Workspace<Exec>> workspaces;
  for (int t = 0; t < threads; ++t) {
    in.push_back(filled(many_tiles, t + 1));
    out.push_back(filled(many_tiles, 0));
    workspaces.emplace_back(t % 2 == 0 ? new_instance() : Exec());
  }
  std::vector<int> wrong_totals(threads, 0);
  std::vector<std::thread> running;
  running.reserve(threads);
  for (int t = 0; t < threads; ++t) {
    running.emplace_back([&, t] {
      for (int run = 0; run < 20; ++run) {
        int sum = 0;
        inclusive_scan(workspaces[t], in[t], out[t], total(sum));
        wrong_totals[t] += int(sum != (t + 1) * many_tiles);
      }
    });
  }
  for (int t = 0; t < threads; ++t) running[t].join();
  for (int t = 0; t < threads; ++t) {
    EXPECT_EQ(wrong_totals[t], 0);
    EXPECT_TRUE(holds(out[t], serial_scan(to_host(in[t]), std::plus<>(), 0).inclusive));
  }
}

TEST(Workspace, HostSpaceBesideTheDevice) {
  Kokkos::View<int*, Kokkos::HostSpace> const v("v", many_tiles);
  std::fill_n(v.data(), many_tiles, 2);
  inclusive_scan(Kokkos::DefaultHostExecutionSpace(), v, v);
  EXPECT_TRUE(holds(v, serial_scan(std::vector(many_tiles, 2), std::plus<>(), 0).inclusive));
}

}  // namespace Testing
