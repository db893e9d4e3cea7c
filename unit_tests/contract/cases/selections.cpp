// SPDX-License-Identifier: BSD-3-Clause
// The calls whose output's length the data decides.

#include <contract/cases/folds.hpp>

namespace Testing {

/// Keeps a share of all values, in 128ths.
struct KeepsShare {
  int share;
  KOKKOS_FUNCTION bool operator()(int64_t x) const {
    return int(std::uint64_t(x) * 0x9E3779B97F4A7C15U >> 57) < share;
  }
};

inline KeepsShare draw_predicate(Trial& t) {
  int const few = int(t.magnitude(129)) - 1;
  return {t.one_in(2) ? few : 128 - few};
}

template <class T, class Form, class... Options>
void try_select(Trial& t) {
  auto const& where = Form::where(t.site);
  auto const keeps = draw_predicate(t);
  auto const items = draw_items<Maxima<T>>(t, t.n);
  std::vector<T> kept, rejected;
  for (T item : items) (keeps(item) ? kept : rejected).push_back(item);
  auto const count = int64_t(kept.size());
  for (bool partitions : {false, true}) {
    if (partitions) kept.insert(kept.end(), rejected.begin(), rejected.end());
    Guarded<T, Form> const in(t, items), apart(t, partitions ? t.n + 1 : t.room_for(count));
    auto const& out = t.one_in(3) ? in : apart;
    t.call<Form>([&] {
      EXPECT_EQ(partitions ? Upsweep::partition(where, in.view(), out.view(), keeps, Options{}...)
                           : Upsweep::select(where, in.view(), out.view(), keeps,
                                             Upsweep::what_fits, Options{}...),
                count);
    });
    EXPECT_TRUE(out.has(kept)) << partitions;
  }
}

void try_indices(Trial& t) {
  auto const& where = t.site.workspace;
  auto const leaves = draw_predicate(t);
  std::vector<int> leavers, fillers;
  for (int i = 0; i < t.n; ++i) {
    if (leaves(i)) leavers.push_back(i);
  }
  auto const count = int64_t(leavers.size());
  for (int64_t i = t.n - 1; i >= t.n - count; --i) {
    if (!leaves(i)) fillers.push_back(int(i));
  }
  fillers.resize(count, -1);

  int64_t const room = t.room_for(count);
  Guarded<int, Packed> const indices(t, room), holes(t, room), movers(t, room);
  t.call<Packed>([&] {
    EXPECT_EQ(Upsweep::select_indices(where, t.n, indices.view(), leaves, Upsweep::what_fits),
              count);
  });
  EXPECT_TRUE(indices.has(leavers));
  t.call<Packed>([&] {
    EXPECT_EQ(
        Upsweep::backfill(where, t.n, holes.view(), movers.view(), leaves, Upsweep::what_fits),
        count);
  });
  EXPECT_TRUE(holes.has(leavers));
  EXPECT_TRUE(movers.has(fillers));
}

void try_missing(Trial& t) {
  auto const& where = t.site.workspace;
  int64_t const lowest = -t.magnitude(100);
  auto const index = t.integers(t.n, lowest, t.magnitude(100));
  auto const parents = t.integers(t.n, 0, 1000);
  std::vector<int> carried, kept_parents, missing, positions(t.n, -1);
  for (int i = 0; i < t.n; ++i) {
    if (index[i] < 0) continue;
    positions[i] = int(carried.size());
    missing.push_back(i - positions[i]);
    carried.push_back(index[i]);
    kept_parents.push_back(parents[i]);
  }
  auto const count = int64_t(carried.size());
  int64_t const room = t.room_for(count);
  Guarded<int, Packed> const in(t, index), of(t, parents), carry(t, room), parents_out(t, room),
      places(t, t.n + 1), before(t, room);
  t.call<Packed>([&] {
    EXPECT_EQ(Upsweep::compact_index(where, in.view(), of.view(), carry.view(), parents_out.view(),
                                     places.view(), Upsweep::what_fits),
              count);
  });
  EXPECT_TRUE(carry.has(carried));
  EXPECT_TRUE(parents_out.has(kept_parents));
  EXPECT_TRUE(places.has(positions));
  t.call<Packed>([&] {
    EXPECT_EQ(Upsweep::count_missing_before(where, in.view(), before.view(), Upsweep::what_fits),
              count);
  });
  EXPECT_TRUE(before.has(missing));
}

/// Adds, to show a result that comes twice.
struct NoteResult {
  int64_t* out;
  KOKKOS_FUNCTION static int64_t code(int64_t i, int64_t k) { return (i << 32) + k + 1; }
  KOKKOS_FUNCTION void operator()(int64_t i, int64_t k, int64_t position) const {
    Kokkos::atomic_add(out + position, code(i, k));
  }
};

template <class Form, class... Options>
void try_expand(Trial& t) {
  auto const offsets = t.offsets(true);
  std::vector<int> counts;
  std::vector<int64_t> expected;
  for (int i = 0; i + 1 < int(offsets.size()); ++i) {
    counts.push_back(offsets[i + 1] - offsets[i]);
    for (int k = 0; k < counts[i]; ++k) expected.push_back(NoteResult::code(i, k));
  }
  Guarded<int, Form> const in(t, counts);
  Guarded<int64_t, Packed> const out(t, std::vector<int64_t>(t.n));
  t.call<Form>([&] {
    EXPECT_EQ(Upsweep::expand(Form::where(t.site), in.view(), NoteResult{out.data()}, Options{}...),
              t.n);
  });
  EXPECT_TRUE(out.has(expected));
}

Cases selection_cases() {
  return {{"select_ints", try_select<int, Packed>},
          {"select_bytes", try_select<std::uint8_t, Packed>},
          {"select_strided", try_select<int64_t, Spread>},
          {"select_portable", try_select<short, Packed, Portable>},
          {"select_native", try_select<short, Packed, Native>},
          {"select_indices_and_backfill", try_indices},
          {"missing_entries", try_missing},
          {"expand", try_expand<Packed>},
          {"expand_portable", try_expand<Spread, Portable, Unchecked>}};
}

}  // namespace Testing
