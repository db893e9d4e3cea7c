// SPDX-License-Identifier: BSD-3-Clause
// Misuses across ranks.

#include <Upsweep_MPI.hpp>
#include <contract/misuse/props.hpp>

namespace Misuse {

void across_ranks(Ranks<Exec> const& ranks, MigrationPlan<Exec::memory_space> const& plan) {
  // error: Ranks is built from
  (void)sizeof(Ranks<Kokkos::HostSpace>);
  // error: this call is local to one rank
  merge(ranks, ints, ints, ints);
  // error: by_offsets and by_parents are local
  inclusive_scan(ranks, ints, ints, by_offsets(ints));
  // error: a sort of segments is local
  sort(ranks, ints, by_offsets(ints));
  // error: total(x) and rank_offset(x) need an integer
  select(ranks, ints, ints, TakesAnything{}, rank_offset(any<short>()));
  // error: a nonblocking call throws its faults
  inclusive_scan(ranks, ints, ints, nonblocking, deferred);
  // error: this call moves items between ranks
  migrate(any<Workspace<Exec>>(), plan, ints, ints);
  // error: the destinations must be integers
  plan_migration(ranks, floats);
  // error: the indices of the items to send go in of_items
  plan_migration(ranks, ints, ints);
  // error: weights must be numbers
  plan_rebalance(ranks, view<Ordered*>());
  // error: a MigrationPlan takes the memory space
  (void)sizeof(MigrationPlan<Exec>);
  // error: the plan, which is the second argument
  migrate(ranks, any<MigrationPlan<FarSpace>>(), ints, ints);
  // error: rows move from a View to a non-const one
  migrate(ranks, plan, matrix, ints);
  // error: migrate_back reads its output
  migrate_back(ranks, plan, ints, sink(TakesAnything{}));
  // error: shifted(box) moves the input
  migrate(ranks, plan, ints, ints, shifted(Box<3>{}));
  // error: an ExchangePlan takes the memory space
  (void)sizeof(ExchangePlan<Exec>);
  // error: exchange needs an ExchangePlan
  exchange(ranks, plan, ints);
  // error: exchange works in place
  exchange(ranks, ExchangePlan<Exec::memory_space>(), sink(TakesAnything{}));
  // error: plan_halo takes the Subdomains
  plan_halo(ranks, Box<3>{}, matrix, 1.0);
  [[maybe_unused]] MigrationPlan<FarSpace> far;
  // error: a plan to rebuild must have the memory space
  plan_migration(ranks, ints, far);
}

}  // namespace Misuse
