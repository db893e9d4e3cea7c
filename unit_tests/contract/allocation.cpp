// SPDX-License-Identifier: BSD-3-Clause
// Each allocation of every call fails in turn.

#include <contract/trial.hpp>
#include <support/events.hpp>
#include <support/shortage.hpp>
#include <support/sorting.hpp>

namespace Testing {

/// A call that threw is made again, so the oracle also checks that it left its arguments and its
/// workspace fit for use.
void run_despite_shortage(Step const& step) {
  bool const was_due = Shortage::allocations_left >= 0;
  Shortage::armed = true;
  bool const threw = throws(step.run, {"Upsweep::", "cannot allocate"});
  Shortage::armed = false;
  EXPECT_EQ(threw, was_due && Shortage::allocations_left < 0);
  if (!threw) return;
  if (step.expect_intact) step.expect_intact();
  step.run();
}

TEST_P(EveryCall, SurvivesEachFailedAllocation) {
  Exec const exec = new_instance();
  auto const attempt = [&](Watcher const& watcher) {
    Site site(exec);
    Trial trial(site, 3, 70001, watcher);
    GetParam().run(trial);
  };
  attempt({});  // Kokkos keeps buffers for an instance, which are no leak
  bool struck = true;
  for (int spared = 0; struck && !HasFailure(); ++spared) {
    SCOPED_TRACE(testing::Message() << "allocation " << spared << " fails");
    Shortage::allocations_left = spared;
    Events const events = events_of([&] { attempt(run_despite_shortage); });
    EXPECT_EQ(events.live_allocations, 0);
    EXPECT_EQ(events.open_regions, 0);
    struck = Shortage::allocations_left < 0;
  }
}

/// Counts its calls, which no pass over 2^45 items would be done with.
struct Watched {
  int* calls;
  KOKKOS_FUNCTION int operator()(int64_t) const { return Kokkos::atomic_fetch_add(calls, 1) * 0; }
};

TEST(Allocation, ASizeThatCannotBeHadIsRefusedBeforeAnyPass) {
  auto const calls = filled(1, 0);
  auto const keys = Upsweep::generate(int64_t(1) << 45, Watched{calls.data()});
  Upsweep::OneToMany<int64_t> rows;
  EXPECT_TRUE(throws([&] { Upsweep::group_by_key(Exec(), keys, 1, rows); },
                     {"Upsweep::group_by_key: cannot allocate"}));
  Upsweep::SparseMap<short, int> map;
  EXPECT_TRUE(throws([&] { map.insert(Exec(), keys, keys); },
                     {"Upsweep::SparseMap::insert: cannot allocate"}));
  auto const endless = Upsweep::generate(int64_t(1) << 62, Watched{calls.data()});
  EXPECT_TRUE(throws([&] { map.insert(Exec(), endless, endless); }, {"insert", "2^50 at most"}));
  EXPECT_TRUE(holds(calls, {0}));
}

TEST(Allocation, AFailedInsertLeavesItsPositionsUnwritten) {
  auto const keys = to_device(indices_below(busy_size));
  auto const out = filled(busy_size, -7);
  bool threw = true;
  for (int spared = 0; threw; ++spared) {
    Upsweep::SparseMap<int, int> map;
    Shortage::allocations_left = spared;
    Shortage::armed = true;
    threw = throws([&] { map.insert(Exec(), keys, keys, Upsweep::positions(out)); }, {});
    Shortage::armed = false;
    ASSERT_TRUE(holds(out, threw ? std::vector(busy_size, -7) : indices_below(busy_size)));
  }
}

#ifdef KOKKOS_ENABLE_CUDA
TEST(Allocation, AGpuNeedsNoMemoryPools) {
  Shortage::has_pools = false;
  for (Case const& c : all_cases()) {
    SCOPED_TRACE(c.name);
    Site site;
    Trial trial(site, 4, 70001);
    c.run(trial);
  }
  Shortage::has_pools = true;
}
#endif

TEST(Allocation, AFailureSaysWhatWasWanted) {
  auto const keys = filled(busy_size, 1);
  Upsweep::OneToMany<int> rows;
  Shortage::allocations_left = 0;
  Shortage::armed = true;
  EXPECT_TRUE(throws([&] { rows.zero(Exec(), 77); }, {"OneToMany::zero", "78 items"}));
  Shortage::allocations_left = 0;
  EXPECT_TRUE(throws([&] { Upsweep::sort(Exec(), keys); }, {"Upsweep::sort: ", "scratch"}));
  Shortage::armed = false;
}

}  // namespace Testing
