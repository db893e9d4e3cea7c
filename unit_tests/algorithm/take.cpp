// SPDX-License-Identifier: BSD-3-Clause
// A taken input gives the result of its first items.

#include <Upsweep.hpp>
#include <support/rows.hpp>

namespace Testing {

using namespace Upsweep;

struct IsOdd {
  KOKKOS_FUNCTION bool operator()(int x) const { return x % 2 == 1; }
};

/// Compares `call(ws, first, out)` on `take` and on a subview. It may write `first` and `out`.
template <class Call>
void expect_as_subview(Call const& call) {
  constexpr int n = 20001;
  Workspace const ws{Exec()};
  auto const items = random_items(n, 0, 999);
  for (int length : {0, 1, 7777, n}) {
    SCOPED_TRACE(length);
    auto const a = to_device(items), b = to_device(items);
    auto const of_a = filled(n + 1, -5), of_b = filled(n + 1, -5);
    auto const count = filled(1, length);
    call(ws, take(a, Scalar<int>(count.data())), of_a);
    call(ws, slice(b, 0, length), of_b);
    ws.check();
    EXPECT_TRUE(holds(a, to_host(b)));
    EXPECT_TRUE(holds(of_a, to_host(of_b)));
  }
}

#define EXPECT_AS_SUBVIEW(...) \
  expect_as_subview([&](auto const& ws, auto const& first, Vector<int> const& out) { __VA_ARGS__; })

inline Scalar<int> last_of(Vector<int> const& items) {
  return Scalar<int>(items.data() + items.size() - 1);
}

TEST(Take, InScansAndReductions) {
  EXPECT_AS_SUBVIEW(exclusive_scan(ws, first, out, backward, init(3), total(last_of(out))));
  EXPECT_AS_SUBVIEW(reduce(ws, first, Max{}, total(last_of(out))));
  EXPECT_AS_SUBVIEW(counts_to_offsets(ws, first, out));
  EXPECT_AS_SUBVIEW(inclusive_scan(ws, first, out, by_keys(first)));
  EXPECT_AS_SUBVIEW(segmented_reduce(ws, first, out, by_parents(first, 1000), deferred));
}

TEST(Take, InSelections) {
  EXPECT_AS_SUBVIEW(select(ws, first, out, IsOdd{}, total(last_of(out))));
  EXPECT_AS_SUBVIEW(partition(ws, first, out, IsOdd{}));
  EXPECT_AS_SUBVIEW(unique(ws, first, out));
}

TEST(Take, InSorts) {
  EXPECT_AS_SUBVIEW(sort_by_key(ws, first, out, descending));
  EXPECT_AS_SUBVIEW(sort_permutation(ws, first, out, compare(ByLastDigit{})));
  auto const sorted = to_device(indices_below(500));
  EXPECT_AS_SUBVIEW(upper_bound(ws, sorted, first, out, deferred));
}

TEST(Take, InMovesByIndex) {
  auto const table = to_device(random_items(1000, 0, 9, 2));
  EXPECT_AS_SUBVIEW(gather(ws, table, first, out));
  EXPECT_AS_SUBVIEW(scatter(ws, first, first, out, Sum{}, deferred));
}

#undef EXPECT_AS_SUBVIEW

TEST(Take, OfAViewWithAStaticExtent) {
  Kokkos::View<int[8], Exec> const items("items");
  Kokkos::deep_copy(items, 1);
  Scalar<int> const count("count");
  Kokkos::deep_copy(count, 3);
  EXPECT_EQ(reduce(Exec(), take(items, count)), 3);
  EXPECT_EQ(reduce(Workspace{Exec()}, take(items, count)), 3);
}

TEST(Take, OfFieldsInPlaceLeavesTheRest) {
  Workspace const ws{Exec()};
  auto const a = to_device<int>({10, 11, 12, 13});
  auto const b = to_device<char>({'a', 'b', 'c', 'd'});
  auto const order = to_device<int>({2, 0, 1, 3});
  Scalar<int64_t> const count("count");
  Kokkos::deep_copy(count, 3);
  gather(ws, take(fields(a, b), count), take(order, count), fields(a, b), deferred);
  ws.check();
  EXPECT_TRUE(holds(a, {12, 10, 11, 13}));
  EXPECT_TRUE(holds(b, {'c', 'a', 'b', 'd'}));
  gather(ws, take(fields(a, b), count), order, fields(a, b), deferred);
  EXPECT_TRUE(throws([&] { ws.check(); }, {"3 at index 3", "highest allowed is 2"}));
}

}  // namespace Testing
