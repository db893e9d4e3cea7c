// SPDX-License-Identifier: BSD-3-Clause
// OneToMany and SparseMap, in storage that earlier trials have used.

#include <contract/cases/folds.hpp>
#include <map>
#include <support/rows.hpp>

namespace Testing {

/// A check that `rows` still holds what it holds now.
inline std::function<void()> still(Upsweep::OneToMany<int> const& rows) {
  return [&rows, offsets = to_host(rows.offsets()), content = to_host(rows.content())] {
    EXPECT_TRUE(holds(rows.offsets(), offsets));
    EXPECT_TRUE(holds(rows.content(), content));
  };
}

inline std::function<void()> still(Upsweep::SparseMap<int, Affine> const& map) {
  return [&map, keys = to_host(map.keys()), values = to_host(map.values())] {
    EXPECT_TRUE(holds(map.keys(), keys));
    EXPECT_TRUE(holds(map.values(), values));
  };
}

/// Gives `rows` something to lose.
inline void start_small(Site& site, Upsweep::OneToMany<int>& rows) {
  Upsweep::group_by_key(site.workspace, to_device<int>({1, 0, 1}), 2, rows);
  site.exec.fence();
}

template <class... Options>
void try_grouping(Trial& t) {
  Site& site = t.site;
  auto const& where = site.workspace;
  int64_t const num_rows = t.magnitude(t.n);
  auto items = t.integers(t.n, -t.between(0, 1), num_rows - 1);
  if (t.one_in(4)) std::sort(items.begin(), items.end());
  Lists const expected = lists_by_key(items, num_rows);
  Guarded<int, Packed> const keys(t, items), counts(t, num_rows + 1);

  start_small(site, site.rows);
  t.call<Packed>(
      [&] {
        Upsweep::group_by_key(where, keys.view(), num_rows, site.rows, DropNegative{},
                              Options{}...);
      },
      still(site.rows));
  EXPECT_TRUE(lists_of(site.rows) == expected);

  start_small(site, site.columns);
  t.call<Packed>([&] { Upsweep::transpose(where, site.rows, t.n, site.columns, Options{}...); },
                 still(site.columns));
  std::vector<int64_t> offsets{0};
  for (int key : items) offsets.push_back(offsets.back() + int(key >= 0));
  std::erase(items, -1);
  EXPECT_TRUE(holds(site.columns.offsets(), offsets));
  EXPECT_TRUE(holds(site.columns.content(), items));

  t.call<Packed>([&] {
    Upsweep::histogram(where, keys.view(), num_rows, counts.view(), DropNegative{}, Options{}...);
  });
  std::vector<int> lengths(num_rows);
  for (int key : items) ++lengths[key];
  EXPECT_TRUE(counts.has(lengths));
}

/// Row `r` holds the indices of segment `r`.
struct ListSegment {
  int const* offsets;
  KOKKOS_FUNCTION void operator()(int64_t r, Upsweep::RowWriter<int>& add) const {
    for (int i = offsets[r]; i < offsets[r + 1]; ++i) add(i);
  }
};

void try_build_rows(Trial& t) {
  auto& rows = t.site.rows;
  auto const offsets = t.offsets(true);
  auto const padding = Upsweep::padded_to(t.between(0, 9));
  Guarded<int, Packed> const marks(t, offsets);
  start_small(t.site, rows);
  t.call<Packed>(
      [&] {
        Upsweep::build_rows(t.site.workspace, offsets.size() - 1, ListSegment{marks.data()}, rows,
                            padding);
      },
      still(rows));
  EXPECT_TRUE(holds(rows.offsets(), {offsets.begin(), offsets.end()}));
  EXPECT_TRUE(holds(rows.content(), indices_below(t.n)));
}

struct FillRows {
  Upsweep::OneToMany<int> rows;
  int const* keys;
  KOKKOS_FUNCTION void operator()(int64_t i) const { rows.fill(keys[i], i); }
};

struct AppendRows {
  Upsweep::OneToMany<int> rows;
  KOKKOS_FUNCTION void operator()(int64_t) const {
    int const items[] = {7, 8};
    rows.append(items, 2);
  }
};

template <class Body>
void run_on(Site const& site, int64_t n, Body const& body) {
  Upsweep::Impl::for_each_index("a user's kernel", site.exec, n, body);
  site.exec.fence();
}

void try_rows_from_kernels(Trial& t) {
  auto const& where = t.site.workspace;
  auto& rows = t.site.rows;
  int64_t const num_rows = t.magnitude(t.n);
  auto const items = t.integers(t.n, 0, num_rows - 1);
  std::vector<int> lengths(num_rows);
  for (int key : items) ++lengths[key];
  Guarded<int, Packed> const keys(t, items), counts(t, lengths);
  start_small(t.site, rows);
  t.call<Packed>([&] { rows.zero(where, num_rows); }, still(rows));
  t.call<Packed>([&] { rows.add_counts(where, counts.view()); });
  t.call<Packed>([&] { EXPECT_EQ(rows.finalize(where).items, t.n); });
  run_on(t.site, t.n, FillRows{rows, keys.data()});
  t.call<Packed>([&] { rows.check_fill(where); });
  t.call<Packed>([&] { rows.sort_rows(where); }, still(rows));
  EXPECT_TRUE(lists_of(rows) == lists_by_key(items, num_rows));

  t.call<Packed>([&] { rows.zero(where, num_rows, 2 * num_rows); }, still(rows));
  run_on(t.site, num_rows, AppendRows{rows});
  t.call<Packed>([&] { EXPECT_TRUE(rows.finalize_append(where).fits); });
  EXPECT_TRUE(lists_of(rows) == Lists(num_rows, {7, 8}));
}

using Entries = std::map<int, Affine>;

inline void expect_entries(Upsweep::SparseMap<int, Affine> const& map, Entries const& entries) {
  std::vector<int> keys;
  std::vector<Affine> values;
  for (auto const& [key, value] : entries) {
    keys.push_back(key);
    values.push_back(value);
  }
  EXPECT_TRUE(holds(map.keys(), keys));
  EXPECT_TRUE(holds(map.values(), values));
}

struct AppendUpdates {
  Upsweep::InsertBuffer<int, Affine> inserts;
  Upsweep::EraseBuffer<int> erasures;
  int const* keys;
  Affine const* values;
  int const* unwanted;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    inserts.append(i % 3, keys[i], values[i], i);
    if (i % 4 == 0) erasures.append(i % 3, unwanted[i]);
  }
};

/// Inserts and erases in batches, and then through buffers.
void try_map(Trial& t) {
  Site& site = t.site;
  auto const& where = site.workspace;
  auto& map = site.map;
  int64_t const n = t.n / 4;  // the oracle is slow
  int64_t const range = t.magnitude(4 * n);
  Entries entries;
  map.clear();
  for (bool buffered : {false, true}) {
    auto const batch = t.integers(n, -range, range);
    auto const maps = draw_items<Maps>(t, n);
    auto const doomed = t.integers(n, -range, range);
    Guarded<int, Packed> const keys(t, batch), unwanted(t, doomed);
    Guarded<Affine, Packed> const values(t, maps);
    if (buffered) {
      t.call<Packed>([&] { map.reserve(where, 2 * n); }, still(map));
      t.call<Packed>([&] { site.inserts.reset(where, 3, n / 3 + 1); });
      t.call<Packed>([&] { site.erasures.reset(where, 3, n / 3 + 1); });
      run_on(
          site, n,
          AppendUpdates{site.inserts, site.erasures, keys.data(), values.data(), unwanted.data()});
      t.call<Packed>([&] { EXPECT_TRUE(map.flush(where, site.inserts, Maps::option()).fits); },
                     still(map));
      t.call<Packed>([&] { EXPECT_TRUE(map.flush(where, site.erasures).fits); }, still(map));
    } else {
      t.call<Packed>([&] { map.insert(where, keys.view(), values.view(), Maps::option()); },
                     still(map));
      t.call<Packed>([&] { map.erase(where, unwanted.view()); }, still(map));
    }
    for (int64_t i = 0; i < n; ++i) {
      Affine& stored = entries.try_emplace(batch[i], Maps::identity()).first->second;
      stored = Maps{}(stored, maps[i]);
    }
    for (int64_t i = 0; i < n; i += buffered ? 4 : 1) entries.erase(doomed[i]);
    expect_entries(map, entries);
  }

  auto const queries = t.integers(n, -range, range);
  auto const stored = to_host(map.keys());
  std::vector<int> positions(n, -1);
  std::vector<Affine> answers(n, map.background());
  for (int64_t q = 0; q < n; ++q) {
    if (!entries.contains(queries[q])) continue;
    positions[q] = int(std::lower_bound(stored.begin(), stored.end(), queries[q]) - stored.begin());
    answers[q] = entries[queries[q]];
  }
  Guarded<int, Packed> const asked(t, queries), found(t, n + 1);
  Guarded<Affine, Packed> const looked_up(t, n + 1);
  t.call<Packed>([&] { map.find(where, asked.view(), found.view()); });
  EXPECT_TRUE(found.has(positions));
  t.call<Packed>([&] { map.lookup(where, asked.view(), looked_up.view()); });
  EXPECT_TRUE(looked_up.has(answers));
}

void try_deferred_map(Trial& t) {
  auto const& where = t.site.workspace;
  auto& map = t.site.map;
  int64_t const n = t.n / 4;
  int64_t const range = t.magnitude(4 * n);
  auto const batch = t.integers(n, -range, range);
  auto const maps = draw_items<Maps>(t, n);
  auto const doomed = t.integers(n, -range, range);
  Guarded<int, Packed> const keys(t, batch), unwanted(t, doomed);
  Guarded<Affine, Packed> const values(t, maps);
  map.reserve(where, n);
  t.call<Packed>([&] { map.clear(where); }, still(map));
  Entries entries;
  for (int round = 0; round < 2; ++round) {
    t.call<Packed>(
        [&] { map.insert(where, keys.view(), values.view(), Maps::option(), Upsweep::deferred); },
        still(map));
    t.call<Packed>([&] { map.erase(where, unwanted.view(), Upsweep::deferred); }, still(map));
    for (int64_t i = 0; i < n; ++i) {
      Affine& stored = entries.try_emplace(batch[i], Maps::identity()).first->second;
      stored = Maps{}(stored, maps[i]);
    }
    for (int key : doomed) entries.erase(key);
  }
  where.check();
  expect_entries(map, entries);
}

void try_map_copy(Trial& t) {
  Site& site = t.site;
  auto const maps = draw_items<Maps>(t, t.n);
  site.map.clear();
  site.map.insert(site.workspace, to_device(indices_below(t.n)), to_device(maps), Maps::option());
  t.call<Packed>([&] { site.map_copy.assign(site.workspace, site.map); }, still(site.map_copy));
  EXPECT_TRUE(holds(site.map_copy.keys(), indices_below(t.n)));
  EXPECT_TRUE(holds(site.map_copy.values(), maps));
}

Cases container_cases() {
  return {{"grouping", try_grouping<>},
          {"grouping_portable", try_grouping<Portable>},
          {"build_rows", try_build_rows},
          {"rows_from_kernels", try_rows_from_kernels},
          {"sparse_map", try_map},
          {"sparse_map_deep_copy", try_map_copy},
          {"sparse_map_deferred", try_deferred_map}};
}

}  // namespace Testing
