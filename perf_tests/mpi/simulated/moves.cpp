// SPDX-License-Identifier: BSD-3-Clause
// Plans whose items may go to any rank.

#include <mpi/simulated/simulation.hpp>
#include <numeric>

namespace Simulated {
namespace {

using Plan = Upsweep::MigrationPlan<Kokkos::HostSpace>;

/// The global indices of the items that arrive by a plan.
std::vector<int64_t> arrivals(Ranks const& ranks, Plan const& plan, Share const& share) {
  Vector<int64_t> const own("own", share.n);
  std::iota(own.data(), own.data() + share.n, share.first);
  Vector<int64_t> const arrived("arrived", plan.size());
  Upsweep::migrate(ranks, plan, own, arrived);
  return {arrived.data(), arrived.data() + plan.size()};
}

void run_migration(Ranks const& ranks, Share const& share) {
  static auto const destinations =
      tabulate(share.all, [&](int64_t i) { return int(scramble(i) % ranks.size()); });
  std::vector<int64_t> expected;
  for (int64_t i = 0; i < share.all; ++i) {
    if (destinations[i] == ranks.rank()) expected.push_back(i);
  }
  Plan plan;
  measure(
      "plan_migration to random ranks",
      [&] { plan = Upsweep::plan_migration(ranks, share.of(destinations)); },
      [&] { return plan.size() == std::ssize(expected); });
  std::vector<int64_t> arrived;
  measure(
      "migrate to random ranks", [&] { arrived = arrivals(ranks, plan, share); },
      [&] { return arrived == expected; });
}

void run_rebalance(Ranks const& ranks, Share const& share) {
  int64_t const each = share.all / ranks.size();
  int64_t const larger = share.all % ranks.size();
  int64_t const first = ranks.rank() * each + std::min<int64_t>(ranks.rank(), larger);
  Plan plan;
  measure(
      "plan_rebalance", [&] { plan = Upsweep::plan_rebalance(ranks, share.n); },
      [&] {
        return arrivals(ranks, plan, share) ==
               tabulate(each + int(ranks.rank() < larger), [&](int64_t k) { return first + k; });
      });

  static auto const weights = tabulate(share.all, [](int64_t i) { return 1.0 + scramble(i) % 3; });
  static double const mean = std::reduce(weights.begin(), weights.end()) / ranks.size();
  measure(
      "plan_rebalance by weights",
      [&] { plan = Upsweep::plan_rebalance(ranks, share.of(weights)); },
      [&] {
        static std::vector<int64_t> sizes(ranks.size());
        sizes[ranks.rank()] = plan.size();
        wait_for_all();
        int64_t const before = std::reduce(sizes.begin(), sizes.begin() + ranks.rank());
        auto const arrived = arrivals(ranks, plan, share);
        double load = 0;
        for (int64_t const i : arrived) load += weights.at(i);
        return arrived == tabulate(plan.size(), [&](int64_t k) { return before + k; }) &&
               std::reduce(sizes.begin(), sizes.end()) == share.all && std::abs(load - mean) <= 3;
      });
}

}  // namespace

void run_moves(Ranks const& ranks) {
  Share const share(ranks);
  run_migration(ranks, share);
  run_rebalance(ranks, share);
}

}  // namespace Simulated
