// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/world.hpp>

namespace Bench {

/// Scans this rank's items, and returns the sum of those of lower ranks.
int scan_own_items(World const& world, Vector<int> const& in, Vector<int> const& out) {
  int own = 0;
  Kokkos::parallel_scan(in.size(), ScanBody<int>{in, out}, own);
  return world.sum_of_lower_ranks(own);
}

void scan_by_hand(World const& world, Vector<int> const& in, Vector<int> const& out) {
  int const before = scan_own_items(world, in, out);
  if (world.rank == 0) return;
  Kokkos::parallel_for(
      out.size(), KOKKOS_LAMBDA(int64_t i) { out(i) += before; });
}

void large_scan(Race& race, int64_t all) {
  World const world(race);
  int64_t const n = all / world.size;
  auto const in = small_items<int>(n);
  Vector<int> const out("out", n);
  int const before = scan_own_items(world, in, out);
  race.enter("Upsweep", [&] { Upsweep::exclusive_scan(world.ranks, in, out); });
  race.enter_copy(2 * n * int64_t(sizeof(int)));
  if (world.size == 1) {
    race.enter(
        "local call", [&] { Upsweep::exclusive_scan(world.local, in, out); }, within(1.1));
  } else {
    race.enter(
        "parallel_scan, MPI_Exscan, add", [&] { scan_by_hand(world, in, out); },
        faster_by(on_gpu ? 3 : 1.5));
  }
  race.run([&] { return spoil(is_exclusive_scan(in, out, before), out); });
}

// The peer never adds the prefix, so it does less than a scan over ranks must.
void small_scan(Race& race) {
  World const world(race);
  auto const in = small_items<int>(1000);
  Vector<int> const out("out", in.size());
  int const before = scan_own_items(world, in, out);
  int first = 0;
  int sum = 0;
  race.enter("Upsweep", [&] {
    Upsweep::exclusive_scan(world.ranks, in, out, Upsweep::total(sum));
    first = before;
  });
  race.enter(
      "local call, MPI_Exscan, MPI_Allreduce",
      [&] {
        Upsweep::exclusive_scan(world.local, in, out, Upsweep::total(sum));
        world.sum_of_lower_ranks(sum);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        first = 0;
      },
      within(2));
  race.run([&] { return spoil(is_exclusive_scan(in, out, first), out); });
}

void add_scans(std::string const& suffix) {
  constexpr int64_t n = on_gpu ? 1 << 28 : 1 << 26;
  add_case("scan int32 " + power_name(n) + suffix, [](Race& race) { large_scan(race, n); });
  add_small_sizes("scan int32" + suffix,
                  [](Race& race) { large_scan(race, race.size * World(race).size); });
  add_case("scan int32, 1000 each" + suffix, small_scan);
}

}  // namespace Bench
