// SPDX-License-Identifier: BSD-3-Clause
// Reserving and releasing a workspace's scratch.

#include <contract/trial.hpp>
#include <support/events.hpp>
#include <support/shortage.hpp>

namespace Testing {

TEST_P(EveryCall, TakesNoScratchAfterReservingTheBytesOfAWarmWorkspace) {
  Site warm(new_instance());
  Trial warming(warm, 5, busy_size / 2);
  GetParam().run(warming);

  Site fresh(warm.exec);
  fresh.workspace.reserve(warm.workspace.bytes());
  Trial trial(fresh, 5, busy_size / 2, [&](Step const& step) {
    Events const events = events_of(step.run);
    if (!step.has_workspace) return;
    EXPECT_EQ(std::ranges::count(events.allocations, std::string("Upsweep::scratch")), 0);
  });
  GetParam().run(trial);
  EXPECT_EQ(fresh.workspace.bytes(), warm.workspace.bytes());
}

TEST_P(EveryCall, WorksWithTooSmallAReservationAndAfterARelease) {
  Site site;
  for (int64_t const bytes : {1000, 100000}) {
    site.workspace.reserve(bytes);
    Trial trial(site, 6, 70001);
    GetParam().run(trial);
    site.workspace.release();
    EXPECT_EQ(site.workspace.bytes(), 0);
  }
}

TEST(WorkspaceMembers, ExecIsTheInstanceGiven) {
  Exec const exec = new_instance();
  EXPECT_TRUE(Upsweep::Workspace(exec).exec() == exec);
}

TEST(WorkspaceMembers, ReserveNeverShrinksAndCopiesShareIt) {
  Upsweep::Workspace const ws{Exec()};
  Upsweep::Workspace const copy = ws;  // NOLINT(performance-unnecessary-copy-initialization)
  EXPECT_EQ(ws.bytes(), 0);
  Upsweep::sort(ws, to_device(random_items(busy_size, 0, 1 << 30)));
  int64_t const warm = ws.bytes();
  EXPECT_GT(warm, busy_size);
  copy.reserve(1);
  EXPECT_EQ(ws.bytes(), warm);
  copy.reserve(warm + 1);
  EXPECT_GT(ws.bytes(), warm);
  EXPECT_TRUE(events_of([&] { ws.reserve(warm); }).allocations.empty());
  EXPECT_EQ(events_of([&] { ws.release(); }).live_allocations, -1);
  EXPECT_EQ(copy.bytes(), 0);
}

TEST(WorkspaceMembers, ABadReservationThrowsAndLeavesItWorking) {
  Upsweep::Workspace const ws{Exec()};
  EXPECT_TRUE(throws([&] { ws.reserve(-1); }, {"Upsweep::Workspace::reserve", "negative: -1"}));
  Shortage::allocations_left = 0;
  ws.reserve(0);
  Shortage::armed = true;
  EXPECT_TRUE(
      throws([&] { ws.reserve(1 << 20); }, {"Workspace::reserve: cannot allocate 1048576"}));
  Shortage::armed = false;
  EXPECT_EQ(Upsweep::reduce(ws, filled(busy_size, 1)), busy_size);
}

TEST(WorkspaceMembers, AKeptFaultOutlastsReleaseAndReserve) {
  Upsweep::Workspace const ws{Exec()};
  auto const counts = to_device<int>({1, -2, 3}), offsets = filled(4, 0);
  Upsweep::counts_to_offsets(ws, counts, offsets);
  ws.release();
  ws.reserve(4096);
  EXPECT_TRUE(throws([&] { ws.check(); }, {"counts_to_offsets", "-2 at index 1"}));
  EXPECT_NO_THROW(ws.check());
}

}  // namespace Testing
