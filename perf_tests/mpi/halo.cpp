// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/by_hand.hpp>

namespace Bench {

/// A hash of the rows of a View from `first` up to `end`, in any order.
template <class View>
std::uint64_t hash_of_rows(View const& view, int64_t first, int64_t end) {
  auto const* const words = reinterpret_cast<std::uint32_t const*>(view.data());
  int64_t const row = view.stride(0) * sizeof(*view.data()) / 4;
  std::uint64_t hash = 0;
  Kokkos::parallel_reduce(
      Range(first, end),
      KOKKOS_LAMBDA(int64_t i, std::uint64_t & sum) {
        int64_t own = 0;
        for (int64_t w = 0; w < row; ++w) own = scramble(own << 30 ^ words[i * row + w]);
        sum += own;
      },
      hash);
  return hash;
}

/// The hash of the ghosts in some Views, which are then overwritten.
template <class... Views>
std::uint64_t take_ghosts(int64_t first, int64_t ghosts, Views const&... views) {
  std::uint64_t const hash = (hash_of_rows(views, first, first + ghosts) + ...);
  (Kokkos::deep_copy(rows_from(views, first), 0), ...);
  return hash;
}

Upsweep::MigrationPlan<> halo_of(Slab const& slab) {
  return Upsweep::plan_halo(slab.world.ranks, slab.parts, slab.own_x(), Slab::width);
}

void forward_halo(Race& race) {
  Slab const slab(race, race.size);
  auto const halo = halo_of(slab);
  DirectHalo const by_hand(slab, halo);
  auto const ghosts = rows_from(slab.x, slab.n);
  auto const ours = [&](auto const&... options) {
    Upsweep::migrate(slab.world.ranks, halo, slab.x, ghosts, Upsweep::shifted(slab.box),
                     options...);
  };
  race.enter("Upsweep", [&] { ours(Upsweep::deferred); });
  race.enter(
      "by hand", [&] { by_hand.forward<true>(triples_of(slab.x), triples_of(ghosts)); },
      within(1.1));
  race.enter("by hand, in place",
             [&] { by_hand.forward<true>(triples_of(slab.x), triples_of(ghosts), true); });
  race.enter("ours with a round", ours);
  std::uint64_t const expected = take_ghosts(slab.n, AxisByAxis(slab).borders(), slab.x);
  race.run([&] { return take_ghosts(slab.n, halo.size(), slab.x) == expected; });
  slab.world.ranks.check();
}

void reverse_halo(Race& race) {
  Slab const slab(race, race.size);
  auto const halo = halo_of(slab);
  DirectHalo const by_hand(slab, halo);
  auto const f = slab.v, ghosts = rows_from(f, slab.n);
  // Whole numbers add up alike in any order.
  race.prepare = [&] { Kokkos::deep_copy(Exec(), f, 1); };
  auto const theirs = [&] { by_hand.reverse(triples_of(ghosts), triples_of(f)); };
  race.enter("Upsweep",
             [&] { Upsweep::migrate_back(slab.world.ranks, halo, ghosts, f, Upsweep::deferred); });
  race.enter("by hand", theirs, within(1.1));
  race.prepare();
  theirs();
  std::uint64_t const expected = hash_of_rows(f, 0, slab.n);
  race.run([&] { return hash_of_rows(f, 0, slab.n) == expected; });
  slab.world.ranks.check();
}

void five_arrays(Race& race) {
  Slab const slab(race, race.size);
  int64_t const n = slab.n;
  Kokkos::deep_copy(slab.v, slab.x);
  Kokkos::deep_copy(slab.type, 1 + slab.world.rank);
  Kokkos::deep_copy(slab.charge, 0.5);
  auto const halo = halo_of(slab);
  DirectHalo const by_hand(slab, halo);
  auto const atoms = Upsweep::fields(slab.x, slab.v, slab.id, slab.type, slab.charge);
  auto const ghosts = std::apply(
      [&](auto const&... views) { return Upsweep::fields(rows_from(views, n)...); }, atoms.views);
  auto const theirs = [&] {
    auto const send = [&](auto* items) { by_hand.forward<false>(items, items + n); };
    by_hand.forward<true>(triples_of(slab.x), triples_of(slab.x) + n);
    send(triples_of(slab.v));
    send(slab.id.data());
    send(slab.type.data());
    send(slab.charge.data());
  };
  race.enter("Upsweep", [&] {
    Upsweep::migrate(slab.world.ranks, halo, atoms, ghosts, Upsweep::shifted(slab.box),
                     Upsweep::deferred);
  });
  race.enter("five by hand", theirs, within(n == 4000 ? 0.6 : 0));
  auto const arrived = [&] {
    return take_ghosts(n, halo.size(), slab.x, slab.v, slab.id, slab.type, slab.charge);
  };
  theirs();
  std::uint64_t const expected = arrived();
  race.run([&] { return arrived() == expected; });
  slab.world.ranks.check();
}

void select_ghosts(Race& race) {
  Slab const slab(race, race.size);
  AxisByAxis const by_hand(slab), without_branches(slab, false);
  auto const own = slab.own_x(), ghosts = rows_from(slab.x, slab.n);
  Upsweep::MigrationPlan<> halo;
  int64_t count = 0;
  race.enter("Upsweep", [&] {
    Upsweep::plan_halo(slab.world.ranks, slab.parts, own, Slab::width, halo);
    Upsweep::migrate(slab.world.ranks, halo, own, ghosts, Upsweep::shifted(slab.box),
                     Upsweep::deferred);
    count = halo.size();
  });
  race.enter(
      "axis by axis", [&] { count = by_hand.borders(); }, within(0.7));
  race.enter(
      "axis by axis", [&] { count = without_branches.borders(); }, within(0.7));
  std::uint64_t const expected = take_ghosts(slab.n, by_hand.borders(), slab.x);
  race.run([&] { return take_ghosts(slab.n, count, slab.x) == expected; });
  slab.world.ranks.check();
}

void exchange_atoms(Race& race) {
  Slab const slab(race, race.size);
  auto const x = slab.x;
  auto const parts = slab.parts;
  // The atoms in a thin layer at each face have crossed it.
  double const low = slab.low(2), side = slab.side, top = slab.box.high[2];
  Kokkos::parallel_for(
      Range(0, slab.n), KOKKOS_LAMBDA(int64_t i) {
        double const z = low + (x(i, 2) - low - side * 0.005) / 0.99;
        x(i, 2) = z < 0 ? z + top : z >= top ? z - top : z;
      });
  Triples const start("start", slab.room);
  Vector<int64_t> const start_id("IDs at the start", slab.room);
  Kokkos::deep_copy(start, x);
  Kokkos::deep_copy(start_id, slab.id);
  race.prepare = [&] {
    Kokkos::deep_copy(Exec(), x, start);
    Kokkos::deep_copy(Exec(), slab.id, start_id);
  };

  AxisByAxis const by_hand(slab);
  auto const owners = Upsweep::generate(
      slab.n, KOKKOS_LAMBDA(int64_t i) {
        return parts.owner({x(i, 0), x(i, 1), x(i, 2)});
      });
  auto const peers = Upsweep::among(parts.neighbours(Slab::width));
  auto const atoms = Upsweep::fields(x, slab.v, slab.id);
  Upsweep::ExchangePlan<> plan;
  int64_t count = 0;
  race.enter("Upsweep", [&] {
    Upsweep::plan_exchange(slab.world.ranks, owners, plan, peers);
    Upsweep::exchange(slab.world.ranks, plan, atoms, Upsweep::deferred);
    count = plan.size();
  });
  race.enter(
      "axis by axis", [&] { count = by_hand.exchange(); }, within(0.8));
  auto const held = [&] { return hash_of_rows(x, 0, count) + hash_of_rows(slab.id, 0, count); };
  count = by_hand.exchange();
  std::uint64_t const expected = held();
  race.run([&] { return held() == expected; });
  slab.world.ranks.check();
}

void add_halos(std::string const& suffix, int ranks) {
  auto const add = [&](std::string const& name, int64_t atoms, void (*body)(Race&)) {
    add_case(name + ", " + std::to_string(atoms) + " atoms" + suffix, [=](Race& race) {
      race.size = atoms;
      race.has_targets = atoms <= 32000;
      body(race);
    });
  };
  add("halo of five arrays", 4000, five_arrays);
  for (int64_t const atoms : {32000, 256000}) {
    add("halo forward", atoms, forward_halo);
    add("halo reverse", atoms, reverse_halo);
    add("halo plan and first exchange", atoms, select_ghosts);
    if (ranks > 1) add("exchange of 1%", atoms, exchange_atoms);
  }
}

}  // namespace Bench
