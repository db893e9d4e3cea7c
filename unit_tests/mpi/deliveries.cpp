// SPDX-License-Identifier: BSD-3-Clause
// The ways in which the calls on a plan can run: pending, without a round, and staged.

#include <mpi/trades.hpp>
#include <support/events.hpp>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace Testing {

/// Ranks that stage their messages even on a CPU, in pieces and batches of a few items.
Ranks<Exec> staging_ranks() {
  auto ranks = world();
  Impl::Access::state(ranks) =
      std::make_shared<Impl::MessageBuffers<Exec>>(Exec(), Impl::Staging{true, 100, 1000});
  return ranks;
}

/// Runs `start()` on one rank after another, so it must not wait for a later one.
template <class Start>
void in_rank_order(Start const& start) {
  int token = 0;
  if (rank_in() > 0)
    MPI_Recv(&token, 1, MPI_INT, rank_in() - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  start();
  if (rank_in() + 1 < world_size()) MPI_Send(&token, 1, MPI_INT, rank_in() + 1, 0, MPI_COMM_WORLD);
}

TEST(Deliveries, SeveralMayBePendingWhileOtherCallsRun) {
  for (auto const& ranks : {world(), staging_ranks()}) {
    auto const plan = Sending(rank_in(), 4000, 700).plan(ranks);
    auto const expected = arrivals_at(rank_in(), 4000, 700);
    auto const in = to_device(names_of_items(700));
    auto const a = filled(plan.size(), -1), b = filled(plan.size(), -1);
    auto const c = filled(plan.size(), -1), d = filled(plan.size(), -1);
    Pending checked, direct, mixed;
    in_rank_order([&] {
      checked = migrate(ranks, plan, in, a, nonblocking);
      direct = migrate(ranks, plan, to_device(names_of_items(700)), b, nonblocking, deferred);
    });
    if (rank_in() % 2 == 0) {
      mixed = migrate(ranks, plan, in, c, nonblocking);
    } else {
      migrate(ranks, plan, in, c);
    }
    migrate(ranks, plan, in, d, unchecked);
    while (!checked.test()) {
    }
    EXPECT_TRUE(holds(a, std::vector(plan.size(), -1)));
    for (Pending* const pending : {&direct, &mixed, &checked}) pending->wait();
    for (auto const& out : {a, b, c, d}) EXPECT_TRUE(holds(out, expected));
    ranks.check();
  }
}

TEST(Deliveries, AStagedSortGoesInPieces) {
  auto const ranks = staging_ranks();
  auto all = random_items(5000 * world_size(), 0, 1 << 30);
  Share const share{5000 * rank_in(), 5000 * (rank_in() + 1)};
  auto const keys = to_device(share.of(all));
  sort(ranks, keys);
  std::ranges::sort(all);
  EXPECT_TRUE(holds(keys, share.of(all)));
}

TEST(Deliveries, APendingCallThrowsFromWaitOnAllRanks) {
  auto const ranks = world();
  auto const plan = plan_migration(ranks, filled(2, rank_after(1)));
  auto const out = filled(rank_in() == 0 ? 1 : 2, 7);
  Pending pending = migrate(ranks, plan, filled(2, 0), out, nonblocking);
  EXPECT_TRUE(throws([&] { pending.wait(); }, {"migrate", "2 are needed", "on rank 0"}));
  EXPECT_TRUE(holds(out, std::vector(out.size(), 7)));
}

TEST(Deliveries, WithDeferredARankNeedsOnlyItsPeers) {
  auto const ranks = world();
  auto const plan = plan_migration(ranks, filled(3, rank_in()));
  auto const in = to_device(names_of_items(3)), out = filled(3, 0);
  in_rank_order([&] {
    migrate(ranks, plan, in, out, deferred);
    migrate_back(ranks, plan, in, out, Upsweep::Max{}, deferred);
  });
  EXPECT_TRUE(holds(out, names_of_items(3)));
  ranks.check();
}

TEST(Deliveries, WithoutARoundABadArgumentLeavesNobodyWaiting) {
  bool const is_last = rank_in() == world_size() - 1;
  std::string const where = "(on rank " + std::to_string(world_size() - 1) + ')';
  for (auto const& ranks : {world(), staging_ranks()}) {
    // Messages of this length wait for their receiver.
    int64_t const n = 20000;
    auto const plan = plan_migration(ranks, filled(n, rank_after(1)));
    auto const in = to_device(names_of_items(n)), out = filled(n, -1);
    auto const cut = slice(out, 0, n - int(is_last));
    auto const expect_kept = [&](char const* cause, std::function<void()> const& call) {
      call();
      migrate(ranks, plan, in, out, deferred);
      EXPECT_TRUE(holds(out, names_of_items(n, rank_after(-1))));
      EXPECT_TRUE(throws([&] { ranks.check(); }, {cause, where.c_str()}));
      ranks.check();
    };
    expect_kept("are needed", [&] { migrate(ranks, plan, in, cut, deferred); });
    expect_kept("migrate_back", [&] { migrate_back(ranks, plan, in, cut, deferred, nonblocking); });
    expect_kept("plan is empty",
                [&] { migrate(ranks, is_last ? MigrationPlan<>() : plan, in, out, deferred); });
    Scalar<int64_t> const count("count");
    Kokkos::deep_copy(count, n + int(is_last));
    expect_kept("count of take", [&] { migrate(ranks, plan, take(in, count), out, deferred); });

    auto const blind = [&] { migrate(ranks, plan, in, cut, unchecked); };
    if (is_last || rank_in() == 0) {
      EXPECT_TRUE(throws(blind, {is_last ? "are needed" : "its call has failed"}));
    } else {
      blind();
    }
  }
}

TEST(Deliveries, WithDeferredADisagreementIsFoundByTheNextCheck) {
  if (world_size() == 1) GTEST_SKIP();
  for (auto const& ranks : {world(), staging_ranks()}) {
    for (int64_t const n : {3, 20000}) {
      auto const plan = plan_migration(ranks, filled(n, rank_after(1)));
      auto const move = [&](auto item) {
        migrate(ranks, plan, filled(n, item), filled(n, item), deferred);
      };
      rank_in() == 0 ? move(1.0) : move(1);
      EXPECT_TRUE(throws([&] { ranks.check(); }, {"migrate", "disagree on the item size"}));
      ranks.check();
      rank_in() == 0 ? move(1.F) : move(1);
      EXPECT_TRUE(throws([&] { ranks.check(); }, {"disagree on a type"}));
      ranks.check();
    }
  }
}

TEST(Deliveries, WhatStaysIsOneKernelWithNoBufferAndNoWait) {
  auto const ranks = world();
  auto const plan = plan_migration(ranks, filled(100, rank_in()));
  auto const id = to_device(names_of_items(200));
  auto const mass = filled(200, 1.0);
  auto const ghosts = fields(slice(id, 100, 200), slice(mass, 100, 200));
  Events const events = events_of([&] {
    migrate(ranks, plan, fields(id, mass), ghosts, portable);
    migrate_back(ranks, plan, ghosts, fields(id, mass), portable);
  });
  EXPECT_EQ(events.kernels.size(), 2U);
  EXPECT_TRUE(events.allocations.empty());
  EXPECT_TRUE(events.fences.empty());
  EXPECT_TRUE(holds(slice(mass, 99, 101), {2.0, 1.0}));
}

TEST(Deliveries, RowsOfAnyShapeTravel) {
  auto const ranks = world();
  auto const plan = plan_migration(ranks, to_device<int>({rank_after(1), rank_in()}));
  bool const own_first = rank_after(-1) > rank_in();
  for (std::size_t const columns : {0, 1, 3, 4, 40}) {
    Kokkos::View<int**, Kokkos::LayoutRight> const in("in", 2, columns), out("out", 2, columns);
    Kokkos::deep_copy(in, 1 + rank_in());
    migrate(ranks, plan, in, out, deferred);
    std::vector<int> expected(columns, 1 + (own_first ? rank_in() : rank_after(-1)));
    expected.resize(2 * columns, 1 + (own_first ? rank_after(-1) : rank_in()));
    EXPECT_TRUE(holds(out, expected));
    migrate_back(ranks, plan, out, in);
    EXPECT_TRUE(holds(in, std::vector(2 * columns, 2 + 2 * rank_in())));
  }
}

TEST(Deliveries, MpiCanBeAskedWhetherItReadsTheDevice) {
  Ranks const asked(Exec(), MPI_COMM_WORLD, gpu_aware_if_supported);
  bool const reads = Impl::mpi_reads_gpu_memory<Impl::vendor_of<Exec>>();
  EXPECT_EQ(asked.stages_messages(), !Impl::RunsOnHost<Exec> && !reads);
  auto const v = to_device(names_of_items(5));
  migrate(asked, plan_migration(asked, filled(5, rank_after(1))), v, v);
  EXPECT_TRUE(holds(v, names_of_items(5, rank_after(-1))));
#ifdef OMPI_HAVE_MPI_EXT_CUDA
  EXPECT_EQ(Impl::mpi_reads_gpu_memory<Impl::Vendor::nvidia>(), MPIX_Query_cuda_support() != 0);
#endif
}

}  // namespace Testing
