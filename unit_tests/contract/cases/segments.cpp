// SPDX-License-Identifier: BSD-3-Clause
// Segments in each of their descriptions, and runs.

#include <array>
#include <contract/cases/folds.hpp>
#include <support/gaps.hpp>
#include <support/sorting.hpp>

namespace Testing {

enum class By { offsets, flags, keys };

inline std::vector<int> describe(By kind, Offsets const& offsets) {
  if (kind == By::offsets) return offsets;
  std::vector<int> marks = parents_of(offsets);
  if (kind == By::flags) std::adjacent_difference(marks.begin(), marks.end(), marks.begin());
  for (int& mark : marks) mark %= 3;  // equal keys that are apart are different runs
  return marks;
}

template <By Kind, class View>
auto segments_option(View const& marks) {
  if constexpr (Kind == By::offsets) {
    return Upsweep::by_offsets(marks);
  } else if constexpr (Kind == By::flags) {
    return Upsweep::by_flags(marks);
  } else {
    return Upsweep::by_keys(marks);
  }
}

template <By Kind, class Fold, class Form, class... Options>
void try_segments(Trial& t) {
  using T = typename Fold::Item;
  auto const& where = Form::where(t.site);
  auto const items = draw_items<Fold>(t, t.n);
  auto const offsets = t.offsets(Kind == By::offsets);
  T const first = draw_first<Fold, Form>(t);
  auto const expected = serial_segments(items, offsets, Fold{}, first, is_backward<Options...>);
  auto const count = int64_t(expected.sums.size());
  Guarded<int, Form> const marks(t, describe(Kind, offsets));
  auto const by = segments_option<Kind>(marks.view());
  auto const start = starting_at<Form>(first);
  auto const op = Fold::option();

  Guarded<T, Form> const in(t, items), apart(t, t.n + 1);
  Guarded<T, Form> const sums(t, Kind == By::offsets ? count + 1 : t.room_for(count));
  t.call<Form>([&] {
    if constexpr (Kind == By::offsets) {
      Upsweep::segmented_reduce(where, in.view(), sums.view(), by, op, start, Options{}...);
    } else {
      EXPECT_EQ(Upsweep::segmented_reduce(where, in.view(), sums.view(), by, op, start,
                                          Options{}..., Upsweep::what_fits),
                count);
    }
  });
  EXPECT_TRUE(sums.has(expected.sums));
  t.call<Form>([&] {
    Upsweep::inclusive_scan(where, in.view(), apart.view(), by, op, start, Options{}...);
  });
  EXPECT_TRUE(apart.has(expected.inclusive));
  auto const& out = t.one_in(2) ? in : apart;
  t.call<Form>(
      [&] { Upsweep::exclusive_scan(where, in.view(), out.view(), by, op, start, Options{}...); });
  EXPECT_TRUE(out.has(expected.exclusive));
}

void try_parents(Trial& t) {
  auto const& where = t.site.workspace;
  auto const offsets = t.offsets(true);
  auto const groups = int64_t(offsets.size()) - 1;
  auto parents = parents_of(offsets);
  Guarded<int, Packed> const given(t, offsets), sorted(t, parents);
  Guarded<int, Packed> const found_parents(t, t.room_for(t.n)), found_offsets(t, groups + 2);
  t.call<Packed>([&] {
    EXPECT_EQ(
        Upsweep::offsets_to_parents(where, given.view(), found_parents.view(), Upsweep::what_fits),
        t.n);
  });
  EXPECT_TRUE(found_parents.has(parents));
  t.call<Packed>(
      [&] { Upsweep::parents_to_offsets(where, sorted.view(), groups, found_offsets.view()); });
  EXPECT_TRUE(found_offsets.has(offsets));

  if (t.one_in(2)) std::shuffle(parents.begin(), parents.end(), std::mt19937(t.bits()));
  auto const maps = draw_items<Maps>(t, t.n);
  std::vector<Affine> expected(groups, Maps::identity());
  for (int64_t i = 0; i < t.n; ++i) expected[parents[i]] = Maps{}(expected[parents[i]], maps[i]);
  Guarded<int, Packed> const keys(t, parents);
  Guarded<Affine, Packed> const in(t, maps), out(t, groups + 1);
  t.call<Packed>([&] {
    Upsweep::segmented_reduce(where, in.view(), out.view(),
                              Upsweep::by_parents(keys.view(), groups), Maps::option());
  });
  EXPECT_TRUE(out.has(expected));
}

void try_arg_max(Trial& t) {
  auto const offsets = t.offsets(true);
  auto const items = t.integers(t.n, 0, t.magnitude(t.n));
  std::vector<int> expected;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    auto const best = std::max_element(items.begin() + offsets[s], items.begin() + offsets[s + 1]);
    expected.push_back(offsets[s] == offsets[s + 1] ? -1 : int(best - items.begin()));
  }
  Guarded<int, Packed> const in(t, items), marks(t, offsets), out(t, int64_t(offsets.size()));
  t.call<Packed>([&] {
    Upsweep::segmented_reduce(t.site.workspace, in.view(), out.view(),
                              Upsweep::by_offsets(marks.view()), Upsweep::ArgMax{},
                              Upsweep::unchecked);
  });
  EXPECT_TRUE(out.has(expected));
}

template <class Fold, class Form, class... Options>
void try_runs(Trial& t) {
  using T = typename Fold::Item;
  auto const& where = Form::where(t.site);
  auto const offsets = t.offsets(false);
  auto const count = int64_t(offsets.size()) - 1;
  auto const keys = describe(By::keys, offsets);
  auto const values = draw_items<Fold>(t, t.n);
  T const first = draw_first<Fold, Form>(t);
  auto const names = picked(keys, {offsets.begin(), offsets.end() - 1});
  std::vector<int> lengths(count);
  for (int64_t r = 0; r < count; ++r) lengths[r] = offsets[r + 1] - offsets[r];

  int64_t const room = t.room_for(count);
  Guarded<int, Form> const in(t, keys), encoded(t, room), counted(t, room), reduced(t, room);
  Guarded<T, Form> const terms(t, values), sums(t, room);
  t.call<Form>([&] {
    EXPECT_EQ(Upsweep::run_length_encode(where, in.view(), encoded.view(), counted.view(),
                                         Options{}..., Upsweep::what_fits),
              count);
  });
  EXPECT_TRUE(encoded.has(names));
  EXPECT_TRUE(counted.has(lengths));
  t.call<Form>([&] {
    EXPECT_EQ(Upsweep::reduce_by_key(where, in.view(), terms.view(), reduced.view(), sums.view(),
                                     Fold::option(), starting_at<Form>(first), Options{}...,
                                     Upsweep::what_fits),
              count);
  });
  EXPECT_TRUE(reduced.has(names));
  EXPECT_TRUE(sums.has(serial_segments(values, offsets, Fold{}, first).sums));
  Guarded<int, Form> const apart(t, room);
  auto const& out = t.one_in(2) ? in : apart;
  t.call<Form>([&] {
    EXPECT_EQ(Upsweep::unique(where, in.view(), out.view(), Options{}..., Upsweep::what_fits),
              count);
  });
  EXPECT_TRUE(out.has(names));
}

/// A box whose axes lie in memory in any order, with or without padding.
void try_along(Trial& t) {
  std::array<int64_t, 3> extent{t.magnitude(t.n), 0, 0}, stride{};
  extent[1] = t.magnitude(t.n / extent[0]);
  extent[2] = t.n / extent[0] / extent[1];
  std::array<int, 3> order{0, 1, 2};
  std::mt19937 engine(t.bits());
  std::shuffle(extent.begin(), extent.end(), engine);
  std::shuffle(order.begin(), order.end(), engine);
  int64_t span = 1;
  for (int k : order) {
    stride[k] = span;
    span = span * std::max<int64_t>(extent[k], 1) + int64_t(t.one_in(4));
  }
  int const axis = int(t.between(0, 2));
  int const a = axis == 0 ? 1 : 0;
  int const b = axis == 2 ? 1 : 2;

  auto const items = draw_items<Maps>(t, span);
  auto scanned = items;
  std::vector<Affine> totals(extent[a] * extent[b], Maps::identity());
  for (int64_t line = 0; line < int64_t(totals.size()); ++line) {
    int64_t const start = line / extent[b] * stride[a] + line % extent[b] * stride[b];
    for (int64_t k = 0; k < extent[axis]; ++k) {
      Affine& item = scanned[start + k * stride[axis]];
      item = totals[line] = Maps{}(totals[line], item);
    }
  }

  Guarded<Affine, Packed> const in(t, items), out(t, int64_t(totals.size()));
  Kokkos::View<Affine***, Kokkos::LayoutStride, Exec::memory_space> const box(
      in.data(),
      Kokkos::LayoutStride(extent[0], stride[0], extent[1], stride[1], extent[2], stride[2]));
  Kokkos::View<Affine**, Kokkos::LayoutRight, Exec::memory_space> const face(out.data(), extent[a],
                                                                             extent[b]);
  auto const& where = t.site.workspace;
  auto const along = Upsweep::along(axis);
  t.call<Packed>([&] { Upsweep::segmented_reduce(where, box, face, along, Maps::option()); });
  EXPECT_TRUE(out.has(totals));
  t.call<Packed>([&] { Upsweep::inclusive_scan(where, box, box, along, Maps::option()); });
  EXPECT_TRUE(in.has(scanned));
}

template <class Fold, class Form, class... Options>
void try_ranges(Trial& t) {
  using T = typename Fold::Item;
  auto const& where = Form::where(t.site);
  auto const items = draw_items<Fold>(t, t.n);
  auto const offsets = t.offsets(true);
  auto const ranges = Ranges::among(offsets, t.between(0, 1));
  T const first = draw_first<Fold, Form>(t);
  auto const expected = serial_ranges(items, items, ranges, Fold{}, first);
  Guarded<int, Form> const begins(t, ranges.begins), ends(t, ranges.ends);
  Guarded<T, Form> const in(t, items), sums(t, int64_t(ranges.ends.size()) + 1);
  auto const by = Upsweep::by_ranges(begins.view(), ends.view());
  t.call<Form>([&] {
    Upsweep::segmented_reduce(where, in.view(), sums.view(), by, Fold::option(),
                              starting_at<Form>(first), Options{}...);
  });
  EXPECT_TRUE(sums.has(expected.sums));
  t.call<Form>([&] {
    Upsweep::exclusive_scan(where, in.view(), in.view(), by, Fold::option(),
                            starting_at<Form>(first), Options{}...);
  });
  EXPECT_TRUE(in.has(expected.exclusive));
}

void try_padded_rows(Trial& t) {
  int64_t const width = t.magnitude(t.n), rows = t.n / width;
  auto const lengths = t.integers(rows, 0, width);
  auto const items = draw_items<Sums<int>>(t, rows * width);
  auto const expected =
      serial_ranges(items, items, Ranges::of_rows(lengths, int(width)), std::plus(), 0);
  Guarded<int, Packed> const counts(t, lengths), in(t, items), sums(t, rows + 1);
  auto const table = table_over(in.data(), rows, width);
  auto const padded = Upsweep::padded_rows(counts.view(), table);
  t.call<Packed>([&] { Upsweep::segmented_reduce(t.site.workspace, padded, sums.view()); });
  EXPECT_TRUE(sums.has(expected.sums));
  t.call<Packed>([&] { Upsweep::inclusive_scan(t.site.workspace, padded, table); });
  EXPECT_TRUE(in.has(expected.inclusive));
}

Cases segment_cases() {
  return {{"by_offsets_maps", try_segments<By::offsets, Maps, Packed>},
          {"by_offsets_portable", try_segments<By::offsets, Maps, Spread, Portable>},
          {"by_flags_backward", try_segments<By::flags, Triangles, Spread, Backward>},
          {"by_keys_floats", try_segments<By::keys, Sums<float>, Packed>},
          {"by_ranges_maps", try_ranges<Maps, Packed>},
          {"padded_rows", try_padded_rows},
          {"by_parents", try_parents},
          {"arg_max", try_arg_max},
          {"runs", try_runs<Sums<int>, Packed>},
          {"runs_portable", try_runs<Maps, Spread, Portable>},
          {"along", try_along}};
}

}  // namespace Testing
