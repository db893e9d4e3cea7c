// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/world.hpp>

namespace Bench {

std::uint64_t checksum(Vector<unsigned> const& keys) {
  std::uint64_t sum = 0;
  Kokkos::parallel_reduce(
      Range(0, keys.size()),
      KOKKOS_LAMBDA(int64_t i, std::uint64_t & own) { own += scramble(keys(i)); }, sum);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

/// Whether the keys are in order, and if `joined`, follow those of lower ranks.
bool are_sorted(World const& world, Vector<unsigned> const& keys, bool joined) {
  unsigned last = 0;
  unsigned before = 0;
  Kokkos::deep_copy(last, Kokkos::subview(keys, keys.size() - 1));
  MPI_Exscan(&last, &before, 1, MPI_UNSIGNED, MPI_MAX, MPI_COMM_WORLD);
  if (!joined || world.rank == 0) before = 0;
  return all_of(
      keys.size(), KOKKOS_LAMBDA(int64_t i) { return (i > 0 ? keys(i - 1) : before) <= keys(i); });
}

/// Enters what no sort of random keys avoids: passing the keys that leave a rank through the host.
void enter_messages(Race& race, World const& world, Vector<unsigned> const& keys) {
  int const leaving = int(keys.size() - keys.size() / world.size);
  auto const leavers = Kokkos::subview(keys, std::pair(0, leaving));
  Kokkos::View<unsigned*, Kokkos::SharedHostPinnedSpace> const out("out", on_gpu ? leaving : 0);
  Kokkos::View<unsigned*, Kokkos::SharedHostPinnedSpace> const in("in", leaving);
  int const next = (world.rank + 1) % world.size;
  int const previous = (world.rank + world.size - 1) % world.size;
  race.enter_unverified("its messages alone", [=] {
    if (on_gpu) Kokkos::deep_copy(out, leavers);
    MPI_Sendrecv(on_gpu ? out.data() : leavers.data(), leaving, MPI_UNSIGNED, next, 0, in.data(),
                 leaving, MPI_UNSIGNED, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (on_gpu) Kokkos::deep_copy(Exec(), leavers, in);
  });
}

/// Keys that are nearly in place are at most a hundredth of a rank's share from where they belong.
void sort_keys(Race& race, bool nearly_in_place) {
  World const world(race);
  int64_t const n = race.size;
  int64_t const first = world.rank * n;
  auto const unsorted = tabulate<unsigned>(
      n, KOKKOS_LAMBDA(int64_t i) {
        return nearly_in_place ? first + i + scramble(first + i) % (n / 100) : scramble(first + i);
      });
  Vector<unsigned> const keys("keys", n);
  bool joined = false;
  auto const turn = [&](auto const& where, bool is_joined) {
    Upsweep::sort(where, keys);
    joined = is_joined;
  };
  race.prepare = [&] { Kokkos::deep_copy(Exec(), keys, unsorted); };
  race.enter("Upsweep", [&] { turn(world.ranks, true); });
  race.enter(
      "local call", [&] { turn(world.local, false); }, within(on_gpu ? 0 : 3));
  if (!nearly_in_place) enter_messages(race, world, keys);
  race.run([&] {
    bool const in_order = are_sorted(world, keys, joined);
    return checksum(keys) == checksum(unsorted) && in_order;
  });
}

void add_sorts(std::string const& suffix) {
  add_sizes("sort uint32" + suffix, 1 << 24, [](Race& race) { sort_keys(race, false); });
  add_sizes("sort uint32, nearly in place" + suffix, 1 << 24,
            [](Race& race) { sort_keys(race, true); });
}

}  // namespace Bench
