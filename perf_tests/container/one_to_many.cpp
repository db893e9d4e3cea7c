// SPDX-License-Identifier: BSD-3-Clause
// The builds of a `OneToMany` other than a grouping, beside counting and filling with atomics.

#include <Upsweep_OneToMany.hpp>
#include <support/by_hand.hpp>
#include <support/sizes.hpp>

namespace Bench {

/// Rows in CSR form, in the order in which the threads arrive.
struct ByAtomics {
  ByAtomics(int rows, int64_t items) : ends("ends", rows), content("content", items) {}

  /// `pairs(i, add)` calls `add(row, item)`.
  template <class Pairs>
  void build(int64_t n, Pairs const& pairs) const {
    auto const next = ends, items = content;
    Kokkos::deep_copy(Exec(), next, 0);
    Kokkos::parallel_for(
        n,
        KOKKOS_LAMBDA(int i) { pairs(i, [&](int row, int) { Kokkos::atomic_inc(&next(row)); }); });
    Kokkos::parallel_scan(Range(0, next.size()), ScanBody<int>{next, next});
    Kokkos::parallel_for(
        n, KOKKOS_LAMBDA(int i) {
          pairs(i, [&](int row, int item) { items(Kokkos::atomic_fetch_inc(&next(row))) = item; });
        });
  }

  Vector<int> ends, content;
};

/// Does not depend on the order within a row.
template <class Ends>
std::uint64_t digest_of_rows(Ends const& ends, Vector<int> const& content) {
  return digest(tabulate<unsigned>(
      ends.size(), KOKKOS_LAMBDA(int64_t r) {
        unsigned sum = 0;
        for (int64_t k = r > 0 ? ends(r - 1) : 0; k < ends(r); ++k) sum += scramble(content(k));
        return sum;
      }));
}

/// Races `build(rows)` with the atomics' build of the same `pairs`.
template <class Build, class Pairs>
void race_atomics(Race& race, int rows, int64_t n, Build const& build, Pairs const& pairs) {
  Upsweep::OneToMany<int> result;
  ByAtomics const peer(rows, race.size);
  peer.build(n, pairs);
  std::uint64_t const expected = digest_of_rows(peer.ends, peer.content);
  race.enter("Upsweep", [&] { build(result); });
  race.enter_unverified("atomics", [&] { peer.build(n, pairs); });
  race.run([&] {
    auto const ends = Kokkos::subview(result.offsets(), std::pair(1, rows + 1));
    return digest_of_rows(ends, result.content()) == expected;
  });
}

struct EntriesOfRow {
  Upsweep::OneToMany<int> matrix;

  template <class Add>
  KOKKOS_FUNCTION void operator()(int r, Add const& add) const {
    for (int const column : matrix.row(r)) add(column, r);
  }
};

/// A band matrix with 16 entries in a row.
void transpose(Race& race) {
  auto const rows = int(race.size / 16);
  Upsweep::OneToMany<int> const matrix(
      tabulate<int64_t>(
          rows + 1, KOKKOS_LAMBDA(int64_t r) { return 16 * r; }),
      tabulate<int>(
          race.size, KOKKOS_LAMBDA(int64_t k) { return (k / 16 + scramble(k) % 200) % rows; }));
  Upsweep::Workspace const ws{Exec()};
  race_atomics(
      race, rows, rows, [&](auto& out) { Upsweep::transpose(ws, matrix, rows, out); },
      EntriesOfRow{matrix});
}

struct KeyOfItem {
  Vector<int> keys;

  template <class Add>
  KOKKOS_FUNCTION void operator()(int i, Add const& add) const {
    add(keys(i), i);
  }
};

void count_and_fill(Upsweep::Workspace<> const& ws, Vector<int> const& keys, int num_rows,
                    Upsweep::OneToMany<int>& rows) {
  rows.zero(ws, num_rows);
  Kokkos::parallel_for(
      keys.size(), KOKKOS_LAMBDA(int i) { rows.count(keys(i)); });
  rows.finalize(ws);
  Kokkos::parallel_for(
      keys.size(), KOKKOS_LAMBDA(int i) { rows.fill(keys(i), i); });
}

void own_kernels(Race& race, bool sorts) {
  auto const rows = int(race.size / 16);
  auto const keys = keys_of({race.size, rows});
  Upsweep::Workspace const ws{Exec()};
  auto const build = [&](auto& out) {
    count_and_fill(ws, keys, rows, out);
    if (sorts) out.sort_rows(ws);
  };
  race_atomics(race, rows, race.size, build, KeyOfItem{keys});
}

void add_cases() {
  constexpr int64_t large = on_gpu ? 1 << 26 : 1 << 23;
  add_sizes("transpose", large, transpose);
  add_sizes("count, finalize and fill", large, [](Race& race) { own_kernels(race, false); });
  add_sizes("count, finalize, fill and sort_rows", large,
            [](Race& race) { own_kernels(race, true); });
}

}  // namespace Bench
