#include <Kokkos_Sort.hpp>
#include <Kokkos_UnorderedMap.hpp>
#include <Upsweep_SparseMap.hpp>
#include <support/by_hand.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <thrust/execution_policy.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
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
  Arena arena;
  // Thrust may use up its copy of the batch.
  race.prepare = [&] {
    result = {};
    map.assign(ws, original);
    Kokkos::deep_copy(k[0], keys);
    Kokkos::deep_copy(v[0], values);
    arena.used = 0;
  };
  race.enter("Upsweep", [&] {
    map.insert(ws, keys, values, Upsweep::Sum{});
    result = {map.keys(), map.values()};
  });
  race.enter("deferred", [&] {
    map.insert(ws, keys, values, Upsweep::Sum{}, Upsweep::deferred);
    result.unread = &map;
  });
  race.enter(
      "Thrust",
      [&] {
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
      faster_by(1.5));
  result.run(race);
  ws.check();
}
#endif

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
#ifdef KOKKOS_ENABLE_CUDA
  add_sizes("SparseMap, update", 1 << 24, update);
#endif
  add_sizes("SparseMap, build", on_gpu ? 1 << 24 : 1 << 22, build);
}

}  // namespace Bench
