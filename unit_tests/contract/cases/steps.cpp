// SPDX-License-Identifier: BSD-3-Clause
// What a time step is made of: fields, folds by key, and calls that never wait.

#include <contract/cases/folds.hpp>
#include <support/rows.hpp>

namespace Testing {

/// Keys below `rows`: at random, nearly in order, or mostly in one row.
inline std::vector<int> draw_rows(Trial& t, int64_t rows) {
  auto keys = t.integers(t.n, 0, rows - 1);
  if (t.one_in(2)) {
    std::sort(keys.begin(), keys.end());
    for (int& key : keys) key = t.one_in(9) ? int(t.between(0, rows - 1)) : key;
  } else if (t.one_in(2)) {
    for (int& key : keys) key = t.one_in(3) ? key : int(rows / 2);
  }
  return keys;
}

/// Sums that round differently in each order.
struct RoundedSums : Sums<double> {
  static double item(std::uint64_t bits) { return 1 / (double(bits % 2001) - 1000.5); }
};

template <class Fold, class Form, class... Options>
void try_folding_scatter(Trial& t) {
  int64_t const rows = t.magnitude(t.one_in(4) ? 100000 : t.n);
  auto keys = draw_rows(t, rows);
  if (t.n > 0 && t.one_in(2)) keys[t.between(0, t.n - 1)] = -1;
  auto const items = draw_items<Fold>(t, t.n);
  auto expected = draw_items<Fold>(t, rows);
  Guarded<int, Form> const indices(t, keys);
  Guarded<typename Fold::Item, Form> const in(t, items), out(t, expected);
  t.call<Form>([&] {
    Upsweep::scatter(Form::where(t.site), in.view(), indices.view(), out.view(), Fold::option(),
                     DropNegative{}, Options{}...);
  });
  for (int64_t i = 0; i < t.n; ++i) {
    if (keys[i] >= 0) expected[keys[i]] = Fold{}(expected[keys[i]], items[i]);
  }
  EXPECT_TRUE(out.has(expected));
}

inline void try_fields(Trial& t) {
  using Point = Kokkos::Array<double, 3>;
  using Points = Kokkos::View<double* [3], Kokkos::LayoutRight, Exec::memory_space>;
  auto const& where = t.site.workspace;
  auto const ids = t.integers(t.n, 0, INT32_MAX);
  std::vector<Point> points;
  points.reserve(ids.size());
  for (int id : ids) points.push_back({id + 0.25, id + 0.5, id + 0.75});
  auto order = indices_below(t.n);
  std::shuffle(order.begin(), order.end(), std::mt19937(t.bits()));
  Guarded<int, Packed> const indices(t, order), id(t, ids), other_id(t, t.n + 1);
  Guarded<Point, Packed> const x(t, points), other_x(t, t.n);
  auto const rows = [&](auto const& items) {
    return Points(reinterpret_cast<double*>(items.data()), t.n);
  };

  bool const in_place = t.one_in(2);
  auto const& to_x = in_place ? x : other_x;
  auto const& to_id = in_place || t.one_in(4) ? id : other_id;
  auto const moved = Upsweep::fields(rows(to_x), to_id.view());
  t.call<Packed>([&] {
    Upsweep::gather(where, Upsweep::fields(rows(x), id.view()), indices.view(), moved, Deferred{});
  });
  EXPECT_TRUE(to_x.has(picked(points, order)));
  EXPECT_TRUE(to_id.has(picked(ids, order)));

  Upsweep::Fields<Exec::memory_space> listed;
  listed.add(rows(to_x)).add(to_id.view());
  t.call<Packed>([&] { Upsweep::scatter(where, listed, indices.view(), listed, Deferred{}); });
  EXPECT_TRUE(to_x.has(points));
  EXPECT_TRUE(to_id.has(ids));
}

struct IsBelow {
  int limit;
  KOKKOS_FUNCTION bool operator()(int x) const { return x < limit; }
};

/// Each call takes its count from the one before.
inline void try_chain(Trial& t) {
  using namespace Upsweep;
  auto const& ws = t.site.workspace;
  int64_t const rows = t.magnitude(t.n);
  auto keys = draw_rows(t, rows);
  IsBelow const is_kept{int(t.between(0, rows))};
  Guarded<int, Packed> const in(t, keys), kept(t, t.n), sums(t, t.n), counts(t, rows),
      sorted(t, t.n);
  Guarded<int64_t, Packed> const number(t, 1);
  Scalar<int64_t> const count(number.data());
  std::erase_if(keys, std::not_fn(is_kept));

  t.call<Packed>([&] { select(ws, in.view(), kept.view(), is_kept, total(count)); });
  auto const taken = take(kept.view(), count);

  t.call<Packed>([&] { inclusive_scan(ws, taken, sums.view(), BitXor{}); });
  auto expected = keys;
  std::inclusive_scan(keys.begin(), keys.end(), expected.begin(), std::bit_xor<>());
  EXPECT_TRUE(sums.has(expected));

  Lists const lists = lists_by_key(keys, rows);
  t.call<Packed>([&] { histogram(ws, taken, rows, counts.view(), deferred); });
  expected.clear();
  for (auto const& list : lists) expected.push_back(int(list.size()));
  EXPECT_TRUE(counts.has(expected));

  t.call<Packed>([&] { group_by_key(ws, taken, rows, t.site.rows, deferred); });
  t.call<Packed>(
      [&] { gather(ws, taken, t.site.rows.content(deferred), sorted.view(), deferred); });
  EXPECT_TRUE(lists_of(t.site.rows) == lists);
  EXPECT_TRUE(sorted.has(picked(keys, stable_order(keys))));

  t.call<Packed>([&] { sort(ws, taken); });
  EXPECT_TRUE(kept.has(picked(keys, stable_order(keys))));
  ws.check();
}

Cases step_cases() {
  return {{"fold_ints", try_folding_scatter<Sums<int>, Packed, Deferred>},
          {"fold_doubles", try_folding_scatter<RoundedSums, Packed, Deferred>},
          {"fold_portable", try_folding_scatter<Maps, Spread, Portable>},
          {"fields", try_fields},
          {"chain", try_chain}};
}

}  // namespace Testing
