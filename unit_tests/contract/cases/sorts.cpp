// SPDX-License-Identifier: BSD-3-Clause
// Sorting, merging, searching, and moving by indices.

#include <contract/cases/folds.hpp>
#include <support/sorting.hpp>

namespace Testing {

/// Keys that differ in any window of their bits, so few or many tie. Some come sorted.
template <class T>
std::vector<T> draw_keys(Trial& t, int64_t count) {
  int64_t const width = t.between(1, 8 * sizeof(T));
  int64_t const shift = t.between(0, 8 * sizeof(T) - width);
  std::vector<T> keys(count);
  for (T& key : keys) key = T(int64_t(t.bits()) >> (64 - width) << shift);
  if (t.one_in(8)) keys = picked(keys, stable_order(keys));
  return keys;
}

template <class... Options>
using OracleOrder =
    std::conditional_t<(std::is_same_v<Options, Descending> || ...), std::greater<>, std::less<>>;

template <class T, class Form, class... Options>
void try_sort(Trial& t) {
  auto const items = draw_keys<T>(t, t.n);
  Guarded<T, Form> const keys(t, items);
  t.call<Form>([&] { Upsweep::sort(Form::where(t.site), keys.view(), Options{}...); });
  EXPECT_TRUE(keys.has(picked(items, stable_order(items, OracleOrder<Options...>{}))));
}

template <class T, class Form, class... Options>
void try_sort_by_key(Trial& t) {
  auto const& where = Form::where(t.site);
  auto const items = draw_keys<T>(t, t.n);
  auto const order = stable_order(items, OracleOrder<Options...>{});
  Guarded<T, Form> const keys(t, items);
  Guarded<int, Form> const permutation(t, t.n + 1), values(t, indices_below(t.n + 1));
  t.call<Form>(
      [&] { Upsweep::sort_permutation(where, keys.view(), permutation.view(), Options{}...); });
  EXPECT_TRUE(permutation.has(order));
  EXPECT_TRUE(keys.is_untouched());
  t.call<Form>([&] { Upsweep::sort_by_key(where, keys.view(), values.view(), Options{}...); });
  EXPECT_TRUE(keys.has(picked(items, order)));
  EXPECT_TRUE(values.has(order));
}

void try_sort_by_comparison(Trial& t) {
  auto const items = t.integers(t.n, 0, INT32_MAX);
  auto const order = stable_order(items, ByLastDigit{});
  auto const bulky = Bulky<5>::tagged(items);
  Guarded<int, Packed> const keys(t, items);
  Guarded<Bulky<5>, Packed> const values(t, bulky);
  t.call<Packed>([&] {
    Upsweep::sort_by_key(t.site.workspace, keys.view(), values.view(),
                         Upsweep::compare(ByLastDigit{}));
  });
  EXPECT_TRUE(keys.has(picked(items, order)));
  EXPECT_TRUE(values.has(picked(bulky, order)));
}

void try_sort_segments(Trial& t) {
  auto const offsets = t.offsets(true);
  auto items = draw_keys<int>(t, t.n);
  Guarded<int, Packed> const keys(t, items), marks(t, offsets);
  t.call<Packed>(
      [&] { Upsweep::sort(t.site.workspace, keys.view(), Upsweep::by_offsets(marks.view())); });
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    std::sort(items.begin() + offsets[s], items.begin() + offsets[s + 1]);
  }
  EXPECT_TRUE(keys.has(items));
}

void try_top_k(Trial& t) {
  auto const items = draw_keys<int>(t, t.n);
  int64_t const k = t.magnitude(t.n + 1) - 1;
  auto order = stable_order(items);
  order.resize(k);
  Guarded<int, Packed> const keys(t, items), first(t, k + 1);
  t.call<Packed>([&] { Upsweep::top_k(t.site.workspace, keys.view(), k, first.view()); });
  EXPECT_TRUE(first.has(order));
}

template <class T, class Form, class... Options>
void try_merge_and_search(Trial& t) {
  auto const& where = Form::where(t.site);
  OracleOrder<Options...> const less;
  auto items = draw_keys<T>(t, t.n);
  int64_t const few = std::min(t.n, t.magnitude(t.n + 1) - 1);
  int64_t const split = t.one_in(2) ? few : t.n - few;
  std::vector<T> left(items.begin(), items.begin() + split);
  std::vector<T> right(items.begin() + split, items.end());
  left = picked(left, stable_order(left, less));
  right = picked(right, stable_order(right, less));
  std::copy(right.begin(), right.end(), std::copy(left.begin(), left.end(), items.begin()));
  auto const order = stable_order(items, less);
  auto const tags = indices_below(t.n);

  Guarded<T, Form> const a(t, left), b(t, right), merged(t, t.n + 1), keys(t, t.n);
  Guarded<int, Form> const of_a(t, std::vector<int>(tags.begin(), tags.begin() + split)),
      of_b(t, std::vector<int>(tags.begin() + split, tags.end())), values(t, t.n);
  t.call<Form>([&] { Upsweep::merge(where, a.view(), b.view(), merged.view(), Options{}...); });
  EXPECT_TRUE(merged.has(picked(items, order)));
  t.call<Form>([&] {
    Upsweep::merge_by_key(where, a.view(), of_a.view(), b.view(), of_b.view(), keys.view(),
                          values.view(), Options{}...);
  });
  EXPECT_TRUE(keys.has(picked(items, order)));
  EXPECT_TRUE(values.has(order));

  std::vector<int> lower, upper;
  for (T query : right) {
    auto const ties = std::equal_range(left.begin(), left.end(), query, less);
    lower.push_back(int(ties.first - left.begin()));
    upper.push_back(int(ties.second - left.begin()));
  }
  Guarded<int, Form> const bounds(t, t.n - split + 1);
  t.call<Form>(
      [&] { Upsweep::lower_bound(where, a.view(), b.view(), bounds.view(), Options{}...); });
  EXPECT_TRUE(bounds.has(lower));
  t.call<Form>(
      [&] { Upsweep::upper_bound(where, a.view(), b.view(), bounds.view(), Options{}...); });
  EXPECT_TRUE(bounds.has(upper));
}

void try_is_sorted(Trial& t) {
  auto const offsets = t.offsets(true);
  auto items = draw_keys<int>(t, t.n);
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    std::sort(items.begin() + offsets[s], items.begin() + offsets[s + 1]);
  }
  if (t.n > 0 && t.one_in(2)) items[t.between(0, t.n - 1)] = 0;
  bool each_is_sorted = true;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    each_is_sorted &= std::is_sorted(items.begin() + offsets[s], items.begin() + offsets[s + 1]);
  }
  auto const& where = t.site.workspace;
  Guarded<int, Packed> const keys(t, items), marks(t, offsets);
  t.call<Packed>([&] {
    EXPECT_EQ(Upsweep::is_sorted(where, keys.view()), std::is_sorted(items.begin(), items.end()));
  });
  t.call<Packed>([&] {
    EXPECT_EQ(Upsweep::is_sorted(where, keys.view(), Upsweep::by_offsets(marks.view())),
              each_is_sorted);
  });
}

void try_gather_and_scatter(Trial& t) {
  auto const& where = t.site.workspace;
  auto const items = draw_items<Maps>(t, t.n);
  auto order = indices_below(t.n);
  std::shuffle(order.begin(), order.end(), std::mt19937(t.bits()));
  Guarded<int, Packed> const indices(t, order);
  Guarded<Affine, Packed> const in(t, items), apart(t, t.n);
  auto const& out = t.one_in(2) ? in : apart;
  t.call<Packed>([&] { Upsweep::gather(where, in.view(), indices.view(), out.view()); });
  EXPECT_TRUE(out.has(picked(items, order)));
  t.call<Packed>([&] { Upsweep::scatter(where, out.view(), indices.view(), apart.view()); });
  EXPECT_TRUE(apart.has(items));
}

Cases sort_cases() {
  return {{"sort_bytes", try_sort<std::uint8_t, Packed>},
          {"sort_doubles_descending", try_sort<double, Spread, Descending>},
          {"sort_by_key", try_sort_by_key<int, Packed>},
          {"sort_by_key_portable", try_sort_by_key<int64_t, Spread, Portable>},
          {"sort_by_comparison", try_sort_by_comparison},
          {"sort_segments", try_sort_segments},
          {"top_k", try_top_k},
          {"merge_and_search", try_merge_and_search<int, Packed>},
          {"merge_portable", try_merge_and_search<int64_t, Spread, Descending, Portable>},
          {"is_sorted", try_is_sorted},
          {"gather_and_scatter", try_gather_and_scatter}};
}

}  // namespace Testing
