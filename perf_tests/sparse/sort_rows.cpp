// SPDX-License-Identifier: BSD-3-Clause
#include <KokkosSparse_SortCrs.hpp>
#include <Upsweep_Sparse.hpp>
#include <support/by_hand.hpp>

namespace Bench {

/// A value follows from its column, since the peer's sort is not stable.
void sort_rows(Race& race, Segments const& rows) {
  using Matrix = KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, int>;
  int64_t const entries = race.size;
  auto const count = int(rows.count);
  auto const given = tabulate<int>(
      entries, KOKKOS_LAMBDA(int64_t i) { return scramble(i) % count; });
  Vector<int> const columns("columns", entries);
  Vector<double> const values("values", entries);
  Matrix const matrix("matrix", count, count, entries, values, rows.offsets, columns);
  auto const restore = KOKKOS_LAMBDA(int64_t i) { values(i) = columns(i) = given(i); };
  race.prepare = [&] { Kokkos::parallel_for(Range(0, entries), restore); };
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::sort_rows(ws, matrix); });
  race.enter(
      "sort_crs_matrix", [&] { KokkosSparse::sort_crs_matrix(Exec(), matrix); },
      within(on_gpu ? 0.5 : 0));
  run_agreeing(race, columns, values);
}

void rows_of_27(Race& race) { sort_rows(race, segments_between(race.size, 27, 27)); }

/// The share of rows that are longer than `n` falls as `n^-1.5`.
void power_law(Race& race) {
  sort_rows(race, Segments::make(
                      race.size, race.size / 8, KOKKOS_LAMBDA(int64_t s) {
                        return 8 / Kokkos::pow((scramble(s) + 1.) / 0x1p32, 1 / 1.5);
                      }));
}

template <class Graph>
struct AreSameOffsets {
  Vector<int> expected;
  Upsweep::OneToMany<int> rows;
  Graph graph;

  KOKKOS_FUNCTION bool operator()(int64_t r) const {
    return graph.row_map(r) == expected(r) && rows.offsets()(r) == expected(r);
  }
};

/// The offsets are converted and the entries are shared, so a copy of the offsets is the yardstick.
void convert(Race& race, bool is_to_graph) {
  using Graph =
      KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, int>::StaticCrsGraphType;
  Segments const segments = segments_between(race.size, 27, 27);
  Upsweep::Workspace const ws{Exec()};
  Upsweep::OneToMany<int> rows;
  Upsweep::group_by_key(ws, segments.keys, segments.count, rows);
  Graph graph;
  Upsweep::to_graph(ws, rows, graph);
  race.enter("Upsweep", [&] {
    if (is_to_graph) return void(Upsweep::to_graph(ws, rows, graph));
    Upsweep::from_graph(ws, graph, rows);
  });
  race.enter_copy(12 * segments.count);
  race.run([&] {
    return all_of(segments.count + 1, AreSameOffsets<Graph>{segments.offsets, rows, graph});
  });
}

void add_cases() {
  constexpr int64_t large = on_gpu ? 1 << 26 : 1 << 23;
  add_sizes("sort_rows, 27 each", large, rows_of_27);
  add_sizes("sort_rows, a power law", large, power_law);
  add_sizes("to_graph", large, [](Race& race) { convert(race, true); });
  add_sizes("from_graph", large, [](Race& race) { convert(race, false); });
}

}  // namespace Bench
