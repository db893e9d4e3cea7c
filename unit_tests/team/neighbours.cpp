// SPDX-License-Identifier: BSD-3-Clause
// Flags, differences and selection over ranges.

#include <Upsweep_Flags.hpp>
#include <Upsweep_Select.hpp>
#include <team/launch.hpp>

namespace Testing {

/// Calls `f(i, k, n)` for each item `i`, which is item `k` of a row of `n`.
template <class F>
void for_each_item(Rows const& rows, F const& f) {
  for (int row = 0; row < rows.count(); ++row) {
    for (int64_t k = 0; k < rows.lengths[row]; ++k) f(rows.starts[row] + k, k, rows.lengths[row]);
  }
}

/// Runs end where the items fall, and before every seventh.
struct RisesWithinSeven {
  KOKKOS_FUNCTION bool operator()(int64_t a, int64_t b, int64_t index_of_b) const {
    return a <= b && index_of_b % 7 != 0;
  }
};

struct RangeFlags {
  Vector<int64_t> items;
  Vector<char> heads, tails, rise_heads, rise_tails;

  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... how) const {
    Upsweep::flag_heads(where, task.of(items), task.of(heads), how...);
    Upsweep::flag_tails(where, task.of(items), task.of(tails), how...);
    Upsweep::flag_heads_and_tails(where, task.of(items), task.of(rise_heads), task.of(rise_tails),
                                  Upsweep::equal(RisesWithinSeven{}), how...);
  }
};

TEST(TeamFlags, CompareWholeItemsAndPassTheIndex) {
  Rows const rows = usual_rows();
  auto items = random_items<int64_t>(rows.size, 0, 2);
  for (int64_t& item : items) item <<= 40;
  std::vector<char> const unset(rows.size, 9);
  auto heads = unset, tails = unset, rise_heads = unset, rise_tails = unset;
  for_each_item(rows, [&](int64_t i, int64_t k, int64_t n) {
    heads[i] = char(k == 0 || items[i - 1] != items[i]);
    tails[i] = char(k == n - 1 || items[i] != items[i + 1]);
    rise_heads[i] = char(k == 0 || !RisesWithinSeven{}(items[i - 1], items[i], k));
    rise_tails[i] = char(k == n - 1 || !RisesWithinSeven{}(items[i], items[i + 1], k + 1));
  });
  for_each_way([&](Way const& way) {
    RangeFlags const body{to_device(items), to_device(unset), to_device(unset), to_device(unset),
                          to_device(unset)};
    way.run(rows, body);
    EXPECT_TRUE(holds(body.heads, heads));
    EXPECT_TRUE(holds(body.tails, tails));
    EXPECT_TRUE(holds(body.rise_heads, rise_heads));
    EXPECT_TRUE(holds(body.rise_tails, rise_tails));
  });
}

struct Lopsided {
  KOKKOS_FUNCTION int64_t operator()(int64_t a, int64_t b) const { return 3 * a + b; }
};

struct RangeDifferences {
  Vector<int> items, wrapped;
  Vector<int64_t> wide, custom;

  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... how) const {
    auto const in = task.of(items);
    Upsweep::adjacent_difference(where, in, task.of(wrapped), Upsweep::init(5), how...);
    Upsweep::adjacent_difference(where, in, task.of(wide), Upsweep::backward, how...);
    Upsweep::adjacent_difference(where, in, task.of(custom), Upsweep::op(Lopsided{}),
                                 Upsweep::backward, Upsweep::init(5), how...);
    // In place, each difference undoes a scan.
    Upsweep::inclusive_scan(where, in, in, how...);
    Upsweep::adjacent_difference(where, in, in, how...);
    Upsweep::inclusive_scan(where, in, in, Upsweep::backward, Upsweep::init(5), how...);
    Upsweep::adjacent_difference(where, in, in, Upsweep::backward, Upsweep::init(5), how...);
  }
};

TEST(TeamDifference, WrapsWidensKeepsOrderAndWorksInPlace) {
  Rows const rows = usual_rows();
  auto const items = random_items<int>(rows.size, INT32_MIN, INT32_MAX);
  std::vector<int> wrapped(rows.size);
  std::vector<int64_t> wide(rows.size), custom(rows.size);
  for_each_item(rows, [&](int64_t i, int64_t k, int64_t n) {
    wrapped[i] = int(int64_t(items[i]) - (k > 0 ? items[i - 1] : 5));
    wide[i] = int64_t(items[i]) - (k < n - 1 ? items[i + 1] : 0);
    custom[i] = Lopsided{}(items[i], k < n - 1 ? items[i + 1] : 5);
  });
  for_each_way([&](Way const& way) {
    RangeDifferences const body{to_device(items), filled(rows.size, 0),
                                filled<int64_t>(rows.size, 0), filled<int64_t>(rows.size, 0)};
    way.run(rows, body);
    EXPECT_TRUE(holds(body.wrapped, wrapped));
    EXPECT_TRUE(holds(body.wide, wide));
    EXPECT_TRUE(holds(body.custom, custom));
    EXPECT_TRUE(holds(body.items, items));
  });
}

struct Selections {
  Vector<int> items, few, indices;
  Vector<int64_t> counts;
  int threshold;

  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... how) const {
    auto const in = task.of(items);
    auto const keep = [&](int item) { return item < threshold; };
    int64_t const expected = counts(task.row);
    // There is room for a quarter of the items.
    Row<int> const room(few.data() + task.start, task.n / 4);
    task.expect(Upsweep::select(where, in, room, keep, how..., Upsweep::what_fits) == expected);
    int count = -1;
    Upsweep::select_indices(
        where, task.n, task.of(indices), [&](int64_t i) { return keep(in(i)); },
        Upsweep::total(count), how..., Upsweep::what_fits);
    task.expect(count == expected);
    task.expect(Upsweep::select(where, in, in, keep, how...) == expected);
  }
};

TEST(TeamSelect, IsStableWritesWhatFitsAndWorksInPlace) {
  Rows const rows = usual_rows();
  auto const items = random_items(rows.size, 0, 999);
  for (int threshold : {0, 600, 1000}) {
    std::vector<int> packed = items, few(rows.size, -1), indices = few;
    std::vector<int64_t> counts(rows.count());
    for (int row = 0; row < rows.count(); ++row) {
      int64_t const start = rows.starts[row];
      for (int k = 0; k < rows.lengths[row]; ++k) {
        if (items[start + k] >= threshold) continue;
        int64_t const place = counts[row]++;
        packed[start + place] = items[start + k];
        indices[start + place] = k;
        if (place < rows.lengths[row] / 4) few[start + place] = items[start + k];
      }
    }
    for_each_way([&](Way const& way) {
      Selections const body{to_device(items), filled(rows.size, -1), filled(rows.size, -1),
                            to_device(counts), threshold};
      way.run(rows, body);
      EXPECT_TRUE(holds(body.few, few));
      EXPECT_TRUE(holds(body.indices, indices));
      EXPECT_TRUE(holds(body.items, packed));
    });
  }
}

}  // namespace Testing
