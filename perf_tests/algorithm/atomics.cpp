// SPDX-License-Identifier: BSD-3-Clause
// Counting, summing and grouping by key, beside the atomics that applications write.

#include <Upsweep_OneToMany.hpp>
#include <Upsweep_Segmented.hpp>
#include <Upsweep_Sort.hpp>
#include <support/by_hand.hpp>
#include <support/sizes.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_histogram.cuh>
#endif

namespace Bench {

using Upsweep::deferred;

/// On a CPU, Upsweep should be no slower than atomics.
constexpr Target on_gpu_within(double ratio) { return within(on_gpu ? ratio : 1); }

template <class T>
void add_atomically(Vector<T> const& in, Vector<int> const& keys, Vector<T> const& sums) {
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(0, keys.size()),
      KOKKOS_LAMBDA(int i) { Kokkos::atomic_add(&sums(keys(i)), in(i)); });
}

inline void count_atomically(Vector<int> const& keys, Vector<int> const& counts) {
  Kokkos::deep_copy(Exec(), counts, 0);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(0, keys.size()),
      KOKKOS_LAMBDA(int i) { Kokkos::atomic_inc(&counts(keys(i))); });
}

void histogram(Race& race, Shape shape) {
  auto const keys = keys_of(shape);
  Vector<int> const counts("counts", shape.rows);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::histogram(ws, keys, shape.rows, counts, deferred); });
  race.enter("checked", [&] { Upsweep::histogram(ws, keys, shape.rows, counts); });
  race.enter(
      "atomics", [&] { count_atomically(keys, counts); }, on_gpu_within(1.1));
#ifdef KOKKOS_ENABLE_CUDA
  // CUB keeps a copy of the bins for each block, so it is far behind with more, or fails.
  if (shape.rows <= 1 << 14) {
    enter_cub(
        race, "CUB",
        [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
          cub::DeviceHistogram::HistogramEven(scratch, bytes, keys.data(), counts.data(),
                                              shape.rows + 1, 0, shape.rows, int(shape.items),
                                              stream);
        },
        within(1.1));
  }
#endif
  run_agreeing(race, counts);
}

template <class T>
constexpr Target sum_target = on_gpu_within(std::is_integral_v<T> ? 1.15 : 2);

template <class T>
void scatter_sum(Race& race, Shape shape) {
  auto const keys = keys_of(shape);
  auto const in = small_items<T>(shape.items);
  Vector<T> const sums("sums", shape.rows);
  Upsweep::Workspace const ws{Exec()};
  race.prepare = [&] { Kokkos::deep_copy(sums, 1); };
  race.enter("Upsweep", [&] { Upsweep::scatter(ws, in, keys, sums, Upsweep::Sum{}, deferred); });
  race.enter(
      "atomics", [&] { add_atomically(in, keys, sums); }, sum_target<T>);
  run_agreeing(race, sums);
}

template <class T>
void enter_atomic_sums(Race& race, Vector<T> const& in, Vector<int> const& keys,
                       Vector<T> const& sums, Target target) {
  race.enter(
      "atomics",
      [=] {
        Kokkos::deep_copy(Exec(), sums, 0);
        add_atomically(in, keys, sums);
      },
      target);
}

template <class T>
void by_parents(Race& race, Shape shape) {
  auto const keys = keys_of(shape);
  auto const in = small_items<T>(shape.items);
  Vector<T> const sums("sums", shape.rows);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] {
    Upsweep::segmented_reduce(ws, in, sums, Upsweep::by_parents(keys, shape.rows), deferred);
  });
  enter_atomic_sums(race, in, keys, sums, sum_target<T>);
  run_agreeing(race, sums);
}

void reused_grouping(Race& race, Shape shape) {
  auto const keys = keys_of(shape);
  auto const in = small_items<double>(shape.items);
  Vector<double> const sums("sums", shape.rows);
  Upsweep::Workspace const ws{Exec()};
  auto const rows = Upsweep::group_by_key(ws, keys, shape.rows);
  auto const order = rows.content();
  auto const in_order = Upsweep::generate(
      shape.items, KOKKOS_LAMBDA(int64_t k) { return in(order(k)); });
  race.enter("Upsweep", [&] {
    Upsweep::segmented_reduce(ws, in_order, sums, Upsweep::by_offsets(rows.offsets()),
                              Upsweep::unchecked);
  });
  enter_atomic_sums(race, in, keys, sums, on_gpu_within(1.1));
  run_agreeing(race, sums);
}

/// The peer's rows are in any order, so this checks that each item is in its row, once.
bool is_grouped(Vector<int> const& keys, Vector<int> const& offsets, Vector<int> const& content) {
  Vector<int> const seen("seen", keys.size());
  return all_of(
      keys.size(), KOKKOS_LAMBDA(int64_t p) {
        int const i = content(p);
        return Kokkos::atomic_fetch_add(&seen(i), 1) == 0 && offsets(keys(i)) <= p &&
               p < offsets(keys(i) + 1);
      });
}

void group_by_key(Race& race, Shape shape, double ratio) {
  auto const keys = keys_of(shape);
  Vector<int> const counts("counts", shape.rows + 1), offsets("offsets", shape.rows + 1);
  Vector<int> const content("content", shape.items);
  Upsweep::Workspace const ws{Exec()};
  Upsweep::OneToMany<int, Exec::memory_space, int> rows(offsets, content);
  race.enter("Upsweep", [&] { Upsweep::group_by_key(ws, keys, shape.rows, rows, deferred); });
  race.enter("checked", [&] { Upsweep::group_by_key(ws, keys, shape.rows, rows); });
#ifdef KOKKOS_ENABLE_CUDA
  // CUB's scan is faster than Kokkos's.
  auto const scan = [&](void* scratch, std::size_t& bytes) {
    cub::DeviceScan::ExclusiveSum(scratch, bytes, counts.data(), offsets.data(), shape.rows + 1,
                                  Exec().cuda_stream());
  };
  std::size_t bytes = 0;
  scan(nullptr, bytes);
  Vector<char> const scratch("CUB", bytes);
#endif
  auto const fill = KOKKOS_LAMBDA(int i) {
    content(offsets(keys(i)) + Kokkos::atomic_fetch_sub(&counts(keys(i)), 1) - 1) = i;
  };
  race.enter(
      "atomics",
      [&] {
        count_atomically(keys, counts);
#ifdef KOKKOS_ENABLE_CUDA
        scan(scratch.data(), bytes);
#else
        Kokkos::parallel_scan(Range(0, shape.rows + 1), ScanBody<int>{counts, offsets});
#endif
        Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, shape.items), fill);
      },
      on_gpu_within(ratio));
  race.run([&] { return spoil(is_grouped(keys, offsets, content), offsets, content); });
}

void add_cases() {
  auto const add = [](std::string const& name, Shape shape, auto const& body, auto... more) {
    add_case(name + ", " + shape.name(), [=](Race& race) { body(race, shape, more...); });
  };
  for (Shape shape : rank_sizes) {
    add("group_by_key", shape, &group_by_key,
        shape.items < 1e5   ? 0.8
        : shape.items < 1e6 ? 0.9
                            : 1.1);
    add("group_by_key", shape.with(Spread::random), &group_by_key, 1.5);
  }
  for (Spread skewed : {Spread::hot_row, Spread::long_rows}) {
    add("group_by_key", rank_sizes[2].with(skewed), &group_by_key, 0.);
    add("histogram", rank_sizes[2].with(skewed), &histogram);
  }
  for (Shape shape : rank_sizes) add("histogram", shape, &histogram);
  for (int bins : {1 << 8, 1 << 12, 1 << 18, 1 << 22}) {
    add("histogram", {on_gpu ? 1 << 26 : 1 << 23, bins, Spread::random}, &histogram);
  }
  for (Shape shape : rank_sizes) {
    add("scatter Sum, int", shape, &scatter_sum<int>);
    add("by_parents, int", shape, &by_parents<int>);
    add("scatter Sum, double", shape, &scatter_sum<double>);
    add("by_parents, double", shape, &by_parents<double>);
    add("sums of reused groups, double", shape, &reused_grouping);
  }
}

}  // namespace Bench
