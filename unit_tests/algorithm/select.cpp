// SPDX-License-Identifier: BSD-3-Clause
// Selections, and what is made of them.

#include <Upsweep_Select.hpp>
#include <numeric>
#include <support/events.hpp>
#include <support/segments.hpp>

namespace Testing {

using namespace Upsweep;

inline std::vector<int64_t> selection_sizes() {
  return sizes_around({8, 32, 256, 1152, 4608, 9216, 16384, 4 * int64_t(16384)});
}

struct Below {
  int limit;

  KOKKOS_FUNCTION bool operator()(int x) const { return x < limit; }
};

struct BelowAt {
  int const* items;
  int limit;

  KOKKOS_FUNCTION bool operator()(int64_t i) const { return items[i] < limit; }
};

/// `items`, followed by -7 up to a length of `n`.
inline std::vector<int> padded(std::vector<int> items, int64_t n) {
  items.resize(n, -7);
  return items;
}

template <class... Options>
void expect_selections(std::vector<int> const& items, int limit, Options const&... options) {
  auto const n = int64_t(items.size());
  SCOPED_TRACE(testing::Message() << n << " items, below " << limit);
  std::vector<int> parted = items;
  auto const count =
      std::stable_partition(parted.begin(), parted.end(), Below{limit}) - parted.begin();
  std::vector<int> const kept(parted.begin(), parted.begin() + count);
  std::vector<int> indices;
  for (int i = 0; i < n; ++i) {
    if (items[i] < limit) indices.push_back(i);
  }

  Workspace const ws{Exec()};
  auto in = to_device(items);
  for (int64_t room : {n, count / 2}) {
    auto const fitting = [&](std::vector<int> const& all) {
      return padded({all.begin(), all.begin() + std::min(room, count)}, n);
    };
    auto const out = filled(n, -7);
    EXPECT_EQ(select(ws, in, slice(out, 0, room), Below{limit}, options..., what_fits), count);
    EXPECT_TRUE(holds(out, fitting(kept)));
    EXPECT_EQ(select_indices(ws, n, slice(out, 0, room), BelowAt{in.data(), limit}, options...,
                             what_fits),
              count);
    EXPECT_TRUE(holds(out, fitting(indices)));
  }
  auto const out = filled(n, -7);
  EXPECT_EQ(partition(ws, in, out, Below{limit}, options...), count);
  EXPECT_TRUE(holds(out, parted));
  partition(ws, in, in, Below{limit}, options...);
  EXPECT_TRUE(holds(in, parted));
  in = to_device(items);
  select(ws, in, in, Below{limit}, options...);
  EXPECT_TRUE(holds(slice(in, 0, count), kept));
}

TEST(Select, NoneSomeAndAllAtEveryEdge) {
  for (int64_t n : selection_sizes()) {
    for (int limit : {0, 20, 500, 1000}) expect_selections(random_items(n, 0, 999), limit);
    expect_selections(random_items(n, 0, 999), 500, portable);
  }
}

struct FirstIsOdd {
  KOKKOS_FUNCTION bool operator()(Interval const& x) const { return x.begin % 2 == 1; }
};

TEST(Select, InPlaceKeepsFieldsThatThePredicateIgnores) {
  std::vector<Interval> items, expected;
  for (int x : random_items(1 << 21, 0, 999)) items.push_back({x, int(items.size())});
  std::copy_if(items.begin(), items.end(), std::back_inserter(expected), FirstIsOdd{});
  auto const v = to_device(items);
  EXPECT_TRUE(holds(slice(v, 0, select(Exec(), v, v, FirstIsOdd{})), expected));
}

template <int Bytes>
struct Record {
  char byte[Bytes];
};

struct StartsWithOne {
  template <int Bytes>
  KOKKOS_FUNCTION bool operator()(Record<Bytes> const& x) const {
    return x.byte[0] == 1;
  }
};

template <int Bytes>
void expect_records(int64_t n) {
  auto const bytes = random_items<char>(n * Bytes, 0, 2);
  std::vector<Record<Bytes>> items(n), expected;
  std::memcpy(items.data(), bytes.data(), bytes.size());
  std::copy_if(items.begin() + 1, items.end(), std::back_inserter(expected), StartsWithOne{});
  auto const v = slice(to_device(items), 1, n);
  EXPECT_TRUE(holds(slice(v, 0, select(Exec(), v, v, StartsWithOne{})), expected));
}

TEST(Select, MisalignedItemsOfAnySize) {
  expect_records<1>(300007);
  expect_records<12>(30011);
  expect_records<1024>(1009);
}

TEST(Select, OneColumnIntoTheNext) {
  auto const items = to_device<int>({1, 0, 9, 0, 2, 0});
  Kokkos::View<int**, Kokkos::LayoutRight, Exec::memory_space> const m(items.data(), 3, 2);
  EXPECT_EQ(select(Exec(), Kokkos::subview(m, Kokkos::ALL, 0), Kokkos::subview(m, Kokkos::ALL, 1),
                   Below{5}),
            2);
  EXPECT_TRUE(holds(items, {1, 1, 9, 2, 2, 0}));
}

TEST(Select, ACountIntoAViewDoesNotWaitAndIsAlwaysWritten) {
  Exec const exec = new_instance();
  Scalar<int64_t> const count("count");
  for (int64_t n : {200000, 0}) {
    auto const v = filled(n, 1);
    Events const events = events_of([&] { select(exec, v, v, Below{5}, total(count)); });
    expect_tidy(events, exec);
    EXPECT_TRUE(events.fences.empty());
    EXPECT_LT(events.allocated_bytes, 5000U);
    EXPECT_TRUE(holds(count, {n}));
  }
}

struct IsIndex {
  int64_t index;

  KOKKOS_FUNCTION bool operator()(int64_t i) const { return i == index; }
};

struct EmitNothing {
  KOKKOS_FUNCTION void operator()(int64_t, int64_t, int64_t) const {}
};

TEST(Select, IndicesPastTwoToThe32) {
  int64_t const n = (int64_t(1) << 32) + 5;
  auto const out = filled<int64_t>(2, -7);
  EXPECT_EQ(select_indices(Exec(), n, out, IsIndex{n - 1}), 1);
  EXPECT_TRUE(holds(out, {n - 1, -7}));
  int count = 0;
  EXPECT_TRUE(throws([&] { expand(Exec(), filled(2, INT32_MAX), EmitNothing{}, total(count)); },
                     {"too narrow for 4294967294"}));
  auto const narrow = filled(2, -7, "narrow");
  EXPECT_TRUE(throws([&] { select_indices(Exec(), n, narrow, BelowAt{}); }, {"\"narrow\""}));
}

TEST(Select, BadArguments) {
  auto const v = filled(8, 1);
  EXPECT_TRUE(throws([&] { select(Exec(), slice(v, 0, 7), slice(v, 1, 8), Below{5}); },
                     {"select", "overlaps"}));
  EXPECT_TRUE(throws([&] { partition(Exec(), v, filled(7, 0), Below{5}); }, {"7 items"}));
  EXPECT_TRUE(throws([&] { select_indices(Exec(), -1, v, BelowAt{}); }, {"negative"}));
  EXPECT_TRUE(throws([&] { backfill(Exec(), 8, v, v, BelowAt{}); }, {"overlaps"}));
  EXPECT_TRUE(throws([&] { compact_index(Exec(), v, filled(7, 0), v, v, v); }, {"has 7"}));
  EXPECT_TRUE(holds(v, std::vector<int>(8, 1)));
}

TEST(Backfill, HolesTakeSurvivorsFromTheEnd) {
  for (int64_t n : selection_sizes()) {
    auto const items = random_items(n, 0, 999);
    auto const in = to_device(items);
    for (int limit : {0, 100, 700, 1000}) {
      std::vector<int> leavers, fillers;
      for (int i = 0; i < n; ++i) {
        if (items[i] < limit) leavers.push_back(i);
      }
      auto const count = int64_t(leavers.size());
      int survivor = int(n);
      for (int hole : leavers) {
        if (hole < n - count) {
          while (items[--survivor] < limit) continue;
        }
        fillers.push_back(hole < n - count ? survivor : -1);
      }
      auto const holes = filled(n, -7);
      auto const movers = filled(n, -7);
      fillers.resize(count * 2 / 3);
      EXPECT_EQ(backfill(Exec(), n, holes, slice(movers, 0, count * 2 / 3),
                         BelowAt{in.data(), limit}, what_fits),
                count);
      EXPECT_TRUE(holds(holes, padded(leavers, n)));
      EXPECT_TRUE(holds(movers, padded(fillers, n)));
    }
  }
}

TEST(Missing, CompactIndexAtEveryEdge) {
  for (int64_t n : selection_sizes()) {
    for (int highest : {-1, 99}) {
      auto const index = random_items(n, -99, highest);
      auto const parents = random_items(n, 0, 999, 2);
      std::vector<int> carry, kept_parents, positions, shifts;
      for (int i = 0; i < n; ++i) {
        positions.push_back(index[i] < 0 ? -1 : int(carry.size()));
        if (index[i] < 0) continue;
        shifts.push_back(i - int(carry.size()));
        carry.push_back(index[i]);
        kept_parents.push_back(parents[i]);
      }
      Vector<int> const out[] = {filled(n, -7), filled(n, -7), filled(n, -7), filled(n, -7)};
      auto const count = int64_t(carry.size());
      EXPECT_EQ(compact_index(Exec(), to_device(index), to_device(parents), out[0], out[1], out[2],
                              what_fits),
                count);
      EXPECT_EQ(count_missing_before(Exec(), to_device(index), out[3], what_fits), count);
      EXPECT_TRUE(holds(out[0], padded(carry, n)));
      EXPECT_TRUE(holds(out[1], padded(kept_parents, n)));
      EXPECT_TRUE(holds(out[2], positions));
      EXPECT_TRUE(holds(out[3], padded(shifts, n)));
    }
  }
}

TEST(Missing, KnownAnswers) {
  auto const carry = filled<int64_t>(3, 7);
  auto const parents = filled<int64_t>(3, 7);
  auto const positions = filled<int64_t>(5, 7);
  EXPECT_EQ(compact_index(Exec(), to_device<int64_t>({2, -1, 0, -1, 1}),
                          to_device<int64_t>({0, 0, 1, 1, 1}), carry, parents, positions),
            3);
  EXPECT_TRUE(holds(carry, {2, 0, 1}));
  EXPECT_TRUE(holds(parents, {0, 1, 1}));
  EXPECT_TRUE(holds(positions, {0, -1, 1, -1, 2}));
  EXPECT_EQ(compact_index(Exec(), to_device<std::uint32_t>({4'000'000'000U}),
                          to_device<int64_t>({5}), carry, parents, positions, portable),
            1);
  EXPECT_TRUE(holds(carry, {4'000'000'000, 0, 1}));
}

/// Adds, so that a second call for one position shows.
struct NoteOwner {
  int* owners;
  int* ks;

  KOKKOS_FUNCTION void operator()(int64_t i, int64_t k, int64_t position) const {
    Kokkos::atomic_add(&owners[position], int(i) + 1);
    ks[position] = int(k);
  }
};

template <class... Options>
void expect_expansion(Offsets const& offsets, Options const&... options) {
  std::vector<int> counts;
  for (std::size_t s = 1; s < offsets.size(); ++s) counts.push_back(offsets[s] - offsets[s - 1]);
  auto const owners = filled(offsets.back(), -1);
  auto const ks = filled(offsets.back(), -1);
  EXPECT_EQ(expand(Exec(), to_device(counts), NoteOwner{owners.data(), ks.data()}, options...),
            offsets.back());
  std::vector<int> expected = parents_of(offsets);
  EXPECT_TRUE(holds(owners, expected));
  for (int p = 0; p < offsets.back(); ++p) expected[p] = p - offsets[expected[p]];
  EXPECT_TRUE(holds(ks, expected));
}

TEST(Expand, EveryResultOnce) {
  std::vector<Offsets> all = shapes();
  all.emplace_back(50000, 0);
  all.back().resize(100000, 1000000);
  all.push_back(offsets_from(300000, {0, 8, 9, 16, 17, 40}));
  for (Offsets const& offsets : all) {
    expect_expansion(offsets);
    expect_expansion(offsets, portable);
  }
}

TEST(Expand, ANegativeCountIsNamedAndUncheckedDoesNotWait) {
  auto const out = filled(9, 0);
  NoteOwner const emit{out.data(), out.data()};
  EXPECT_TRUE(throws(
      [&] {
        expand(Exec(), to_device<int>({2, -3, -1}, "sizes"), emit);
      },
      {"expand", "\"sizes\"", "-3 at index 1"}));
  EXPECT_TRUE(holds(out, std::vector<int>(9, 0)));
  auto const counts = filled(3, 3);
  Scalar<int64_t> const count("count");
  EXPECT_TRUE(
      events_of([&] { expand(Exec(), counts, emit, unchecked, total(count)); }).fences.empty());
  EXPECT_TRUE(holds(count, {9}));
}

}  // namespace Testing
