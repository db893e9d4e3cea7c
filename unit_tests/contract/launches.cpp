// SPDX-License-Identifier: BSD-3-Clause
// Tiles on a GPU tell their kernel's posts from older ones by a 32-bit count of launches.

#include <contract/trial.hpp>

namespace Testing {

/// A device whose only record is how often its tile status was cleared.
struct CountingDevice {
  int* clearings;
  void fence(char const*) const {}
};

}  // namespace Testing

template <>
struct Upsweep::Impl::Memory<Testing::CountingDevice> {
  static void* allocate(Testing::CountingDevice const& device, std::size_t) {
    return device.clearings;
  }
  static void deallocate(Testing::CountingDevice const&, void*, std::size_t) {}
  static void zero(Testing::CountingDevice const& device, void*, std::size_t) {
    ++*device.clearings;
  }
  static void copy_to_host(Testing::CountingDevice const&, void*, void const*, std::size_t) {}
};

namespace Testing {

/// How many launches each of the first few clearings of the tile status serves, up to `limit`.
inline std::vector<int64_t> launches_between_clearings(int64_t limit = int64_t(1) << 32) {
  int clearings = 0;
  Upsweep::Impl::Context<CountingDevice> context(CountingDevice{&clearings});
  std::vector<int64_t> launches(4);
  do {
    context.tile_status(1);
  } while (clearings < 4 && ++launches[clearings] < limit);
  return launches;
}

TEST(Launches, TheTileStatusIsClearedBeforeTheirCountWraps) {
  auto const launches = launches_between_clearings();
  EXPECT_EQ(launches[0], 0);
  EXPECT_LT(launches[1], int64_t(1) << 32);
  EXPECT_EQ(launches[2], launches[1]);
  EXPECT_EQ(launches[3], launches[1]);
}

#ifdef KOKKOS_ENABLE_CUDA
TEST(Launches, PostsFromBeforeAClearingAreNotBelieved) {
  int64_t const period = launches_between_clearings()[1];
  Site site;
  auto& context = Upsweep::Impl::Access::context(site.workspace);
  context.tile_status(16 << 20);  // so that it never grows, which also clears it
  int seed = 0;
  for (Case const& c : all_cases()) {
    SCOPED_TRACE(c.name);
    for (int round = 0; round < 2; ++round) {
      Trial trial(site, ++seed, busy_size);
      c.run(trial);
      for (int64_t k = 1; k < period; ++k) context.tile_status(1);
    }
  }
}
#endif

}  // namespace Testing
