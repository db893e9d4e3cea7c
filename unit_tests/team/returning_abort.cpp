// SPDX-License-Identifier: BSD-3-Clause
// On SYCL, an abort returns in release builds. This stands in for that on the host: after each
// misuse the kernel goes on, and must not have touched what the check guards.

namespace Testing {
inline int aborts = 0;
}

#define UPSWEEP_IMPL_ABORT(problem) (void(problem), ++Testing::aborts)

#include <Upsweep.hpp>
#include <support/views.hpp>

namespace Testing {

using namespace Upsweep;
using Host = Kokkos::DefaultHostExecutionSpace;
using Ints = Kokkos::View<int*, Kokkos::HostSpace>;

/// Whether `misuse(team)` aborts.
template <class Misuse>
bool is_stopped(Misuse const& misuse) {
  aborts = 0;
  Kokkos::parallel_for(Kokkos::TeamPolicy<Host>(1, 1), misuse);
  return aborts > 0;
}

using Team = Kokkos::TeamPolicy<Host>::member_type;

TEST(ReturningAbort, ATeamsCallWritesNothing) {
  std::vector<int> ones(400, 1);
  std::vector<int> memory(400, 7);
  Ints const in(ones.data(), 400), few(ones.data(), 2), out(memory.data(), 2),
      all(memory.data(), 400);
  Kokkos::View<char*, Kokkos::HostSpace> const bytes(reinterpret_cast<char*>(memory.data()), 400);
  Kokkos::View<int, Kokkos::HostSpace> const nowhere;
  auto const any = [](int64_t) { return true; };
  EXPECT_TRUE(is_stopped([&](Team const& team) { inclusive_scan(team, in, out); }));
  EXPECT_TRUE(is_stopped([&](Team const& team) { inclusive_scan(team, in, all, by_flags(few)); }));
  EXPECT_TRUE(is_stopped([&](Team const& team) { flag_heads_and_tails(team, in, all, out); }));
  EXPECT_TRUE(is_stopped([&](Team const& team) { adjacent_difference(team, in, out); }));
  EXPECT_TRUE(is_stopped([&](Team const& team) { select_indices(team, 400, bytes, any); }));
  EXPECT_TRUE(is_stopped([&](Team const& team) { select_indices(team, -1, all, any); }));
  EXPECT_TRUE(is_stopped([&](Team const& team) { reduce(team, in, total(nowhere)); }));
  EXPECT_TRUE(is_stopped(
      [&](Team const& team) { inclusive_scan(team, own(ones[0]), own(memory[0]), valid(-1)); }));
  EXPECT_EQ(memory, std::vector(400, 7));
}

TEST(ReturningAbort, AContainerIsNotTouched) {
  OneToMany<int, Kokkos::HostSpace> const never_zeroed;
  InsertBuffer<int, int, Kokkos::HostSpace> const never_reset;
  EXPECT_TRUE(is_stopped([&](Team const& team) {
    int const items[] = {1};
    never_zeroed.count(0);
    EXPECT_EQ(never_zeroed.counted(0), 0);
    EXPECT_FALSE(never_zeroed.fill(0, 0));
    EXPECT_EQ(never_zeroed.append(items, 1), -1);
    never_zeroed.add_counts(team, never_zeroed);
    EXPECT_FALSE(never_zeroed.finalize(team).fits);
    EXPECT_FALSE(never_zeroed.finalize_append(team).fits);
    never_zeroed.check_fill(team);
    EXPECT_FALSE(never_reset.append(0, 1, 1));

    FixedOneToMany<int, 4, 4> const no_storage(nullptr);
    no_storage.zero(team);
    EXPECT_EQ(no_storage.content().size(), 0);
  }));

  InsertBuffer<int, int, Kokkos::HostSpace> buffer(Host(), 1, 1);
  auto const stale = buffer;
  buffer.reset(Host(), 2, 2);
  EXPECT_TRUE(is_stopped([&](Team const&) { EXPECT_FALSE(stale.append(0, 1, 1)); }));
  EXPECT_TRUE(is_stopped([&](Team const&) { EXPECT_FALSE(buffer.append(-1, 1, 1)); }));
}

}  // namespace Testing
