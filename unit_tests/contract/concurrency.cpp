// SPDX-License-Identifier: BSD-3-Clause
// Calls that run beside each other, or inside the caller's own parallel region.

#include <contract/trial.hpp>
#include <support/events.hpp>
#include <support/sorting.hpp>
#include <thread>

namespace Testing {

inline void run_all_cases(Site& site, int seed) {
  for (Case const& c : all_cases()) {
    SCOPED_TRACE(c.name);
    Trial trial(site, seed, 70001);
    c.run(trial);
  }
}

TEST(Concurrency, HostThreadsMakeEveryCallAtOnce) {
#ifdef KOKKOS_ENABLE_THREADS
  GTEST_SKIP() << "Kokkos::Threads takes work only from the thread that initialised it";
#endif
  std::vector<Site> sites{Site(new_instance()), Site(new_instance()), Site(), Site()};
  std::vector<std::thread> threads;
  threads.reserve(sites.size());
  for (Site& site : sites) threads.emplace_back(run_all_cases, std::ref(site), threads.size());
  for (std::thread& thread : threads) thread.join();
}

/// As a user's operator, it takes the kernel whose tiles wait for each other.
struct WrappingSum {
  KOKKOS_FUNCTION int operator()(int a, int b) const { return int(unsigned(a) + unsigned(b)); }
};

// Nothing here waits until all is queued, so on a GPU the kernels compete for its multiprocessors.
TEST(Concurrency, SeveralInstancesAreBusyAtOnce) {
  constexpr int rounds = 10;
  int64_t const n =
      Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible ? busy_size : 1 << 23;
  auto const items = random_items(n, -9, 9);
  struct Lane {
    Site site;
    Vector<int> sums, keys;
  };
  std::vector<Lane> lanes;
  lanes.reserve(4);
  for (int k = 0; k < 4; ++k) {
    lanes.push_back({Site(new_instance()), to_device(items), to_device(items)});
  }
  for (int round = 0; round < rounds; ++round) {
    for (Lane const& lane : lanes) {
      Upsweep::inclusive_scan(lane.site.workspace, lane.sums, lane.sums,
                              Upsweep::op(WrappingSum{}));
      Upsweep::sort(lane.site.exec, lane.keys);
    }
  }
  auto sums = items;
  for (int round = 0; round < rounds; ++round) sums = serial_scan(sums, WrappingSum{}, 0).inclusive;
  auto const sorted = picked(items, stable_order(items));
  for (Lane const& lane : lanes) {
    EXPECT_TRUE(holds(lane.sums, sums));
    EXPECT_TRUE(holds(lane.keys, sorted));
  }
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST(Concurrency, EveryCallInsideAnOpenMPRegion) {
  std::vector<Site> sites{Site(), Site()};
#pragma omp parallel for num_threads(2)
  for (int k = 0; k < 2; ++k) run_all_cases(sites[k], k);
}

#endif

/// The enclosing kernel holds its instance's lock.
template <class Host, class... Options>
void expect_scans_inside_a_kernel() {
  std::vector<std::vector<int>> rows(4, std::vector<int>(busy_size, 1));
  std::vector<int> totals(rows.size());
  Kokkos::parallel_for(Kokkos::RangePolicy<Host>(0, rows.size()), [&](int r) {
    Kokkos::View<int*, typename Host::memory_space> const row(rows[r].data(), busy_size);
    Upsweep::exclusive_scan(Host(), row, row, Upsweep::total(totals[r]), Options{}...);
  });
  EXPECT_EQ(totals, std::vector<int>(rows.size(), busy_size));
  for (auto const& row : rows) EXPECT_TRUE(same(row, indices_below(busy_size)));
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST(Concurrency, CallsInsideAnOpenMPKernel) {
  int const levels = omp_get_max_active_levels();
  for (int nesting : {1, 2}) {
    omp_set_max_active_levels(nesting);
    expect_scans_inside_a_kernel<Kokkos::OpenMP>();
    expect_scans_inside_a_kernel<Kokkos::OpenMP, Portable>();
  }
  omp_set_max_active_levels(levels);
}
#endif

#ifdef KOKKOS_ENABLE_SERIAL
TEST(Concurrency, CallsInsideASerialKernel) {
  expect_scans_inside_a_kernel<Kokkos::Serial>();
  expect_scans_inside_a_kernel<Kokkos::Serial, Portable>();
}
#endif

}  // namespace Testing
