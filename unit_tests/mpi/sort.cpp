// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/shares.hpp>
#include <numeric>

namespace Testing {

/// Checks `sort(keys, values)` against a stable sort, in every `step`th division.
template <class Key, class Less, class Sort>
void expect_sorted(std::vector<Key> const& keys, Less const& less, int step,
                   Sort const& sort_both) {
  std::vector<int> indices(keys.size());
  std::iota(indices.begin(), indices.end(), 0);
  auto order = indices;
  std::ranges::stable_sort(order, [&](int a, int b) { return less(keys[a], keys[b]); });
  std::vector<Key> sorted;
  sorted.reserve(keys.size());
  for (int i : order) sorted.push_back(keys[i]);
  auto const shares = divisions(std::ssize(keys));
  for (std::size_t k = 0; k < shares.size(); k += step) {
    auto const own_keys = to_device(shares[k].of(keys));
    auto const values = to_device(shares[k].of(indices));
    sort_both(own_keys, values);
    EXPECT_TRUE(holds(own_keys, shares[k].of(sorted)));
    EXPECT_TRUE(holds(values, shares[k].of(order)));
  }
}

TEST(SortOverRanks, IsStableAndKeepsEachRanksCount) {
  auto const ranks = world();
  auto const by_key = [&](auto const& keys, auto const& values) {
    sort_by_key(ranks, keys, values);
  };
  expect_sorted(random_items(20001, -50, 50), std::less(), 1, by_key);
  std::vector<int> falling(3001);
  std::iota(falling.rbegin(), falling.rend(), 0);
  for (auto const& keys :
       {std::vector(3001, 7), falling, std::vector{2, 1, 2}, std::vector<int>()}) {
    expect_sorted(keys, std::less(), 3, by_key);
  }
}

// These take several steps of samples, and merge the keys of one sender, of a few and of all.
TEST(SortOverRanks, SortsKeysAtAnyDistanceFromTheirPlaces) {
  auto const ranks = world();
  int const n = 60000;
  for (int const distance : {0, 3, n / 20, n}) {
    for (int const strays : {0, 200}) {
      SCOPED_TRACE(testing::Message() << "distance " << distance << ", strays " << strays);
      auto keys = random_items(n, 0, distance);
      for (int i = 0; i < n; ++i) keys[i] = (i + keys[i]) / 4;
      auto const places = random_items(2 * strays, 0, n - 1, 2);
      for (int k = 0; k < strays; ++k) keys[places[2 * k]] = places[2 * k + 1] / 400 * 100;
      expect_sorted(keys, std::less(), 3,
                    [&](auto const& own, auto const& values) { sort_by_key(ranks, own, values); });
    }
  }
}

TEST(SortOverRanks, TakesTheOptionsOfALocalSort) {
  auto const ranks = world();
  expect_sorted(
      random_items(2001, 0, 9999), [](int a, int b) { return (a & 0x3c) > (b & 0x3c); }, 3,
      [&](auto const& keys, auto const& values) {
        sort_by_key(ranks, keys, values, bits(2, 6), descending);
      });
}

TEST(SortOverRanks, ZerosTieAndNansGoToTheEnds) {
  std::vector<float> const kinds{-NAN, -INFINITY, -1, 0, -0.F, 1, INFINITY, NAN};
  std::vector<float> keys;
  for (int kind : random_items(2001, 0, 7)) keys.push_back(kinds[kind]);
  auto const place = [](float x) {
    return std::isnan(x) ? std::pair(std::copysign(1.F, x), 0.F) : std::pair(0.F, x);
  };
  auto const ranks = world();
  expect_sorted(
      keys, [&](float a, float b) { return place(a) < place(b); }, 3,
      [&](auto const& own, auto const& values) { sort_by_key(ranks, own, values); });
}

TEST(SortOverRanks, RowsOfAnyRankFollowTheirKeysAndMigrate) {
  using Tensors = Kokkos::View<int* [2][3], Kokkos::LayoutLeft, Exec::memory_space>;
  auto const ranks = world();
  auto const planes_of = [](std::vector<int> const& numbers) {
    std::vector<int> planes;
    for (int k = 0; k < 6; ++k) {
      for (int number : numbers) planes.push_back(6 * number + k);
    }
    return planes;
  };
  expect_sorted(
      random_items(2001, 0, 50), std::less(), 3, [&](auto const& keys, auto const& values) {
        int64_t const n = int64_t(keys.size());
        auto const unsorted = to_host(values);
        auto const memory = to_device(planes_of(unsorted));
        Tensors const rows(memory.data(), n);
        auto const back = plan_migration(ranks, filled(n, world_size() - 1 - rank_in()));
        auto const away = filled(6 * back.size(), 0);
        migrate(ranks, back, rows, Tensors(away.data(), back.size()));
        Kokkos::deep_copy(memory, 0);
        migrate(ranks, plan_migration(ranks, filled(back.size(), world_size() - 1 - rank_in())),
                Tensors(away.data(), back.size()), rows);
        EXPECT_TRUE(holds(memory, planes_of(unsorted)));

        sort_by_key(ranks, to_device(to_host(keys)), rows);
        sort_by_key(ranks, keys, values);
        EXPECT_TRUE(holds(memory, planes_of(to_host(values))));
      });
}

struct ByFactor {
  KOKKOS_FUNCTION bool operator()(Affine f, Affine g) const { return f.a % 64 < g.a % 64; }
};

TEST(SortOverRanks, SortsStridedKeysByAComparison) {
  auto maps = random_maps(2001);
  Share const share = divisions(2001)[0];
  auto const keys = strided(share.of(maps));
  sort(world(), keys, compare(ByFactor{}));
  std::ranges::stable_sort(maps, ByFactor{});
  EXPECT_TRUE(same(from_strided(keys), share.of(maps)));
}

/// A strict weak order among keys of one class, which are those of one rank. Between classes it
/// goes round in a circle, or by a hash of the two keys.
struct Contradictory {
  bool is_circle;

  KOKKOS_FUNCTION bool operator()(int a, int b) const {
    if (a % 8 == b % 8) return a < b;
    return is_circle ? (a + 1) % 3 == b % 3 : (unsigned(31 * a + b) * 0x9e3779b9U >> 31) != 0;
  }
};

TEST(SortOverRanks, AnOrderThatContradictsItselfThrowsOnAllRanksOrNone) {
  auto const ranks = world();
  for (int const n : {5, 300, 20000}) {
    for (bool const is_circle : {false, true}) {
      auto items = random_items(n, 0, 1 << 20, rank_in());
      for (int& item : items) item = 8 * item + rank_in() % 8;
      bool const threw =
          throws([&] { sort(ranks, to_device(items), compare(Contradictory{is_circle})); },
                 {"Upsweep::sort", "strict weak order"});
      EXPECT_EQ(reduce(ranks, filled(1, int(threw))), threw ? world_size() : 0);
    }
  }
}

}  // namespace Testing
