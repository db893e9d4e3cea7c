// SPDX-License-Identifier: BSD-3-Clause
// The updates of a `SparseMap` that do not wait.

#include <Upsweep_SparseMap.hpp>
#include <support/events.hpp>
#include <support/operators.hpp>
#include <support/rows.hpp>

namespace Testing {

using namespace Upsweep;

/// Appends `keys(i)` and `i` to list `i % lists`, with tags that run backwards.
template <class Key>
void append_all(InsertBuffer<int, int> const& buffer, Vector<Key> const& keys, int lists) {
  Kokkos::parallel_for(
      keys.size(), KOKKOS_LAMBDA(int i) { buffer.append(i % lists, keys(i), i, -i); });
}

void append_all(EraseBuffer<int> const& buffer, Vector<int> const& keys) {
  Kokkos::parallel_for(
      keys.size(), KOKKOS_LAMBDA(int i) { buffer.append(i % 2, keys(i)); });
}

/// The size, the last key, and the value of `key`, as a kernel sees them.
std::vector<int> seen_in_a_kernel(SparseMap<int, int> const& map, int key) {
  auto const seen = filled(3, 0);
  Kokkos::parallel_for(
      1, KOKKOS_LAMBDA(int) {
        seen(0) = int(map.size());
        seen(1) = map.keys()(map.keys().size() - 1);
        seen(2) = map(key);
      });
  return to_host(seen);
}

class DeferredMap : public testing::Test {
 protected:
  DeferredMap() {
    map.reserve(ws, 4);
    map.insert(ws, to_device<int>({7, 2}), to_device<int>({1, 10}));
  }

  /// Whether the workspace has kept such a fault, and the map is as it started.
  void expect_refused(std::initializer_list<char const*> parts) const {
    EXPECT_TRUE(throws([&] { ws.check(); }, parts));
    EXPECT_TRUE(holds(map.keys(), {2, 7}));
    EXPECT_TRUE(holds(map.values(), {10, 1}));
  }

  Workspace<Exec> const ws{Exec()};
  Scalar<int64_t> const count{"count"};
  SparseMap<int, int> map{-9};
};

template <class... Options>
void expect_as_with_waits(unsigned seed, Options const&... options) {
  std::mt19937 engine(seed);
  Workspace const ws{Exec()};
  Scalar<int64_t> const count("count");
  SparseMap<int, Affine> map, expected;
  map.reserve(ws, 30000);
  for (int step = 0; step < 30; ++step) {
    SCOPED_TRACE(step);
    int const n = std::array{0, 1, 50, 20000}[engine() % 4];
    int const used = engine() % 2 == 0 ? n : int(engine() % (n + 1));
    int const reach = std::array{0, 1, 300, 14000}[engine() % 4];
    auto const keys = to_device(random_items(n, -reach, reach, engine()));
    Kokkos::deep_copy(count, used);
    if (step % 13 == 12) {
      map.clear(ws);
      expected.clear();
    } else if (engine() % 3 == 0) {
      map.erase(ws, take(keys, count), deferred, options...);
      expected.erase(ws, take(keys, count));
    } else {
      std::vector<Affine> items(n);
      for (Affine& item : items) item = {unsigned(engine()) | 1, unsigned(engine())};
      auto const values = to_device(items);
      auto const places = filled(n, -1), expected_places = filled(n, -1);
      map.insert(ws, take(keys, count), values, op(Compose{}), positions(places), deferred,
                 options...);
      expected.insert(ws, take(keys, count), values, op(Compose{}), positions(expected_places));
      EXPECT_TRUE(holds(places, to_host(expected_places)));
    }
    ws.check();
    ASSERT_TRUE(holds(map.keys(), to_host(expected.keys())));
    ASSERT_TRUE(holds(map.values(), to_host(expected.values())));
  }
}

TEST_F(DeferredMap, GivesWhatTheUpdatesThatWaitGive) {
  expect_as_with_waits(1);
  expect_as_with_waits(2);
  expect_as_with_waits(3, portable);
}

TEST_F(DeferredMap, EachRuleFoldsInBatchOrder) {
  auto const after = [&](auto const&... rule) {
    auto copy = map;
    copy.insert(ws, to_device<int>({7, 3, 7}), to_device<int>({5, 1, 2}), deferred, rule...);
    return to_host(copy.values());
  };
  EXPECT_EQ(after(Sum{}), (std::vector{10, 1, 8}));
  EXPECT_EQ(after(First{}), (std::vector{10, 1, 1}));
  EXPECT_EQ(after(), (std::vector{10, 1, 2}));
  EXPECT_EQ(after(GroupStop{}), (std::vector{10, 1, 3}));
}

TEST_F(DeferredMap, KernelsAndLookupsReadItsSizeWithoutAWait) {
  auto const keys = to_device<int>({9, 2, 4});
  auto const found = filled(3, 5);
  Kokkos::deep_copy(count, 2);
  auto const step = [&] {
    map.clear(ws);
    map.insert(ws, keys, keys, deferred);
    map.erase(ws, slice(keys, 0, 1), deferred);
    map.lookup(ws, take(keys, count), found);
  };
  step();
  step();
  Events const events = events_of(step);
  EXPECT_TRUE(events.fences.empty() && events.allocations.empty());
  EXPECT_EQ(seen_in_a_kernel(map, 9), (std::vector{2, 4, -9}));
  EXPECT_TRUE(holds(found, {-9, 2, 5}));
  ws.check();
}

TEST_F(DeferredMap, AnInsertWithNoRoomIsRefusedUntilTheMapHasGrown) {
  auto const keys = to_device<int>({7, 1, 3, 4, 1});
  auto const places = filled(5, -1);
  map.insert(ws, keys, keys, positions(places), deferred);
  expect_refused({"SparseMap::insert", "room for 4 entries, but 5 are needed"});
  EXPECT_TRUE(holds(places, {-1, -1, -1, -1, -1}));

  map.insert(ws, keys, keys);
  map.erase(ws, keys, deferred);
  map.insert(ws, keys, keys, deferred);
  map.reserve(ws, 6);
  map.insert(ws, filled(1, 0), filled(1, 8), deferred);
  ws.check();
  EXPECT_TRUE(holds(map.values(), {8, 1, 10, 3, 4, 7}));

  SparseMap<int, int> fresh;
  fresh.erase(ws, keys, deferred);
  fresh.insert(ws, keys, keys, deferred);
  EXPECT_TRUE(throws([&] { fresh.insert(ws, keys, keys); }, {"room for 0 entries, but 4"}));
  EXPECT_EQ(fresh.size(), 0);
}

TEST_F(DeferredMap, ABadKeyRefusesItsWholeBatch) {
  auto const keys = to_device<int64_t>({2, 3, (int64_t(1) << 32) + 7});
  map.insert(ws, keys, keys, deferred);
  expect_refused({"SparseMap::insert", "Key cannot hold, at index 2"});
  map.erase(ws, keys, deferred);
  expect_refused({"SparseMap::erase", "at index 2"});

  Kokkos::deep_copy(count, 2);
  map.erase(ws, take(keys, count), deferred);
  ws.check();
  EXPECT_TRUE(holds(map.keys(), {7}));
}

/// With all bits 0, it is neither before nor after any other.
struct Fraction {
  int above, below;

  KOKKOS_FUNCTION bool operator<(Fraction const& b) const {
    return above * b.below < b.above * below;
  }
};

void append_one_to_each_list(InsertBuffer<Fraction, int> const& buffer) {
  Kokkos::parallel_for(
      buffer.num_lists(), KOKKOS_LAMBDA(int list) {
        buffer.append(list, Fraction{3 - list, 1}, list);
      });
}

TEST_F(DeferredMap, TheOrderOfKeysSeesOnlyRealOnes) {
  SparseMap<Fraction, int> fractions;
  fractions.reserve(ws, 3);
  InsertBuffer<Fraction, int> const buffer(ws, 3, 2);
  append_one_to_each_list(buffer);
  fractions.flush(ws, buffer, deferred);
  ws.check();
  EXPECT_TRUE(holds(fractions.values(), {2, 1, 0}));
}

TEST_F(DeferredMap, CopiesAndViewsKeepTheOldEntries) {
  auto const first = map;
  map.insert(ws, filled(1, 1), filled(1, 5), deferred);
  auto const second = map;
  map.erase(ws, filled(1, 2), deferred);
  auto const values = map.values();
  map.insert(ws, values, map.keys(), Sum{}, deferred);
  SparseMap<int, int, Kokkos::HostSpace> on_host;
  on_host.assign(ws, map);
  ws.check();
  EXPECT_TRUE(holds(first.keys(), {2, 7}));
  EXPECT_TRUE(holds(second.keys(), {1, 2, 7}));
  EXPECT_TRUE(holds(values, {5, 1}));
  EXPECT_TRUE(holds(on_host.keys(), {1, 5, 7}));
  EXPECT_TRUE(holds(on_host.values(), {12, 1, 1}));
}

TEST_F(DeferredMap, AFlushGoesByTagsAndEmptiesItsBuffer) {
  InsertBuffer<int, int> inserts(ws, 3, 4);
  append_all(inserts, to_device<int>({5, 7, 5, 7, 0}), 3);
  map.flush(ws, inserts, deferred);
  EraseBuffer<int> erasures(ws, 2, 3);
  append_all(erasures, to_device<int>({2, 8, 2}));
  map.flush(ws, erasures, deferred);
  ws.check();
  EXPECT_TRUE(holds(map.keys(), {0, 5, 7}));
  EXPECT_TRUE(holds(map.values(), {4, 0, 1}));
  EXPECT_EQ(map.flush(ws, inserts).items, 0);
  EXPECT_EQ(map.flush(ws, erasures).items, 0);
}

TEST_F(DeferredMap, ARefusedFlushKeepsItsBuffer) {
  auto const keys = to_device<int>({3, 4, 5});
  InsertBuffer<int, int> buffer(ws, 1, 2);
  append_all(buffer, keys, 1);
  map.flush(ws, buffer, deferred);
  expect_refused({"SparseMap::flush", "room for 2 entries in each list, but 3"});

  auto const stale = buffer;
  buffer.reset(ws, 2, 2);
  map.flush(ws, stale, deferred);
  expect_refused({"from before a reset()"});
  append_all(buffer, keys, 3);
  map.flush(ws, buffer, deferred);
  expect_refused({"room for 2 lists, but 3"});

  buffer.reset(ws, 2, 2);
  append_all(buffer, to_device<double>({1, 1.5}), 2);
  map.flush(ws, buffer, deferred);
  expect_refused({"Key cannot hold"});

  buffer.reset(ws, 2, 2);
  append_all(buffer, keys, 2);
  map.flush(ws, buffer, deferred);
  expect_refused({"room for 4 entries, but 5"});
  map.flush(ws, buffer);
  EXPECT_TRUE(holds(map.keys(), {2, 3, 4, 5, 7}));
}

}  // namespace Testing
