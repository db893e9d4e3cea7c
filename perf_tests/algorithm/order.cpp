// SPDX-License-Identifier: BSD-3-Clause
// Sorts of keys that have structure, the smallest keys, and searches.

#include <Upsweep_Scan.hpp>
#include <Upsweep_Sort.hpp>
#include <support/keys_and_values.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

#include <cub/device/device_merge_sort.cuh>

#endif

namespace Bench {

constexpr int64_t large = on_gpu ? 1 << 26 : 1 << 22;

template <class Key>
void race_sorts(Race& race, Pairs<Key> const& pairs, [[maybe_unused]] double ratio, int bits = 0) {
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::sort_by_key(ws, pairs.keys, pairs.values); });
  race.enter("unchecked",
             [&] { Upsweep::sort_by_key(ws, pairs.keys, pairs.values, Upsweep::unchecked); });
  if (bits > 0) {
    auto const call = [&] {
      Upsweep::sort_by_key(ws, pairs.keys, pairs.values, Upsweep::bits(0, bits),
                           Upsweep::unchecked);
    };
    race.enter("with bits", call, within(1.15));
  }
#ifdef KOKKOS_ENABLE_CUDA
  // An even number of passes ends in the arrays where it began.
  Vector<Key> const other_keys("other keys", race.size);
  Vector<int> const other_values("other values", race.size);
  // Which type of count is faster depends on the keys.
  auto const enter = [&](auto n) {
    enter_cub(
        race, "CUB",
        [=](void* scratch, std::size_t& bytes, cudaStream_t stream) {
          cub::DoubleBuffer k(pairs.keys.data(), other_keys.data());
          cub::DoubleBuffer v(pairs.values.data(), other_values.data());
          cub::DeviceRadixSort::SortPairs(scratch, bytes, k, v, n, 0, 8 * sizeof(Key), stream);
        },
        within(ratio));
  };
  enter(int(race.size));
  enter(race.size);
#endif
  race.run([&] {
    return all_of(
        race.size, KOKKOS_LAMBDA(int64_t i) {
          return pairs.keys(i) == pairs.given(pairs.values(i)) &&
                 (i == 0 || pairs.goes_after_last(i));
        });
  });
}

/// Keys in order, of which each moves by up to `near` places, and one in `rare` to anywhere.
void nearly_sorted(Race& race, int near, int rare, double ratio) {
  int64_t const n = race.size;
  auto const keys = tabulate<unsigned>(
      n, KOKKOS_LAMBDA(int64_t i) {
        bool const is_far = rare > 0 && scramble(n + i) % rare == 0;
        int64_t const place = is_far ? scramble(i) % n : i + scramble(i) % (near + 1);
        return (place << 32) / (n + near);
      });
  race_sorts(race, pairs_of(race, keys), ratio);
}

void small_wide_keys(Race& race) {
  auto const keys = tabulate<std::uint64_t>(
      race.size, KOKKOS_LAMBDA(int64_t i) { return scramble(i) >> 6; });
  race_sorts(race, pairs_of(race, keys), 0, 26);
}

struct IsLess {
  KOKKOS_FUNCTION bool operator()(unsigned a, unsigned b) const { return a < b; }
};

void by_comparison(Race& race) {
  auto const pairs = random_pairs<unsigned>(race, race.size);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] {
    Upsweep::sort_by_key(ws, pairs.keys, pairs.values, Upsweep::compare(IsLess{}));
  });
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(race, "CUB", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DeviceMergeSort::StableSortPairs(scratch, bytes, pairs.keys.data(), pairs.values.data(),
                                          int(race.size), IsLess{}, stream);
  });
#else
  race.enter("by radix", [&] { Upsweep::sort_by_key(ws, pairs.keys, pairs.values); });
#endif
  run_agreeing(race, pairs.keys, pairs.values);
}

void smallest(Race& race, int k) {
  auto const pairs = random_pairs<unsigned>(race, race.size);
  Vector<int> const found("found", k);
  Kokkos::View<unsigned, Exec> const least("least");
  Upsweep::Workspace const ws{Exec()};
  race.prepare();
  race.prepare = [] {};
  Upsweep::sort_by_key(ws, pairs.keys, pairs.values);
  race.enter("Upsweep", [&] { Upsweep::top_k(ws, pairs.given, k, found); });
  race.enter_unverified(
      "a read", [&] { Upsweep::reduce(ws, pairs.given, Upsweep::Min{}, Upsweep::total(least)); },
      within(on_gpu ? 2.5 : 0));
  race.run([&] {
    return all_of(
        k, KOKKOS_LAMBDA(int64_t j) { return found(j) == pairs.values(j); });
  });
}

void search(Race& race, bool is_in_order, bool is_upper = false) {
  int64_t const n = race.size;
  auto const keys = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return 16 * i + scramble(i) % 16; });
  auto const queries = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) {
        return 16 * (is_in_order ? i : scramble(n + i) % n) + scramble(2 * n + i) % 16;
      });
  Vector<int> const out("out", n);
  Upsweep::Workspace const ws{Exec()};
  // No peer checks the order of its keys.
  auto const call = [&](auto... options) {
    is_upper ? Upsweep::upper_bound(ws, keys, queries, out, options...)
             : Upsweep::lower_bound(ws, keys, queries, out, options...);
  };
  race.enter("Upsweep", [&] { call(Upsweep::unchecked); });
  race.enter("checked", [&] { call(); });
  int const* const first = keys.data();
#ifdef KOKKOS_ENABLE_CUDA
  auto const by_thrust = [&] {
    auto const on = thrust::cuda::par_nosync.on(Exec().cuda_stream());
    is_upper
        ? thrust::upper_bound(on, first, first + n, queries.data(), queries.data() + n, out.data())
        : thrust::lower_bound(on, first, first + n, queries.data(), queries.data() + n, out.data());
  };
  race.enter("Thrust", by_thrust, within(is_in_order ? 0.6 : 0));
#else
  race.enter("std", [&] {
    Kokkos::parallel_for(n, [&](int64_t q) {
      out(q) = int((is_upper ? std::upper_bound(first, first + n, queries(q))
                             : std::lower_bound(first, first + n, queries(q))) -
                   first);
    });
  });
#endif
  run_agreeing(race, out);
}

void add_cases() {
  auto const add = [](std::string const& name, std::function<void(Race&)> const& body) {
    add_case("sort_by_key, " + name, [=](Race& race) {
      race.size = large;
      body(race);
    });
  };
  add("in order", [](Race& race) { nearly_sorted(race, 0, 0, 0.2); });
  add("within 1000 places", [](Race& race) { nearly_sorted(race, 1000, 0, 0.5); });
  add("in order but for 1%", [](Race& race) { nearly_sorted(race, 0, 100, 0.7); });
  add("64 bits below 2^26", small_wide_keys);
  add("64 random bits",
      [](Race& race) { race_sorts(race, random_pairs<std::uint64_t>(race, large), 0.75); });
  add("32 random bits",
      [](Race& race) { race_sorts(race, random_pairs<unsigned>(race, large), 1.05); });
  add_sizes("sort_by_key, by comparison", large, by_comparison);
  add_sizes("top_k, 10", large, [](Race& race) { smallest(race, 10); });
  add_sizes("top_k, 1000", large, [](Race& race) { smallest(race, 1000); });
  add_sizes("lower_bound, sorted queries", large / 4, [](Race& race) { search(race, true); });
  add_sizes("lower_bound, random queries", large / 4, [](Race& race) { search(race, false); });
  add_sizes("upper_bound, random queries", large / 4,
            [](Race& race) { search(race, false, true); });
}

}  // namespace Bench
