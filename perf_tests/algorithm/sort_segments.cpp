// SPDX-License-Identifier: BSD-3-Clause
// Sorts of pairs within segments, and the smallest keys of each.

#include <Upsweep_Sort.hpp>
#include <support/keys_and_values.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_segmented_sort.cuh>
#endif

namespace Bench {

constexpr int64_t large = on_gpu ? 1 << 26 : 1 << 22;

Vector<int> offsets_around(int64_t n, int mean) {
  return segments_between(n, mean / 2, mean + mean / 2).offsets;
}

#ifdef KOKKOS_ENABLE_CUDA
void enter_peer(Race& race, Pairs<int> const& pairs, Vector<int> const& offsets) {
  enter_cub(
      race, "CUB",
      [=](void* scratch, std::size_t& bytes, cudaStream_t stream) {
        cub::DeviceSegmentedSort::StableSortPairs(
            scratch, bytes, pairs.given.data(), pairs.keys.data(), pairs.tags.data(),
            pairs.values.data(), int(pairs.keys.size()), int(offsets.size()) - 1, offsets.data(),
            offsets.data() + 1, stream);
      },
      within(1));
}
#else
/// The peer gets its pairs side by side, and is not timed for putting them so.
void enter_peer(Race& race, Pairs<int> const& pairs, Vector<int> const& offsets) {
  Vector<Kokkos::pair<int, int>> const both("both", pairs.keys.size());
  race.prepare = [=, restore = race.prepare] {
    restore();
    for (std::size_t i = 0; i < both.size(); ++i) both(i) = {pairs.given(i), int(i)};
  };
  auto const sort_one = [=](int s) {
    std::stable_sort(both.data() + offsets(s), both.data() + offsets(s + 1),
                     [](auto const& a, auto const& b) { return a.first < b.first; });
  };
  race.enter_unverified(
      "std::stable_sort", [=] { Kokkos::parallel_for(offsets.size() - 1, sort_one); }, within(0.5));
}
#endif

bool are_sorted_within(Pairs<int> const& pairs, Segments const& segments) {
  return all_of(
      pairs.keys.size(), KOKKOS_LAMBDA(int64_t i) {
        int const origin = pairs.values(i);
        return segments.keys(origin) == segments.keys(i) && pairs.keys(i) == pairs.given(origin) &&
               (i == 0 || segments.keys(i - 1) != segments.keys(i) || pairs.goes_after_last(i));
      });
}

void sort_segments(Race& race, int mean) {
  auto const pairs = random_pairs<int>(race, race.size);
  Segments const segments = segments_between(race.size, mean / 2, mean + mean / 2);
  auto const by = Upsweep::by_offsets(segments.offsets);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::sort_by_key(ws, pairs.keys, pairs.values, by); });
  race.enter("deferred",
             [&] { Upsweep::sort_by_key(ws, pairs.keys, pairs.values, by, Upsweep::deferred); });
  enter_peer(race, pairs, segments.offsets);
  race.enter_unverified(
      "one whole sort", [&] { Upsweep::sort_by_key(ws, pairs.keys, pairs.values); },
      within(!on_gpu       ? 0
             : mean <= 160 ? 0.7
                           : 1.5));
  race.run([&] { return are_sorted_within(pairs, segments); });
  ws.check();
}

void one_long_segment(Race& race) {
  auto const pairs = random_pairs<int>(race, large);
  auto const segments = Segments::make(
      large, large / 70, KOKKOS_LAMBDA(int64_t s) { return s == 7 ? 300 : 39 + scramble(s) % 79; });
  auto const all_short = offsets_around(large, 78);
  Upsweep::Workspace const ws{Exec()};
  auto const sort = [&](Vector<int> const& offsets) {
    Upsweep::sort_by_key(ws, pairs.keys, pairs.values, Upsweep::by_offsets(offsets));
  };
  race.enter("Upsweep", [&] { sort(segments.offsets); });
  race.enter_unverified(
      "all short", [&] { sort(all_short); }, within(1.1));
  race.run([&] { return are_sorted_within(pairs, segments); });
}

void lone_segment(Race& race) {
  constexpr int n = 20000000, length = 300;
  auto const pairs = random_pairs<int>(race, length);
  Vector<int> const keys("keys", n), values("values", n);
  Vector<int> const own(keys, std::pair(0, length));
  auto const by = Upsweep::by_offsets(tabulate<int>(
      2, KOKKOS_LAMBDA(int64_t s) { return s * length; }));
  race.prepare = [&, restore = race.prepare] {
    restore();
    Kokkos::deep_copy(own, pairs.given);
  };
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::sort_by_key(ws, keys, values, by); });
  race.enter_unverified("a View of 300",
                        [&] { Upsweep::sort_by_key(ws, pairs.keys, pairs.values, by); });
  race.run([&] {
    return all_of(
        length - 1, KOKKOS_LAMBDA(int64_t i) { return own(i) <= own(i + 1); });
  });
}

void smallest_of_segments(Race& race) {
  constexpr int k = 16;
  auto const pairs = random_pairs<int>(race, race.size);
  auto const offsets = offsets_around(race.size, 78);
  auto const by = Upsweep::by_offsets(offsets);
  Vector<int> const smallest("smallest", k * (offsets.size() - 1));
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::top_k(ws, pairs.given, k, smallest, by); });
  race.enter_unverified(
      "segmented sort", [&] { Upsweep::sort_by_key(ws, pairs.keys, pairs.values, by); },
      within(on_gpu ? 0.7 : 0));
  race.run([&] {
    Upsweep::sort_by_key(ws, pairs.keys, pairs.values, by);
    return all_of(
        smallest.size(), KOKKOS_LAMBDA(int64_t j) {
          int const place = offsets(j / k) + int(j % k);
          return smallest(j) == (place < offsets(j / k + 1) ? pairs.values(place) : -1);
        });
  });
}

void add_cases() {
  for (int mean : on_gpu ? std::vector{4, 16, 78, 160, 400, 5000, 1 << 20}
                         : std::vector{8, 16, 32, 78, 256, 1000, 5000}) {
    add_case("sort segments of " + std::to_string(mean), [=](Race& race) {
      race.size = large;
      sort_segments(race, mean);
    });
  }
  add_small_sizes("sort segments of 78", [](Race& race) { sort_segments(race, 78); });
  add_case("sort segments, one of 300 among short ones", one_long_segment);
  add_case("sort segments, one of 300 in 20000000", lone_segment);
  add_sizes("top_k, 16 of each 78", large, smallest_of_segments);
}

}  // namespace Bench
