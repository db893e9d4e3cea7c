// SPDX-License-Identifier: BSD-3-Clause
// Scans and reductions of a whole input, and the calls that look at neighbours.

#include <contract/cases/folds.hpp>

namespace Testing {

template <class Fold, class Form, class... Options>
void try_scans(Trial& t) {
  using T = typename Fold::Item;
  auto const& where = Form::where(t.site);
  auto const items = draw_items<Fold>(t, t.n);
  T const first = draw_first<Fold, Form>(t);
  auto const start = starting_at<Form>(first);
  auto const expected = serial_scan(items, Fold{}, first, is_backward<Options...>);
  for (bool inclusive : {true, false}) {
    Guarded<T, Form> const in(t, items), apart(t, t.n + t.between(0, 2));
    auto const& out = t.one_in(3) ? in : apart;
    T sum = Fold::item(t.bits());
    t.call<Form>([&] {
      auto const total = Upsweep::total(sum);
      auto const op = Fold::option();
      if (inclusive) {
        Upsweep::inclusive_scan(where, in.view(), out.view(), op, start, total, Options{}...);
      } else {
        Upsweep::exclusive_scan(where, in.view(), out.view(), op, start, total, Options{}...);
      }
    });
    EXPECT_TRUE(out.has(inclusive ? expected.inclusive : expected.exclusive)) << inclusive;
    EXPECT_TRUE((&out == &in ? apart : in).is_untouched());
    EXPECT_TRUE(same<T>({sum}, {expected.total}));
  }
  Guarded<T, Form> const in(t, items);
  T sum = Fold::item(t.bits());
  t.call<Form>(
      [&] { sum = Upsweep::reduce(where, in.view(), Fold::option(), start, Options{}...); });
  EXPECT_TRUE(same<T>({sum}, {expected.total}));
}

struct Scrambled {
  unsigned factor;
  KOKKOS_FUNCTION unsigned operator()(int64_t i) const { return unsigned(i) * factor >> 7; }
};

/// Shows a result that comes twice.
struct AddInto {
  unsigned* out;
  KOKKOS_FUNCTION void operator()(int64_t i, unsigned x) const { Kokkos::atomic_add(out + i, x); }
};

void try_source_and_sink(Trial& t) {
  Scrambled const source{unsigned(t.bits())};
  std::vector<unsigned> items(t.n);
  for (int64_t i = 0; i < t.n; ++i) items[i] = source(i);
  auto const expected = serial_scan(items, std::bit_xor<>(), 0U);
  Guarded<unsigned, Packed> const out(t, std::vector<unsigned>(t.n)), sum(t, 1);
  t.call<Packed>([&] {
    Upsweep::inclusive_scan(t.site.workspace, Upsweep::generate(t.n, source),
                            Upsweep::sink(AddInto{out.data()}), Upsweep::BitXor{},
                            Upsweep::total(Scalar<unsigned>(sum.data())));
  });
  EXPECT_TRUE(out.has(expected.inclusive));
  EXPECT_TRUE(sum.has({expected.total}));
}

void try_counts_to_offsets(Trial& t) {
  auto const counts = t.integers(t.n, 0, t.magnitude(INT32_MAX));
  std::vector<int64_t> expected{0};
  for (int count : counts) expected.push_back(expected.back() + count);
  Guarded<int, Packed> const in(t, counts);
  Guarded<int64_t, Packed> const out(t, t.n + t.between(1, 3));
  t.call<Packed>([&] { Upsweep::counts_to_offsets(t.site.workspace, in.view(), out.view()); });
  EXPECT_TRUE(out.has(expected));
}

template <class Form, class... Options>
void try_neighbours(Trial& t) {
  auto const& where = Form::where(t.site);
  auto const items = parents_of(t.offsets(true));
  std::vector<char> heads(t.n), tails(t.n);
  std::vector<int> differences(t.n);
  for (int64_t i = 0; i < t.n; ++i) {
    heads[i] = char(i == 0 || items[i] != items[i - 1]);
    tails[i] = char(i == t.n - 1 || items[i] != items[i + 1]);
    differences[i] = items[i] - (i > 0 ? items[i - 1] : 0);
  }
  Guarded<int, Form> const in(t, items), apart(t, t.n + 1);
  Guarded<char, Form> const flags(t, t.n + 1);
  t.call<Form>([&] { Upsweep::flag_heads(where, in.view(), flags.view(), Options{}...); });
  EXPECT_TRUE(flags.has(heads));
  t.call<Form>([&] { Upsweep::flag_tails(where, in.view(), flags.view(), Options{}...); });
  EXPECT_TRUE(flags.has(tails));
  auto const& out = t.one_in(2) ? in : apart;
  t.call<Form>([&] { Upsweep::adjacent_difference(where, in.view(), out.view(), Options{}...); });
  EXPECT_TRUE(out.has(differences));
}

Cases scan_cases() {
  return {{"scan_ints", try_scans<Sums<int>, Packed>},
          {"scan_bytes", try_scans<Sums<std::uint8_t>, Packed>},
          {"scan_floats_backward", try_scans<Sums<float>, Packed, Backward>},
          {"scan_reproducible", try_scans<Sums<double>, Packed, Reproducible>},
          {"scan_maxima_strided", try_scans<Maxima<int64_t>, Spread>},
          {"scan_triangles", try_scans<Triangles, Packed>},
          {"scan_maps_portable", try_scans<Maps, Spread, Backward, Portable>},
          {"scan_native", try_scans<Sums<std::uint8_t>, Spread, Backward, Native>},
          {"scan_source_to_sink", try_source_and_sink},
          {"counts_to_offsets", try_counts_to_offsets},
          {"neighbours", try_neighbours<Packed>},
          {"neighbours_portable", try_neighbours<Spread, Portable>}};
}

}  // namespace Testing
