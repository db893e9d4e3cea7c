// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Scan.hpp>
#include <Upsweep_SparseMap.hpp>
#include <map>
#include <support/events.hpp>
#include <support/operators.hpp>
#include <support/sorting.hpp>

namespace Testing {

using namespace Upsweep;

template <class Key, class Value>
void expect_same(SparseMap<Key, Value> const& map, std::map<Key, Value> const& expected) {
  std::vector<Key> keys;
  std::vector<Value> values;
  for (auto const& [key, value] : expected) {
    keys.push_back(key);
    values.push_back(value);
  }
  EXPECT_EQ(map.size(), int64_t(keys.size()));
  EXPECT_TRUE(holds(map.keys(), keys));
  EXPECT_TRUE(holds(map.values(), values));
}

SparseMap<int, int> two_entries() {
  SparseMap<int, int> map(-9);
  map.insert(Exec(), to_device<int>({7, 2}), to_device<int>({1, 10}));
  return map;
}

TEST(SparseMap, RulesFoldInBatchOrderAfterTheStoredValue) {
  auto const after = [](auto const&... rule) {
    auto map = two_entries();
    map.insert(Exec(), to_device<int>({7, 3, 7}), to_device<int>({5, 1, 2}), rule...);
    EXPECT_TRUE(holds(map.keys(), {2, 3, 7}));
    return to_host(map.values());
  };
  EXPECT_EQ(after(Sum{}), (std::vector{10, 1, 8}));
  EXPECT_EQ(after(First{}), (std::vector{10, 1, 1}));
  EXPECT_EQ(after(), (std::vector{10, 1, 2}));
  EXPECT_EQ(after(Count{}), (std::vector{10, 1, 2}));
}

template <class... Options>
void expect_like_std_map(unsigned seed, Options const&... options) {
  std::mt19937 engine(seed);
  Workspace const ws{Exec()};
  SparseMap<int, Affine> map(Affine{3, 3});
  std::map<int, Affine> expected;
  for (int step = 0; step < 40; ++step) {
    SCOPED_TRACE(step);
    int const n = std::array{0, 1, 50, 5000, 30000}[engine() % 5];
    int const reach = std::array{0, 1, 300, 40000}[engine() % 4];
    auto keys = random_items(n, -reach, reach, engine());
    if (n > 1 && step % 3 == 0)
      std::copy_n(std::array{INT32_MAX, INT32_MIN}.begin(), 2, keys.begin());
    if (step % 13 == 12) {
      map.erase(ws, map.keys(), options...);
      expected.clear();
    } else if (engine() % 3 == 0) {
      map.erase(ws, to_device(keys), options...);
      for (int key : keys) expected.erase(key);
    } else {
      auto const values = random_maps(n, engine());
      auto const places = filled(n, -1);
      map.insert(ws, to_device(keys), to_device(values), op(Compose{}), positions(places),
                 options...);
      for (int i = 0; i < n; ++i) {
        auto const [entry, is_new] = expected.try_emplace(keys[i], values[i]);
        if (!is_new) entry->second = Compose{}(entry->second, values[i]);
      }
      ASSERT_EQ(picked(to_host(map.keys()), to_host(places)), keys);
    }
    expect_same(map, expected);
  }
}

TEST(SparseMap, SeededUpdatesMatchStdMap) {
  expect_like_std_map(1);
  expect_like_std_map(2);
  expect_like_std_map(3, portable);
}

/// Keys that rise, and now and then fall back among the last ones or the first.
template <class... Options>
void expect_rising_like_std_map(Options const&... options) {
  std::mt19937 engine(4);
  Workspace const ws{Exec()};
  SparseMap<int, Affine> map;
  std::map<int, Affine> expected;
  for (int step = 0; step < 60; ++step) {
    SCOPED_TRACE(step);
    int const n = step == 30 ? 40000 : 100;
    int const top = step < 30 ? 200 * step : 200 * step + 80000;
    int const back = step == 30 ? top : std::array{0, 0, 70, 500}[engine() % 4];
    auto keys = random_items(n, top - back, top + 199, engine());
    if (step % 5 == 4) {
      map.erase(ws, to_device(keys), options...);
      for (int key : keys) expected.erase(key);
    } else {
      if (step % 3 == 1) keys[7] = expected.begin()->first;
      auto const values = random_maps(n, engine());
      auto const places = filled(n, -1);
      map.insert(ws, to_device(keys), to_device(values), op(Compose{}), positions(places),
                 options...);
      for (int i = 0; i < n; ++i) {
        auto const [entry, is_new] = expected.try_emplace(keys[i], values[i]);
        if (!is_new) entry->second = Compose{}(entry->second, values[i]);
      }
      ASSERT_EQ(picked(to_host(map.keys()), to_host(places)), keys);
    }
    expect_same(map, expected);
  }
}

TEST(SparseMap, RisingKeysMatchStdMap) {
  expect_rising_like_std_map();
  expect_rising_like_std_map(portable);
}

TEST(SparseMap, ChangesNearItsEndLeaveItInPlaceUnlessItIsHeld) {
  SparseMap<int, int> map;
  auto const some = [](std::vector<int> const& items) { return to_device(items); };
  map.reserve(Exec(), 20);
  map.insert(Exec(), some({1, 2, 3, 4, 5, 8}), filled(6, 1), Sum{});
  int const* const address = map.keys().data();
  map.insert(Exec(), some({9, 1}), filled(2, 1), Sum{});
  map.insert(Exec(), some({7, 9}), filled(2, 1), Sum{});
  map.erase(Exec(), some({0, 6}));
  map.erase(Exec(), some({8}));
  EXPECT_EQ(map.keys().data(), address);

  auto copy = map;
  map.insert(Exec(), some({10}), filled(1, 5), Sum{});
  copy.insert(Exec(), some({11}), filled(1, 6), Sum{});
  auto const held = copy.keys();
  copy.erase(Exec(), some({9}));
  expect_same(map, {{1, 2}, {2, 1}, {3, 1}, {4, 1}, {5, 1}, {7, 1}, {9, 2}, {10, 5}});
  expect_same(copy, {{1, 2}, {2, 1}, {3, 1}, {4, 1}, {5, 1}, {7, 1}, {11, 6}});
  EXPECT_TRUE(holds(held, {1, 2, 3, 4, 5, 7, 9, 11}));
}

// A host copies so many bytes with stores that bypass its cache.
TEST(SparseMap, AFewKeysGoIntoALargeMap) {
  constexpr int n = 500000;
  using Large = Bulky<17>;
  auto keys = indices_below(n);
  for (int& key : keys) key *= 2;
  SparseMap<int, Large> map;
  for (auto const& batch : {keys, std::vector{-1, 7, 9, 50001}}) {
    map.insert(Exec(), to_device(batch), to_device(Large::tagged(batch)));
  }
  keys.insert(keys.end(), {-1, 7, 9, 50001});
  std::sort(keys.begin(), keys.end());
  EXPECT_TRUE(holds(map.keys(), keys));
  EXPECT_TRUE(holds(map.values(), Large::tagged(keys)));
}

std::vector<int> read_in_a_kernel(SparseMap<int, int> const& map) {
  auto const out = filled(6, 0);
  Kokkos::parallel_for(
      2, KOKKOS_LAMBDA(int i) {
        out(2 * i) = int(map.find(6 + i));
        out(2 * i + 1) = map(6 + i);
        int64_t const too_wide = (int64_t(1) << 32) + 7;
        out(4 + i) = i == 0 ? int(map.find(too_wide)) : map(too_wide);
      });
  return to_host(out);
}

TEST(SparseMap, Lookups) {
  auto map = two_entries();
  EXPECT_EQ(read_in_a_kernel(map), (std::vector{-1, -9, 1, 1, -1, -9}));
  auto const queries = to_device<int64_t>({7, 0, 2, (int64_t(1) << 32) + 2});
  auto const out = filled(4, 77);
  map.find(Exec(), queries, out);
  EXPECT_TRUE(holds(out, {1, -1, 0, -1}));
  map.lookup(Exec(), queries, out);
  EXPECT_TRUE(holds(out, {1, -9, 10, -9}));
  map.clear();
  EXPECT_EQ(read_in_a_kernel(map), (std::vector{-1, -9, -1, -9, -1, -9}));
}

TEST(SparseMap, LongLookupsWithKeysThatItCannotHold) {
  // Such a key must find neither the key that it wraps to, nor 0.
  auto const numbers = random_items(20'011, -5, 3000);
  std::vector<int64_t> queries(numbers.begin(), numbers.end());
  for (std::size_t q = 0; q < queries.size(); q += 7) queries[q] += int64_t(1) << 32;
  for (int const n : {0, 1, 2, 3, 999}) {
    std::vector<int> keys, positions, values;
    for (int k = 0; k < n; ++k) keys.push_back(3 * k);
    for (int64_t const query : queries) {
      bool const is_stored = query >= 0 && query < 3L * n && query % 3 == 0;
      positions.push_back(is_stored ? int(query / 3) : -1);
      values.push_back(is_stored ? int(query) : -9);
    }
    SparseMap<int, int> map(-9);
    map.insert(Exec(), to_device(keys), to_device(keys));
    auto const out = filled(std::ssize(queries), 77);
    map.find(Exec(), to_device(queries), out);
    EXPECT_TRUE(holds(out, positions));
    map.lookup(Exec(), to_device(queries), out);
    EXPECT_TRUE(holds(out, values));
  }
}

struct Record {
  int sum, min, max, flags, oldest, newest, start, stop, count;
  int block[2][2];
  Kokkos::Array<int, 50> highest;
};

Record record(int x) {
  Record result{x, x, x, x, x, x, -1, -1, -1, {{x, 2 * x}, {3 * x, 4 * x}}, {}};
  for (int k = 0; k < 50; ++k) result.highest[k] = k % 2 == 0 ? x : -x;
  return result;
}

TEST(SparseMap, EachFieldHasItsRule) {
  auto const rules = per_field(field<&Record::sum>(Sum{}), field<&Record::min>(Min{}),
                               field<&Record::max>(Max{}), field<&Record::flags>(BitOr{}),
                               field<&Record::oldest>(First{}), field<&Record::start>(GroupStart{}),
                               field<&Record::stop>(GroupStop{}), field<&Record::count>(Count{}),
                               field<&Record::block>(Sum{}), field<&Record::highest>(Max{}));
  SparseMap<int, Record> map;
  map.insert(Exec(), to_device<int>({7}), to_device<Record>({record(4)}), rules);
  map.insert(Exec(), to_device<int>({7, 3, 7}),
             to_device<Record>({record(9), record(6), record(2)}), rules);
  Record three = record(6);
  three.start = 0;
  three.stop = three.count = 1;
  Record seven{15, 2, 9, 15, 4, 2, 1, 3, 2, {{15, 30}, {45, 60}}, {}};
  for (int k = 0; k < 50; ++k) seven.highest[k] = k % 2 == 0 ? 9 : -2;
  expect_same(map, {{3, three}, {7, seven}});
}

struct Cell {
  int x, y;

  KOKKOS_FUNCTION bool operator<(Cell const& b) const { return x != b.x ? x < b.x : y < b.y; }
};

TEST(SparseMap, KeysOfAClassAndStridedBlocks) {
  using Block = Kokkos::Array<int, 2>;
  SparseMap<Cell, Block> map;
  auto const blocks = to_device<Block>({{1, 2}, {0, 0}, {3, 4}, {0, 0}, {5, 6}});
  map.insert(Exec(), to_device<Cell>({{1, 0}, {0, 9}, {1, 0}}), every(blocks, 0, 2), Sum{});
  expect_same(map, {{{0, 9}, {3, 4}}, {{1, 0}, {6, 8}}});
}

TEST(SparseMap, ItsOwnViewsAndCopiesAreSafe) {
  auto map = two_entries();
  auto const before = map;
  map.insert(Exec(), to_device<int>({7, 2}), map.values(), Sum{});
  map.insert(Exec(), to_device<int>({1}), to_device<int>({1}));
  map.erase(Exec(), to_device<int>({2}));
  expect_same(map, {{1, 1}, {7, 11}});
  expect_same(before, {{2, 10}, {7, 1}});
}

TEST(SparseMap, CopiesBetweenMemorySpaces) {
  SparseMap<int, int, Kokkos::HostSpace> on_host;
  on_host.assign(Exec(), two_entries());
  Exec().fence();
  EXPECT_EQ((std::vector{on_host(2), on_host(3), on_host(7)}), (std::vector{10, -9, 1}));
  SparseMap<int, int> back;
  back.assign(Exec(), on_host);
  expect_same(back, {{2, 10}, {7, 1}});
}

TEST(SparseMap, ReservedAndWarmItAllocatesNothing) {
  Exec const exec = new_instance();
  Workspace const ws{exec};
  auto map = two_entries();
  Kokkos::fence();
  map.reserve(ws, 5000);
  exec.fence();
  expect_same(map, {{2, 10}, {7, 1}});
  auto const keys = to_device(indices_below(4000));
  map.insert(ws, keys, keys, Sum{});
  map.erase(ws, keys);
  Events const events = events_of([&] { map.insert(ws, keys, keys, Sum{}); });
  expect_tidy(events, exec);
  EXPECT_TRUE(events.allocations.empty());
  EXPECT_EQ(events.fences.size(), 1U);
}

TEST(SparseMap, ErrorsLeaveIt) {
  auto map = two_entries();
  EXPECT_TRUE(throws([&] { map.insert(Exec(), filled(3, 1, "k"), filled(2, 1, "v")); },
                     {"SparseMap::insert", "\"k\" has 3", "\"v\" has 2"}));
  EXPECT_TRUE(throws(
      [&] {
        map.erase(Exec(), to_device<int64_t>({2, 1LL << 31}));
      },
      {"2147483648 at index 1"}));
  EXPECT_TRUE(throws([&] { map.reserve(Exec(), INT64_MAX / 4); }, {"cannot allocate"}));
  expect_same(map, {{2, 10}, {7, 1}});
}

TEST(SparseMap, FloatKeysAndSumsRepeat) {
  constexpr float inf = std::numeric_limits<float>::infinity();
  SparseMap<float, double> map;
  map.insert(Exec(), to_device<float>({-0.F, inf, 0.F, -inf}), filled(4, 1.), Sum{});
  auto const bad = to_device<float>({1, std::numeric_limits<float>::quiet_NaN()});
  EXPECT_TRUE(throws([&] { map.insert(Exec(), bad, filled(2, 1.), Sum{}); }, {"index 1", "NaN"}));
  expect_same(map, {{-inf, 1}, {-0.F, 2}, {inf, 1}});

  auto keys = random_items(200000, 0.F, 99.F);
  for (float& key : keys) key = std::floor(key);
  map.insert(Exec(), to_device(keys), to_device(random_items(200000, -1., 1.)), Sum{});
  EXPECT_EQ(map.size(), 101);
  print_hash(to_host(map.values()));
}

TEST(SparseMap, ReproducibleSumsAreThoseOfReduce) {
  Workspace const ws{Exec()};
  int const n = 20000;
  auto keys = random_items(n, 0, 2);
  auto values = random_items(n, -1e9, 1e9);
  std::map<int, double> expected;
  for (int key : {0, 1, 2}) {
    std::vector<double> own(key == 1 ? 1 : 0, 0.1);
    for (int i = 0; i < n; ++i) {
      if (keys[i] == key) own.push_back(values[i]);
    }
    expected[key] = Upsweep::reduce(ws, to_device(own), reproducible);
  }
  auto const expect_sums = [&](auto... options) {
    SparseMap<int, double> map;
    map.reserve(ws, 3);
    map.insert(ws, filled(1, 1), filled(1, 0.1), Sum{}, reproducible, options...);
    map.insert(ws, to_device(keys), to_device(values), Sum{}, reproducible, options...);
    ws.check();
    expect_same(map, expected);
    std::reverse(keys.begin(), keys.end());
    std::reverse(values.begin(), values.end());
  };
  expect_sums();
  expect_sums();
  expect_sums(deferred);
}

struct Deposit {
  double mass[2];
  float charge;
  int hits;
};

TEST(SparseMap, ReproducibleReachesEachSummedField) {
  auto const rules = per_field(field<&Deposit::mass>(Sum{}), field<&Deposit::charge>(Sum{}),
                               field<&Deposit::hits>(Count{}));
  SparseMap<int, Deposit> map;
  map.insert(Exec(), filled(1, 5), to_device<Deposit>({{{1, 2}, 3, 0}}), rules, reproducible);
  // In batch order, the large terms would swallow the small ones.
  map.insert(
      Exec(), filled(3, 5),
      to_device<Deposit>({{{1e18, 1}, 1e9F, 0}, {{1, 1e18}, 1, 0}, {{-1e18, -1e18}, -1e9F, 0}}),
      rules, reproducible);
  expect_same(map, {{5, {{2, 3}, 4, 3}}});
}

}  // namespace Testing
