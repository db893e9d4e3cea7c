// SPDX-License-Identifier: BSD-3-Clause
// Segments with gaps, and `is_sorted`.

#include <Upsweep_Segmented.hpp>
#include <Upsweep_Sort.hpp>
#include <support/by_hand.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <cub/device/device_segmented_reduce.cuh>
#else
#include <execution>
#endif

namespace Bench {

constexpr int64_t large = on_gpu ? 1 << 26 : 1 << 24;

/// Ranges that start `width` items apart, and fill from a half to all of that.
struct Ranges {
  int count;
  Vector<int> lengths, begins, ends;

  static Ranges make(int64_t size, int width) {
    int const count = int(size / width);
    auto const lengths = tabulate<int>(
        count, KOKKOS_LAMBDA(int64_t s) { return width / 2 + scramble(s) % (width / 2 + 1); });
    auto const begins = tabulate<int>(
        count, KOKKOS_LAMBDA(int64_t s) { return s * width; });
    return {count, lengths, begins,
            tabulate<int>(
                count, KOKKOS_LAMBDA(int64_t s) { return begins(s) + lengths(s); })};
  }
};

void reduce_ranges(Race& race, int width) {
  Ranges const ranges = Ranges::make(race.size, width);
  auto const in = small_items<float>(race.size);
  Vector<float> const sums("sums", ranges.count);
  Upsweep::Workspace const ws{Exec()};
  auto const by = Upsweep::by_ranges(ranges.begins, ranges.ends);
  // No peer checks its ranges.
  race.enter("Upsweep", [&] { Upsweep::segmented_reduce(ws, in, sums, by, Upsweep::unchecked); });
  race.enter("checked", [&] { Upsweep::segmented_reduce(ws, in, sums, by); });
  auto const by_hand = KOKKOS_LAMBDA(int s) {
    float sum = 0;
    for (int i = ranges.begins(s); i < ranges.ends(s); ++i) sum += in(i);
    sums(s) = sum;
  };
  race.enter("a thread for each", [&] { Kokkos::parallel_for(ranges.count, by_hand); });
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(race, "CUB", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DeviceSegmentedReduce::Sum(scratch, bytes, in.data(), sums.data(), ranges.count,
                                    ranges.begins.data(), ranges.ends.data(), stream);
  });
#endif
  run_agreeing(race, sums);
}

template <class T, class Layout>
void scan_rows(Race& race, int width) {
  using Table = Kokkos::View<T**, Layout, Exec::memory_space>;
  Ranges const ranges = Ranges::make(race.size, width);
  auto const counts = ranges.lengths;
  auto const items = small_items<T>(race.size);
  Vector<T> const results("results", race.size);
  Table const in(items.data(), ranges.count, width), out(results.data(), ranges.count, width);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] {
    Upsweep::inclusive_scan(ws, Upsweep::padded_rows(counts, in), out, Upsweep::unchecked);
  });
  auto const by_thread = KOKKOS_LAMBDA(int r) {
    T sum = 0;
    for (int k = 0, count = counts(r); k < count; ++k) out(r, k) = sum += in(r, k);
  };
  race.enter("a thread for each", [&] { Kokkos::parallel_for(ranges.count, by_thread); });
  using Policy = Kokkos::TeamPolicy<Exec>;
  auto const by_team = KOKKOS_LAMBDA(Policy::member_type const& team) {
    int const r = team.league_rank();
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, counts(r)), [&](int k, T& sum, bool last) {
      sum += in(r, k);
      if (last) out(r, k) = sum;
    });
  };
  race.enter("a team for each",
             [&] { Kokkos::parallel_for(Policy(ranges.count, Kokkos::AUTO), by_team); });
  run_agreeing(race, results);
}

void is_sorted(Race& race) {
  auto const keys = tabulate<int>(
      race.size, KOKKOS_LAMBDA(int64_t i) { return i; });
  int const* const first = keys.data();
  Upsweep::Workspace const ws{Exec()};
  bool answer = false;
  race.enter("Upsweep", [&] { answer = Upsweep::is_sorted(ws, keys); });
#ifdef KOKKOS_ENABLE_CUDA
  race.enter("Thrust", [&] {
    answer =
        thrust::is_sorted(thrust::cuda::par.on(Exec().cuda_stream()), first, first + race.size);
  });
#else
  race.enter("std with TBB",
             [&] { answer = std::is_sorted(std::execution::par_unseq, first, first + race.size); });
#endif
  race.run([&] { return std::exchange(answer, false); });
}

void add_cases() {
  for (int width : {8, 96, 4096}) {
    std::string const of = ", width " + std::to_string(width);
    add_sizes("reduce by_ranges" + of, large, [=](Race& race) { reduce_ranges(race, width); });
    add_sizes("scan padded_rows, int32, LayoutRight" + of, large,
              [=](Race& race) { scan_rows<int, Kokkos::LayoutRight>(race, width); });
    add_sizes("scan padded_rows, float, LayoutRight" + of, large,
              [=](Race& race) { scan_rows<float, Kokkos::LayoutRight>(race, width); });
    add_sizes("scan padded_rows, float, LayoutLeft" + of, large,
              [=](Race& race) { scan_rows<float, Kokkos::LayoutLeft>(race, width); });
  }
  add_sizes("is_sorted", large, is_sorted);
}

}  // namespace Bench
