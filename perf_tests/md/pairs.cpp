// SPDX-License-Identifier: BSD-3-Clause
// `find_pairs` on the melt after 100 steps, with its ghosts given. Every entrant's time includes
// its binning.

#include <Kokkos_Sort.hpp>
#include <Upsweep_Sort.hpp>

#include "melt.hpp"
#include "usual.hpp"

namespace Bench {

using NeighbourTable = Kokkos::View<int**>;

/// Rows in either form, as one kernel reads them.
struct AnyRows {
  int const* items = nullptr;
  int64_t const* offsets = nullptr;
  int const* counts = nullptr;
  int64_t row_stride = 0, stride = 1;

  static AnyRows of(Upsweep::OneToMany<int> const& rows) {
    return {rows.content().data(), rows.offsets().data()};
  }
  static AnyRows of(Vector<int> const& counts, NeighbourTable const& table) {
    return {table.data(), nullptr, counts.data(), int64_t(table.stride(0)),
            int64_t(table.stride(1))};
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(int i, Visit const& visit) const {
    int const* const row = items + (offsets != nullptr ? offsets[i] : i * row_stride);
    int const size = offsets != nullptr ? int(offsets[i + 1] - offsets[i]) : counts[i];
    for (int k = 0; k < size; ++k) visit(row[k * stride]);
  }
};

/// A hash of the pairs. Half lists may hold a pair in either row, so for them it is symmetric.
std::uint64_t hash_of(AnyRows const& rows, Atoms const& atoms, bool is_half) {
  std::uint64_t hash = 0;
  Kokkos::parallel_reduce(
      atoms.owned,
      KOKKOS_LAMBDA(int i, std::uint64_t& sum) {
        rows.for_each(i, [&](int j) {
          sum += is_half ? std::uint64_t(scramble(atoms.id(i))) * scramble(atoms.id(j))
                         : scramble(int64_t(i) << 32 | j);
        });
      },
      hash);
  MPI_Allreduce(MPI_IN_PLACE, &hash, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return hash;
}

/// Both ways to list the neighbours of the same atoms.
struct Lists {
  Lists(Race& race, int cells) : md(melt(race, cells, 100)), usual(md, false) {}

  template <class Rows, class... Options>
  void find(Rows&& out, Options const&... options) const {
    Upsweep::find_pairs(md.process.local, Md::part(md.atoms.x, 0, md.atoms.owned + md.atoms.ghosts),
                        md.distribution.parts.brick(), md.settings.reach(), out,
                        Upsweep::owned(md.atoms.owned), options...);
  }

  template <bool Half>
  Md::UsualSearch<Half> usual_search() const {
    double const reach = md.settings.reach();
    return {usual.grid, md.atoms.x, usual.bin_sizes, usual.bins, reach * reach};
  }

  template <bool Half>
  AnyRows find_as_usual() {
    usual.bin(md.atoms);
    list.build(md.atoms.owned, usual_search<Half>());
    return AnyRows::of(list.sizes, list.items);
  }

  Simulation md;
  Md::Usual usual;
  Md::PaddedList list;
  Upsweep::OneToMany<int> rows;
  Vector<int> counts{"counts", std::size_t(md.atoms.owned)};
  NeighbourTable table{"table", std::size_t(md.atoms.owned), 112};
};

template <bool Half>
void build(Race& race, int cells, bool is_padded) {
  Lists lists(race, cells);
  std::function<AnyRows()> built;
  auto const ours = [&](auto const&... options) {
    if (is_padded) {
      lists.find(Upsweep::padded_rows(lists.counts, lists.table), options...);
      built = [&] { return AnyRows::of(lists.counts, lists.table); };
    } else {
      lists.find(lists.rows, options...);
      built = [&] { return AnyRows::of(lists.rows); };
    }
  };
  race.enter("Upsweep", [&] {
    if constexpr (Half) {
      ours(Upsweep::half, Upsweep::newton);
    } else {
      ours();
    }
  });
  race.enter(
      "27 cells", [&] { built = [rows = lists.find_as_usual<Half>()] { return rows; }; },
      within(on_gpu ? 0 : 0.4));
  std::uint64_t const expected = hash_of(lists.find_as_usual<Half>(), lists.md.atoms, Half);
  race.run([&] { return hash_of(built(), lists.md.atoms, Half) == expected; });
}

/// Both entrants run the peer's search on bins that are there already, so only the appends differ.
void rows_from_a_search(Race& race, int cells) {
  Lists lists(race, cells);
  Atoms const atoms = lists.md.atoms;
  std::uint64_t const expected = hash_of(lists.find_as_usual<false>(), atoms, false);
  auto const search = lists.usual_search<false>();
  bool is_ours = false;
  race.enter("Upsweep", [&] {
    Upsweep::build_rows(lists.md.process.local, atoms.owned, search, lists.rows,
                        Upsweep::padded_to(96));
    is_ours = true;
  });
  race.enter(
      "padded list",
      [&] {
        lists.list.build(atoms.owned, search);
        is_ours = false;
      },
      within(on_gpu ? 0 : 1.1));
  race.run([&] {
    AnyRows const built =
        is_ours ? AnyRows::of(lists.rows) : AnyRows::of(lists.list.sizes, lists.list.items);
    return hash_of(built, atoms, false) == expected;
  });
}

bool is_permutation(Vector<int> const& order) {
  Vector<int> const seen("seen", order.size());
  return all_of(
      order.size(),
      KOKKOS_LAMBDA(int64_t k) { return Kokkos::atomic_fetch_inc(&seen(order(k))) == 0; });
}

/// The order alone, for atoms whose rebuild is due.
void spatial_order(Race& race, int cells) {
  Simulation const md = melt(race, cells, 39);
  Md::Usual const usual(md, true);
  auto const x = Md::part(md.atoms.x, 0, md.atoms.owned);
  Vector<int> order("order", x.size());
  race.enter("Upsweep", [&] {
    Upsweep::sort_by_cell(md.process.local, x, md.distribution.parts.brick(), md.distribution.width,
                          order);
  });
  Kokkos::BinSort<Vector<Md::Vec3>, Md::CellOfAtom, Exec::device_type, int> bins(Exec(), x,
                                                                                 {usual.grid});
  race.enter_unverified("BinSort", [&] {
    Kokkos::deep_copy(Exec(), bins.bin_count_atomic, 0);
    bins.create_permute_vector(Exec());
  });
  race.run([&] { return is_permutation(order); });
}

/// What the spatial order saves a later search.
void search_in_order(Race& race, int cells) {
  Lists lists(race, cells);
  Simulation& md = lists.md;
  int64_t const n = md.atoms.owned;
  auto const sorted = md.atoms.x;
  Vector<Md::Vec3> const shuffled("shuffled", sorted.size());
  Kokkos::deep_copy(shuffled, sorted);
  auto const random = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return scramble(i); });
  Upsweep::sort_by_key(md.process.local, random, Md::part(shuffled, 0, n));
  auto const search = [&](Vector<Md::Vec3> const& x) {
    md.atoms.x = x;
    lists.find(Upsweep::padded_rows(lists.counts, lists.table));
  };
  search(sorted);
  int const pairs = Upsweep::reduce(md.process.local, lists.counts);
  race.enter("Upsweep", [&] { search(sorted); });
  race.enter("in random order", [&] { search(shuffled); });
  race.run([&] { return Upsweep::reduce(md.process.local, lists.counts) == pairs; });
}

void sum_forces(AnyRows const& rows, Atoms const& atoms, Vector<Md::Vec3> const& forces) {
  Kokkos::parallel_for(
      atoms.owned, KOKKOS_LAMBDA(int i) {
        Md::Vec3 const here = atoms.x(i);
        Md::Vec3 f = {};
        rows.for_each(i, [&](int j) { f = f + Md::pair_force(here - atoms.x(j), 2.5); });
        forces(i) = f;
      });
}

bool are_close(Vector<Md::Vec3> const& a, Vector<Md::Vec3> const& b) {
  return all_of(
      a.size(), KOKKOS_LAMBDA(int64_t i) { return squared(a(i) - b(i)) < 1e-18; });
}

void force_loop(Race& race, int cells) {
  Lists lists(race, cells);
  Atoms const atoms = lists.md.atoms;
  lists.find(Upsweep::padded_rows(lists.counts, lists.table));
  lists.find(lists.rows);
  AnyRows const theirs = lists.find_as_usual<false>();
  Vector<Md::Vec3> const forces("forces", atoms.owned), expected("expected", atoms.owned);
  sum_forces(theirs, atoms, expected);
  race.enter("Upsweep", [&] { sum_forces(AnyRows::of(lists.counts, lists.table), atoms, forces); });
  race.enter("our rows in CSR form", [&] { sum_forces(AnyRows::of(lists.rows), atoms, forces); });
  race.enter(
      "27 cells", [&] { sum_forces(theirs, atoms, forces); }, within(1));
  race.run([&] { return are_close(forces, expected); });
}

/// Prints the scratch of a build in CSR form, which is all that it takes besides the rows.
void print_memory(Lists& lists) {
  lists.md.process.local.release();
  lists.find(lists.rows);
  auto const atoms = double(lists.md.atoms.owned);
  if (!lists.md.process.is_first()) return;
  std::printf("%.0f atoms take %.0f bytes each of scratch, and %.0f of rows\n", atoms,
              double(lists.md.process.local.bytes()) / atoms,
              4 * double(lists.rows.capacity()) / atoms + 8);
}

/// 43 cells along a side hold 9.94 times the atoms of 20.
void ten_times(Race& race, int scale) {
  Lists large(race, 43 * scale), small(race, 20 * scale);
  print_memory(large);
  print_memory(small);
  std::uint64_t const expected = hash_of(large.find_as_usual<false>(), large.md.atoms, false);
  race.enter("Upsweep", [&] { large.find(large.rows); });
  race.enter_unverified(
      "a tenth, ten times",
      [&] {
        for (int k = 0; k < 10; ++k) small.find(small.rows);
      },
      within(1.1));
  race.run([&] { return hash_of(AnyRows::of(large.rows), large.md.atoms, false) == expected; });
}

void add_pair_cases() {
  for (int cells : {20, 40, 100}) {
    if (!on_gpu && cells == 100) break;
    for (bool is_padded : {true, false}) {
      std::string const form = (is_padded ? ", padded" : ", CSR") + of_atoms(cells);
      add_case("pairs, full" + form, [=](Race& race) { build<false>(race, cells, is_padded); });
      add_case("pairs, half" + form, [=](Race& race) { build<true>(race, cells, is_padded); });
    }
    add_case("pairs by build_rows" + of_atoms(cells),
             [=](Race& race) { rows_from_a_search(race, cells); });
    add_case("sort_by_cell" + of_atoms(cells), [=](Race& race) { spatial_order(race, cells); });
    add_case("pairs after sort_by_cell" + of_atoms(cells),
             [=](Race& race) { search_in_order(race, cells); });
    add_case("forces over pairs" + of_atoms(cells), [=](Race& race) { force_loop(race, cells); });
  }
  constexpr int scale = on_gpu ? 2 : 1;
  add_case("pairs, ten times the atoms" + of_atoms(43 * scale),
           [=](Race& race) { ten_times(race, scale); });
}

}  // namespace Bench
