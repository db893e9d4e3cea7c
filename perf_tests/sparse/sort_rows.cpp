#include <KokkosSparse_SortCrs.hpp>
#include <Upsweep_Sparse.hpp>
#include <support/by_hand.hpp>

namespace Bench {

constexpr int64_t entries = on_gpu ? 1 << 26 : 1 << 22;

/// A value follows from its column, since the peer's sort is not stable.
void sort_rows(Race& race, Segments const& rows) {
  using Matrix = KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, int>;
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

void rows_of_27(Race& race) { sort_rows(race, segments_between(entries, 27, 27)); }

/// The share of rows that are longer than `n` falls as `n^-1.5`.
void power_law(Race& race) {
  sort_rows(race, Segments::make(
                      entries, entries / 8, KOKKOS_LAMBDA(int64_t s) {
                        return 8 / Kokkos::pow((scramble(s) + 1.) / 0x1p32, 1 / 1.5);
                      }));
}

void add_cases() {
  add_case("sort_rows, 27 each", rows_of_27);
  add_case("sort_rows, a power law", power_law);
}

}  // namespace Bench
