// SPDX-License-Identifier: BSD-3-Clause
// A plan and its first `migrate`, beside `MPI_Alltoallv` by hand.

#include <mpi/world.hpp>
#include <numeric>
#include <support/by_hand.hpp>

namespace Bench {

/// Sends items that are packed by destination. A GPU's go through pinned memory.
template <class T>
class AllToAll {
 public:
  AllToAll(World const& world, int64_t room)
      : sent(world.size),
        received(world.size),
        out_("out", on_gpu ? room : 0),
        in_("in", on_gpu ? room : 0) {}

  void trade_counts() {
    MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, MPI_COMM_WORLD);
  }

  /// Returns the number of arrivals.
  int trade(Vector<T> const& from, Vector<T> const& to) const {
    std::vector<int> sent_at(sent.size() + 1), received_at(sent_at);
    std::partial_sum(sent.begin(), sent.end(), sent_at.begin() + 1);
    std::partial_sum(received.begin(), received.end(), received_at.begin() + 1);
    auto const first = [](auto const& v, int n) { return Kokkos::subview(v, std::pair(0, n)); };
    if (on_gpu) Kokkos::deep_copy(first(out_, sent_at.back()), first(from, sent_at.back()));
    MPI_Datatype const type = std::is_same_v<T, int> ? MPI_INT : MPI_DOUBLE;
    MPI_Alltoallv(on_gpu ? out_.data() : from.data(), sent.data(), sent_at.data(), type,
                  on_gpu ? in_.data() : to.data(), received.data(), received_at.data(), type,
                  MPI_COMM_WORLD);
    if (on_gpu)
      Kokkos::deep_copy(Exec(), first(to, received_at.back()), first(in_, received_at.back()));
    return received_at.back();
  }

  std::vector<int> sent, received;

 private:
  Kokkos::View<T*, Kokkos::SharedHostPinnedSpace> out_, in_;
};

/// Lists the indices by their ranks, with a scan for each rank, which suits the few ranks here.
void list_by_rank(Vector<int> const& ranks, Vector<int> const& list, std::vector<int>& counts) {
  for (int rank = 0, start = 0; rank < int(counts.size()); start += counts[rank++]) {
    auto const body = KOKKOS_LAMBDA(int i, int& place, bool last_pass) {
      if (ranks(i) != rank) return;
      if (last_pass) list(start + place) = i;
      ++place;
    };
    Kokkos::parallel_scan(ranks.size(), body, counts[rank]);
  }
}

template <class T>
void gather_by_hand(int64_t n, Vector<T> const& in, Vector<int> const& list, Vector<T> const& out) {
  Kokkos::parallel_for(
      n, KOKKOS_LAMBDA(int k) { out(k) = in(list(k)); });
}

/// One item in a hundred belongs to the next rank.
Vector<int> mostly_own(World const& world, int64_t n) {
  int const rank = world.rank, size = world.size;
  return tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return (rank + int(scramble(i) % 100 == 0)) % size; });
}

Vector<double> items_of(World const& world, int64_t n) {
  int64_t const first = n * world.rank;
  return tabulate<double>(
      n, KOKKOS_LAMBDA(int64_t i) { return first + i; });
}

void migration(Race& race) {
  World const world(race);
  int64_t const n = race.size;
  auto const destinations = mostly_own(world, n);
  auto const in = items_of(world, n);
  Vector<double> const out("out", n), packed("packed", n);
  Upsweep::MigrationPlan<> plan;
  race.enter("Upsweep", [&] {
    Upsweep::plan_migration(world.ranks, destinations, plan);
    Upsweep::migrate(world.ranks, plan, in, out);
  });
  Vector<int> const list("list", n);
  AllToAll<double> messages(world, n);
  race.enter("MPI_Alltoallv", [&] {
    list_by_rank(destinations, list, messages.sent);
    gather_by_hand(n, in, list, packed);
    messages.trade_counts();
    messages.trade(packed, out);
  });
  run_agreeing(race, out);
}

/// The first rank has a tenth more than its share, which the last one lacks.
void rebalance(Race& race) {
  World const world(race);
  int64_t const n = race.size, extra = n / 10;
  int64_t const own = n + (world.rank == 0 ? extra : world.rank == world.size - 1 ? -extra : 0);
  auto const in = items_of(world, own);
  Vector<double> const out("out", n);
  Upsweep::MigrationPlan<> plan;
  race.enter("Upsweep", [&] {
    Upsweep::plan_rebalance(world.ranks, own, plan);
    Upsweep::migrate(world.ranks, plan, in, out);
  });
  AllToAll<double> messages(world, n + extra);
  race.enter("MPI_Alltoallv", [&] {
    int64_t const first = world.sum_of_lower_ranks(int(own));
    for (int rank = 0; rank < world.size; ++rank) {
      auto const within_share = [&](int64_t i) { return std::clamp(i, n * rank, n * (rank + 1)); };
      messages.sent[rank] = int(within_share(first + own) - within_share(first));
    }
    messages.trade_counts();
    messages.trade(in, out);
  });
  run_agreeing(race, out);
}

void fetch(Race& race) {
  World const world(race);
  int64_t const n = race.size;
  auto const owners = mostly_own(world, n);
  auto const indices = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return i ^ scramble(i) % 64; });
  auto const in = items_of(world, n);
  Vector<double> const out("out", n), answers("answers", n), arrived("arrived", n);
  Upsweep::MigrationPlan<> plan;
  race.enter("Upsweep", [&] {
    Upsweep::plan_fetch(world.ranks, owners, indices, plan);
    Upsweep::migrate(world.ranks, plan, in, out);
  });
  Vector<int> const list("list", n), asked("asked", n), wanted("wanted", n);
  AllToAll<int> requests(world, n);
  AllToAll<double> replies(world, n);
  auto const put_in_place = KOKKOS_LAMBDA(int k) { out(list(k)) = arrived(k); };
  race.enter("MPI_Alltoallv", [&] {
    list_by_rank(owners, list, requests.sent);
    gather_by_hand(n, indices, list, asked);
    requests.trade_counts();
    gather_by_hand(requests.trade(asked, wanted), in, wanted, answers);
    replies.sent = requests.received;
    replies.received = requests.sent;
    replies.trade(answers, arrived);
    Kokkos::parallel_for(n, put_in_place);
  });
  run_agreeing(race, out);
}

void add_plans(std::string const& suffix) {
  add_sizes("plan_migration and migrate" + suffix, 1 << 24, migration);
  add_sizes("plan_rebalance and migrate" + suffix, 1 << 24, rebalance);
  add_sizes("plan_fetch and migrate" + suffix, 1 << 24, fetch);
}

}  // namespace Bench
