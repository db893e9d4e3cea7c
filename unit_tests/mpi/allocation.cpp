// SPDX-License-Identifier: BSD-3-Clause
// Each allocation of one rank fails in turn. All ranks must throw, and none may have written.

#include <mpi/shares.hpp>
#include <support/shortage.hpp>

namespace Testing {

/// `call(ranks, a, b, c)` may write any of three Views.
template <class Call>
void expect_all_or_nothing(Call const& call) {
  using Matrix = Kokkos::View<int**, Kokkos::LayoutRight, Exec::memory_space>;
  int const poor = world_size() / 2;
  auto const items = random_items(100000, 0, 3, rank_in());
  bool threw = true;
  // The first run spares all, since Kokkos does not survive a failure to grow its own team scratch.
  for (int spared = -1; threw || spared == 0; ++spared) {
    SCOPED_TRACE(testing::Message() << "allocation " << spared << " fails");
    auto const ranks = world();
    auto const a = to_device(items), b = to_device(items), c = to_device(items);
    Shortage::allocations_left = spared;
    Shortage::armed = rank_in() == poor && spared >= 0;
    threw = throws([&] { call(ranks, a, b, c, Matrix(a.data(), items.size() / 4, 4)); },
                   {"cannot allocate"});
    int struck = int(Shortage::armed.exchange(false) && Shortage::allocations_left < 0);
    MPI_Bcast(&struck, 1, MPI_INT, poor, MPI_COMM_WORLD);
    EXPECT_EQ(threw, struck != 0);
    threw = struck != 0;
    if (!threw) continue;
    for (auto const& view : {a, b, c}) EXPECT_TRUE(holds(view, items));
  }
}

struct WriteResult {
  int* out;
  KOKKOS_FUNCTION void operator()(int64_t i, int64_t k, int64_t) const {
    if (k == 0) out[i] = -1;
  }
};

TEST(Allocation, OneRanksShortageStopsAllBeforeTheyWrite) {
  using R = Ranks<Exec> const&;
  using V = Vector<int> const&;
  auto const test = [](char const* name, auto const& call) {
    SCOPED_TRACE(name);
    expect_all_or_nothing(call);
  };
  test("scan", [](R r, V a, V, V, auto) { inclusive_scan(r, a, a); });
  test("native scan", [](R r, V a, V, V, auto) { inclusive_scan(r, a, a, native); });
  test("by_keys", [](R r, V a, V b, V, auto) { inclusive_scan(r, a, a, by_keys(b)); });
  test("along(0)", [](R r, V, V, V, auto m) { inclusive_scan(r, m, m, along(0)); });
  test("along(1)", [](R r, V, V, V, auto m) { inclusive_scan(r, m, m, along(1)); });
  test("difference", [](R r, V a, V, V, auto) { adjacent_difference(r, a, a); });
  test("flags", [](R r, V a, V b, V, auto) { flag_tails(r, a, b); });
  test("select", [](R r, V a, V, V, auto) { select(r, a, a, IsOdd{}); });
  test("portable select", [](R r, V a, V, V, auto) { select(r, a, a, IsOdd{}, portable); });
  test("unique", [](R r, V a, V, V, auto) { unique(r, a, a); });
  test("expand", [](R r, V a, V b, V, auto) { expand(r, a, WriteResult{b.data()}); });
  test("reduce_by_key", [](R r, V a, V b, V c, auto) { reduce_by_key(r, a, a, b, c); });
  test("sort_by_key", [](R r, V a, V b, V, auto) { sort_by_key(r, a, b); });
  test("sort of rows", [](R r, V, V b, V, auto m) { sort_by_key(r, slice(b, 0, m.extent(0)), m); });
  test("fetch", [](R r, V a, V b, V c, auto) {
    auto const owners = generate(int64_t(a.size()), Impl::Constant<int>{rank_in() / 2});
    migrate_back(r, plan_fetch(r, owners, a), b, c, portable);
  });
  test("exchange", [](R r, V a, V b, V, auto) {
    int const next = (rank_in() + 1) % world_size();
    exchange(r, plan_exchange(r, generate(50000, Impl::Constant<int>{next})), fields(a, b));
  });
  test("halo", [](R r, V a, V b, V, auto) {
    double const share = 1. / world_size();
    Subdomains<2> const parts(r, {{0, 0}, {1, 1}, {true, true}}, {0, rank_in() * share},
                              {1, (rank_in() + 1) * share});
    auto const points = generate(100, Impl::Constant<Kokkos::Array<double, 2>>{{0.1, 0.1}});
    migrate(r, plan_halo(r, parts, points, 0.2), a, b);
  });
}

}  // namespace Testing
