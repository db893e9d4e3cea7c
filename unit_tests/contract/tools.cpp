// SPDX-License-Identifier: BSD-3-Clause
// What Kokkos Tools hears of every call.

#include <contract/trial.hpp>
#include <support/events.hpp>

namespace Testing {

inline bool is_scratch(std::string const& label) { return label == "Upsweep::scratch"; }

TEST_P(EveryCall, IsLabelledAndStaysOnItsInstance) {
  for (int64_t n : {int64_t(0), int64_t(100), busy_size}) {
    Site site(new_instance());
    Trial trial(site, 1, n, [&](Step const& step) {
      Events events = events_of(step.run);
      ASSERT_FALSE(events.regions.empty());
      SCOPED_TRACE(events.regions[0]);
      // Kokkos fences when a container's Views are replaced.
      if (!std::all_of(events.allocations.begin(), events.allocations.end(), is_scratch)) {
        events.fences.clear();
        events.instances.clear();
      }
      if (step.has_workspace) events.live_allocations = 0;
      expect_tidy(events, site.exec);
    });
    GetParam().run(trial);
  }
}

TEST_P(EveryCall, AllocatesNothingOnceWarm) {
  Site site(new_instance());
  // A map has two sets of arrays, which take turns.
  for (int round = 0; round < 2; ++round) {
    Trial warming(site, 2, busy_size / 2);
    GetParam().run(warming);
  }
  Trial trial(site, 2, busy_size / 2, [&](Step const& step) {
    Events const events = events_of(step.run);
    ASSERT_FALSE(events.regions.empty());
    SCOPED_TRACE(events.regions[0]);
    expect_tidy(events, site.exec);
    for (auto const& label : events.allocations) {
      EXPECT_TRUE(!step.has_workspace && is_scratch(label)) << label;
    }
  });
  GetParam().run(trial);
}

}  // namespace Testing
