// SPDX-License-Identifier: BSD-3-Clause
// On the host, the portable scan asks for teams of one thread, so no call shows a missing barrier.

#include <contract/cases/folds.hpp>

namespace Testing {

TEST(Barriers, APortableTileTakesAnyTeamSize) {
  namespace Impl = Upsweep::Impl;
  using Shape = Impl::PortableTile<Affine>;
  for (int seed = 0; seed < 3; ++seed) {
    auto const maps = random_maps(Shape::size - seed, seed);
    auto const in = to_device(maps);
    auto const out = to_device(maps);
    auto const job = Impl::scan_job(int64_t(maps.size()), Impl::source_of(in), Impl::sink_of(out),
                                    Compose{}, Impl::Maybe<Affine>{}, true, Impl::NoTotal{});
    using Pass = Impl::TilePass<Exec, std::remove_const_t<decltype(job)>>;
    Pass::Policy policy(1, std::min(Exec().concurrency(), 3));
    Kokkos::parallel_for(policy.set_scratch_size(0, Kokkos::PerTeam(Shape::bytes)),
                         Pass{job, nullptr, nullptr});
    EXPECT_TRUE(holds(out, serial_scan(maps, Compose{}, Maps::identity()).inclusive));
  }
}

}  // namespace Testing
