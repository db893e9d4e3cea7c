// SPDX-License-Identifier: BSD-3-Clause
// Pairs within a cutoff.

#include <contract/guarded.hpp>
#include <support/pairs.hpp>

namespace Testing {

void try_pairs(Trial& t) {
  using namespace Upsweep;
  auto const& ws = t.site.workspace;
  std::mt19937_64 engine(t.bits());
  int64_t const n = std::min<int64_t>(t.n, 600);  // the oracle is slow
  // A crowd has more words of pairs than a GPU's thread can hold.
  bool const is_crowd = t.one_in(3);
  Box<3> const box = is_crowd ? Box<3>{.high = {1.2, 1.1, 2.3}, .periodic = {true, true, false}}
                              : random_box<3>(engine, 7);
  auto const points = random_cloud<3>(engine, box, n);
  int64_t const own = t.between(0, std::min<int64_t>(n, 300));
  Lists const expected = without_images(all_pairs(points, box, 1, own));
  Guarded<Kokkos::Array<double, 3>, Packed> const x(t, points);

  t.call<Packed>([&] { find_pairs(ws, x.view(), box, 1, t.site.rows, owned(own)); });
  Lists found = lists_of(t.site.rows);
  EXPECT_TRUE(each_sorted(found) == expected);

  int64_t const width = t.magnitude(1000);
  for (auto& row : found) row.resize(std::min<int64_t>(std::ssize(row), width));
  using Table = Kokkos::View<int**, Kokkos::LayoutStride, Exec::memory_space>;
  for (bool by_rows : {true, false}) {
    auto const items = filled(own * width, -1);
    auto const table = padded_rows(
        filled(own, 0), Table(items.data(), Kokkos::LayoutStride(own, by_rows ? width : 1, width,
                                                                 by_rows ? 1 : own)));
    t.call<Packed>(
        [&] { find_pairs(ws, x.view(), box, 1, table, owned(own), what_fits, deferred); });
    EXPECT_TRUE(lists_of(table) == found);
  }
  ws.check();
}

Cases pair_cases() { return {{"pairs", try_pairs}}; }

}  // namespace Testing
