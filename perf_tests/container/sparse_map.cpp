// SPDX-License-Identifier: BSD-3-Clause
#include <Kokkos_Sort.hpp>
#include <Kokkos_UnorderedMap.hpp>
#include <Upsweep_SparseMap.hpp>
#include <support/by_hand.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <thrust/execution_policy.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#else
#include <execution>
#endif

namespace Bench {

using Map = Upsweep::SparseMap<int, double>;

/// Times a race whose entrants each leave sorted keys and their sums in `keys` and `sums`.
struct Result {
  Vector<int> keys;
  Vector<double> sums;
  /// The result is in this map, whose size the host must not ask for while it is timed.
  Map const* unread = nullptr;

  void take(Vector<int> const& k, Vector<double> const& s, int64_t n) {
    keys = Vector<int>(k, std::pair<int64_t, int64_t>(0, n));
    sums = Vector<double>(s, std::pair<int64_t, int64_t>(0, n));
  }

  void run(Race& race) {
    std::vector<std::uint64_t> ours;
    race.run([&] {
      if (unread != nullptr) *this = {unread->keys(), unread->values()};
      std::vector<std::uint64_t> const theirs{digest(keys), digest(sums)};
      if (ours.empty()) ours = theirs;
      return theirs == ours;
    });
  }
};

#ifdef KOKKOS_ENABLE_CUDA
/// Serves Thrust's temporaries from one block, as a warm caching allocator would.
struct Arena {
  using value_type = char;
  Vector<char> bytes{"arena", 1 << 30};
  std::size_t used = 0;

  char* allocate(std::ptrdiff_t n) {
    return bytes.data() + std::exchange(used, used + (n | 255) + 1);
  }
  void deallocate(char*, std::size_t) {}
};
#endif

void update(Race& race) {
  auto const stored = int(race.size);
  int const n = stored / 4;
  auto const old_keys = tabulate<int>(
      stored, KOKKOS_LAMBDA(int64_t i) { return 2 * i; });
  auto const old_values = small_items<double>(stored);
  auto const keys = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return scramble(i) % (2 * stored); });
  auto const values = small_items<double>(n);
  Upsweep::Workspace const ws{Exec()};
  Map original, map;
  original.insert(ws, old_keys, old_values);
  map.reserve(ws, stored + n);
  Vector<int> const k[] = {Vector<int>("k", n), Vector<int>("k", n), Vector<int>("k", stored + n),
                           Vector<int>("k", stored + n)};
  Vector<double> const v[] = {Vector<double>("v", n), Vector<double>("v", n),
                              Vector<double>("v", stored + n), Vector<double>("v", stored + n)};
  Result result;
  // A peer may use up its copy of the batch.
  race.prepare = [&] {
    result = {};
    map.assign(ws, original);
    Kokkos::deep_copy(k[0], keys);
    Kokkos::deep_copy(v[0], values);
  };
  race.enter("Upsweep", [&] {
    map.insert(ws, keys, values, Upsweep::Sum{});
    result = {map.keys(), map.values()};
  });
  race.enter("deferred", [&] {
    map.insert(ws, keys, values, Upsweep::Sum{}, Upsweep::deferred);
    result.unread = &map;
  });
  race.enter("reproducible", [&] {
    map.insert(ws, keys, values, Upsweep::Sum{}, Upsweep::reproducible);
    result = {map.keys(), map.values()};
  });
#ifdef KOKKOS_ENABLE_CUDA
  Arena arena;
  race.enter(
      "Thrust",
      [&] {
        arena.used = 0;
        auto const on = thrust::cuda::par_nosync(arena).on(Exec().cuda_stream());
        thrust::stable_sort_by_key(on, k[0].data(), k[0].data() + n, v[0].data());
        auto const m = thrust::reduce_by_key(on, k[0].data(), k[0].data() + n, v[0].data(),
                                             k[1].data(), v[1].data())
                           .first -
                       k[1].data();
        thrust::merge_by_key(on, old_keys.data(), old_keys.data() + stored, k[1].data(),
                             k[1].data() + m, old_values.data(), v[1].data(), k[2].data(),
                             v[2].data());
        auto const ends = thrust::reduce_by_key(on, k[2].data(), k[2].data() + stored + m,
                                                v[2].data(), k[3].data(), v[3].data());
        result.take(k[3], v[3], ends.first - k[3].data());
      },
      within(0.8));
#else
  std::vector<std::pair<int, double>> batch(n);
  race.enter("std with TBB", [&] {
    for (int i = 0; i < n; ++i) batch[i] = {keys(i), values(i)};
    std::stable_sort(std::execution::par, batch.begin(), batch.end(),
                     [](auto const& a, auto const& b) { return a.first < b.first; });
    int size = 0;
    for (int i = 0, j = 0; i < stored || j < n;) {
      bool const is_old = j == n || (i < stored && old_keys(i) <= batch[j].first);
      int const key = is_old ? old_keys(i) : batch[j].first;
      double sum = is_old ? old_values(i++) : batch[j++].second;
      for (; j < n && batch[j].first == key; ++j) sum += batch[j].second;
      k[3](size) = key;
      v[3](size++) = sum;
    }
    result.take(k[3], v[3], size);
  });
#endif
  result.run(race);
  ws.check();
}

/// A map of the even keys below `2 * size`, with room for more.
struct Stored {
  Upsweep::Workspace<Exec> ws{Exec()};
  Map original, map;

  Stored(int64_t size, int64_t more) {
    original.insert(ws, even_keys(size), small_items<double>(size));
    map.reserve(ws, size + more);
  }

  static Vector<int> even_keys(int64_t size) {
    return tabulate<int>(
        size, KOKKOS_LAMBDA(int64_t i) { return 2 * i; });
  }
};

enum class Batch { spread, past_the_end, absent };

/// 1,000 keys that the map does not have.
void small_update(Race& race, Batch kind) {
  constexpr int n = 1000;
  int64_t const size = race.size;
  Stored stored(size, n);
  auto const keys = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) {
        int64_t const k = i * 997 % n;
        return kind == Batch::past_the_end ? 2 * size + k : 2 * (k * (size / n)) + 1;
      });
  auto const values = small_items<double>(n);
  race.prepare = [&] { stored.map.assign(stored.ws, stored.original); };
  race.enter("Upsweep", [&] {
    if (kind == Batch::absent) return stored.map.erase(stored.ws, keys);
    stored.map.insert(stored.ws, keys, values, Upsweep::Sum{});
  });
  race.enter_copy(2 * size * int64_t(sizeof(int) + sizeof(double)),
                  kind == Batch::spread ? within(1.3) : Target{});
  race.run([&] { return stored.map.size() == size + (kind == Batch::absent ? 0 : n); });
}

/// Random queries, one for every 16 entries. Half of them are absent.
void look_up(Race& race, bool wants_values) {
  int64_t const size = race.size;
  int64_t const n = size / 16;
  Stored const stored(size, 0);
  Map const& map = stored.original;
  auto const queries = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return scramble(i) % (2 * size); });
  Vector<double> const values("values", n);
  Vector<int> const places("places", n);
  race.enter("Upsweep", [&] {
    wants_values ? map.lookup(stored.ws, queries, values) : map.find(stored.ws, queries, places);
  });
  Kokkos::UnorderedMap<int, int, Exec> const table(size);
  Kokkos::parallel_for(
      size, KOKKOS_LAMBDA(int i) { table.insert(2 * i, i); });
  auto const stored_values = map.values();
  auto const by_hash = KOKKOS_LAMBDA(int q) {
    auto const slot = table.find(queries(q));
    int const place = table.valid_at(slot) ? table.value_at(slot) : -1;
    if (wants_values) values(q) = place >= 0 ? stored_values(place) : 0;
    if (!wants_values) places(q) = place;
  };
  race.enter("UnorderedMap", [&] { Kokkos::parallel_for(n, by_hash); });
  run_agreeing(race, values, places);
}

/// Every fourth key goes.
void erase(Race& race) {
  int64_t const size = race.size;
  Stored stored(size, 0);
  auto const keys = tabulate<int>(
      size / 4, KOKKOS_LAMBDA(int64_t i) { return i * 40503 % (size / 4) * 8; });
  race.prepare = [&] { stored.map.assign(stored.ws, stored.original); };
  race.enter("Upsweep", [&] { stored.map.erase(stored.ws, keys); });
  race.enter_copy(2 * size * int64_t(sizeof(int) + sizeof(double)));
  race.run([&] { return stored.map.size() == size - size / 4; });
}

/// The same batch from a buffer, and from Views.
void flush(Race& race) {
  auto const n = int(race.size / 4);
  Stored stored(race.size, n);
  auto const keys = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return scramble(i) % (8 * int64_t(n)); });
  auto const values = small_items<double>(n);
  Upsweep::InsertBuffer<int, double> buffer(stored.ws, n / 256, 256);
  auto const append = KOKKOS_LAMBDA(int i) { buffer.append(i / 256, keys(i), values(i)); };
  race.prepare = [&] {
    stored.map.assign(stored.ws, stored.original);
    buffer.reset(stored.ws, n / 256, 256);
    Kokkos::parallel_for(n, append);
  };
  race.enter("Upsweep", [&] { stored.map.flush(stored.ws, buffer, Upsweep::Sum{}); });
  race.enter("insert", [&] { stored.map.insert(stored.ws, keys, values, Upsweep::Sum{}); });
  race.prepare();
  stored.map.insert(stored.ws, keys, values, Upsweep::Sum{});
  std::uint64_t const expected = digest(stored.map.values());
  race.run([&] { return digest(stored.map.values()) == expected; });
}

/// Builds a map from batches of 1,000 keys that rise.
void rising(Race& race) {
  constexpr int n = 2000000, batch = 1000;
  auto const keys = Stored::even_keys(n);
  auto const values = small_items<double>(n);
  Upsweep::Workspace const ws{Exec()};
  Map map;
  race.prepare = [&] { map = Map(); };
  race.enter("Upsweep", [&] {
    for (int i = 0; i < n; i += batch) {
      map.insert(ws, Vector<int>(keys, std::pair(i, i + batch)),
                 Vector<double>(values, std::pair(i, i + batch)), Upsweep::Sum{});
    }
  });
  race.enter("one batch", [&] { map.insert(ws, keys, values, Upsweep::Sum{}); });
  race.run(
      [&] { return digest(map.keys()) == digest(keys) && digest(map.values()) == digest(values); });
}

/// Each key gets two updates on average.
void build(Race& race) {
  auto const n = int(race.size);
  auto const keys = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return scramble(scramble(i) % (n / 2)) / 2; });
  auto const values = small_items<double>(n);
  Upsweep::Workspace const ws{Exec()};
  Map map;
  Result result;
  Kokkos::UnorderedMap<int, double, Exec> table(n / 2);
  race.prepare = [&] {
    result = {};
    map.clear();
    table.clear();
  };
  race.enter("Upsweep", [&] {
    map.insert(ws, keys, values, Upsweep::Sum{});
    result = {map.keys(), map.values()};
  });
  race.enter("deferred", [&] {
    map.insert(ws, keys, values, Upsweep::Sum{}, Upsweep::deferred);
    result.unread = &map;
  });

  Vector<int> const found("found", n / 2);
  Vector<double> const sums("sums", n / 2);
  using Add =
      Kokkos::UnorderedMapInsertOpTypes<Kokkos::View<double*, Exec>, std::uint32_t>::AtomicAdd;
  auto const add = KOKKOS_LAMBDA(int i) { table.insert(keys(i), values(i), Add()); };
  auto const collect = KOKKOS_LAMBDA(int slot, int& position, bool last_pass) {
    if (!table.valid_at(slot)) return;
    if (last_pass) {
      found(position) = table.key_at(slot);
      sums(position) = table.value_at(slot);
    }
    ++position;
  };
  race.enter(
      "UnorderedMap",
      [&] {
        int size = 0;
        Kokkos::parallel_for(n, add);
        Kokkos::parallel_scan(table.capacity(), collect, size);
        result.take(found, sums, size);
        Kokkos::Experimental::sort_by_key(Exec(), result.keys, result.sums);
      },
      faster_by(2));
  result.run(race);
  ws.check();
}

void add_cases() {
  add_sizes("SparseMap, update", 1 << 24, update);
  for (auto const& batch : {std::pair(Batch::spread, "1,000 new keys"),
                            {Batch::past_the_end, "1,000 keys past the last"},
                            {Batch::absent, "erasing 1,000 absent keys"}}) {
    add_sizes(std::string("SparseMap, ") + batch.second, 1 << 24,
              [=](Race& race) { small_update(race, batch.first); });
  }
  add_sizes("SparseMap, lookup", 1 << 24, [](Race& race) { look_up(race, true); });
  add_sizes("SparseMap, find", 1 << 24, [](Race& race) { look_up(race, false); });
  add_sizes("SparseMap, erase", 1 << 24, erase);
  add_sizes("SparseMap, flush", 1 << 24, flush);
  add_case("SparseMap, 2,000,000 rising keys", rising);
  add_sizes("SparseMap, build", on_gpu ? 1 << 24 : 1 << 22, build);
}

}  // namespace Bench
