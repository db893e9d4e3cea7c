// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Segmented.hpp>
#include <support/by_segment.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#endif

namespace Bench {

constexpr int64_t large = on_gpu ? 1 << 28 : 1 << 26;

Segments power_law(int64_t size) {
  return Segments::make(
      size, size / 4, KOKKOS_LAMBDA(int64_t s) {
        return Kokkos::min(Kokkos::pow((scramble(s) + 1.) / 0x1p32, -1 / 1.1), 0x1p22);
      });
}

Segments mostly_empty(int64_t size) {
  return Segments::make(
      size, size / 3, KOKKOS_LAMBDA(int64_t s) { return scramble(s) % 10 == 0 ? 37 : 0; });
}

enum class By { offsets, flags, keys };

Vector<char> heads_of(Vector<int> const& keys) {
  return tabulate<char>(
      keys.size(), KOKKOS_LAMBDA(int64_t i) { return i == 0 || keys(i) != keys(i - 1); });
}

/// A user's scan and sum of segment `s`: by one thread, and by the members of a nested range.
struct ScanSegment {
  Vector<int> offsets, in, out;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    for (int i = offsets(s), end = offsets(s + 1), sum = 0; i < end; ++i) {
      int const item = in(i);
      out(i) = sum;
      sum += item;
    }
  }

  template <class Nested>
  KOKKOS_FUNCTION void operator()(int64_t s, Nested const& range) const {
    int const first = offsets(s);
    Kokkos::parallel_scan(range(0, offsets(s + 1) - first), [&](int i, int& sum, bool last_pass) {
      int const item = in(first + i);
      if (last_pass) out(first + i) = sum;
      sum += item;
    });
  }
};

struct SumSegment {
  Vector<int> offsets, in, out;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    int sum = 0;
    for (int i = offsets(s), end = offsets(s + 1); i < end; ++i) sum += in(i);
    out(s) = sum;
  }

  template <class Nested>
  KOKKOS_FUNCTION void operator()(int64_t s, Nested const& range) const {
    int total = 0;
    Kokkos::parallel_reduce(
        range(offsets(s), offsets(s + 1)), [&](int i, int& sum) { sum += in(i); }, total);
    out(s) = total;
  }
};

void scan(Race& race, Segments const& segments, By by, Target target) {
  int64_t const size = race.size;
  auto const in = small_items<int>(size);
  auto const offsets = segments.offsets;
  auto const keys = segments.keys;
  auto const flags = heads_of(keys);
  Vector<int> const out("out", size);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] {
    if (by == By::offsets) Upsweep::exclusive_scan(ws, in, out, Upsweep::by_offsets(offsets));
    if (by == By::flags) Upsweep::exclusive_scan(ws, in, out, Upsweep::by_flags(flags));
    if (by == By::keys) Upsweep::exclusive_scan(ws, in, out, Upsweep::by_keys(keys));
  });
  race.enter_copy(8 * size + (by == By::offsets ? 4 * segments.count
                              : by == By::flags ? size
                                                : 4 * size),
                  target);
  ScanSegment const by_hand{offsets, in, out};
  if (by == By::offsets) enter_by_segment(race, segments.count, by_hand, by_hand);
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(
      race, "CUB by key",
      [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
        cub::DeviceScan::ExclusiveSumByKey(scratch, bytes, keys.data(), in.data(), out.data(),
                                           int(size), cuda::std::equal_to<>(), stream);
      },
      within(by == By::keys ? 1 : 0));
#endif
  auto const is_right = KOKKOS_LAMBDA(int64_t i) {
    return out(i) == (flags(i) != 0 ? 0 : out(i - 1) + in(i - 1));
  };
  race.run([&] { return spoil(all_of(size, is_right), out); });
}

void reduce(Race& race, Segments const& segments, By by, Target target) {
  int64_t const size = race.size;
  auto const in = small_items<int>(size);
  auto const sums = prefix_sums(in);
  auto const offsets = segments.offsets;
  auto const flags = heads_of(segments.keys);
  Vector<int> const out("out", segments.count);
  Kokkos::View<int64_t, Exec> const count("count");
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] {
    if (by == By::offsets) {
      Upsweep::segmented_reduce(ws, in, out, Upsweep::by_offsets(offsets));
    } else {
      Upsweep::segmented_reduce(ws, in, out, Upsweep::by_flags(flags), Upsweep::total(count));
    }
  });
  race.enter_copy(4 * (size + segments.count) + (by == By::offsets ? 4 * segments.count : size),
                  target);
  SumSegment const by_hand{offsets, in, out};
  if (by == By::offsets) {
    race.enter("unchecked", [&] {
      Upsweep::segmented_reduce(ws, in, out, Upsweep::by_offsets(offsets), Upsweep::unchecked);
    });
    enter_by_segment(race, segments.count, by_hand, by_hand);
  }
#ifdef KOKKOS_ENABLE_CUDA
  if (by == By::offsets) {
    enter_cub(race, "CUB", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
      cub::DeviceSegmentedReduce::Sum(scratch, bytes, in.data(), out.data(), int(segments.count),
                                      offsets.data(), offsets.data() + 1, stream);
    });
  }
  // It is given a key for each item, and has no result for an empty segment.
  auto const is_filled = KOKKOS_LAMBDA(int64_t s) { return offsets(s) < offsets(s + 1); };
  Vector<int> const names("names", segments.count);
  if (all_of(segments.count, is_filled)) {
    enter_cub(race, "CUB by key", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
      cub::DeviceReduce::ReduceByKey(scratch, bytes, segments.keys.data(), names.data(), in.data(),
                                     out.data(), count.data(), cuda::std::plus<>(), int(size),
                                     stream);
    });
  }
#endif
  auto const is_right = KOKKOS_LAMBDA(int64_t s) {
    return out(s) == sums(offsets(s + 1)) - sums(offsets(s));
  };
  race.run([&] { return spoil(all_of(segments.count, is_right), out); });
}

/// The peer does not check the offsets, so neither does the first entrant.
void short_sums(Race& race, int length) {
  int64_t const size = race.size;
  auto const in = small_items<int>(size);
  auto const offsets = segments_between(size, length, length).offsets;
  Vector<int> const out("out", offsets.size() - 1);
  Upsweep::Workspace const ws{Exec()};
  auto const by = Upsweep::by_offsets(offsets);
  race.enter("Upsweep", [&] { Upsweep::segmented_reduce(ws, in, out, by, Upsweep::unchecked); });
  race.enter("checked", [&] { Upsweep::segmented_reduce(ws, in, out, by); });
  SumSegment const by_hand{offsets, in, out};
  enter_by_segment(race, int64_t(out.size()), by_hand, by_hand, within(on_gpu ? 1.05 : 0));
  run_agreeing(race, out);
}

void add_shape(std::string const& shape, double on_cpu, bool has_empties,
               std::function<Segments(int64_t)> const& make) {
  Target const target = within(on_gpu ? 1.7 : on_cpu);
  add_sizes("scan by offsets, " + shape, large,
            [=](Race& r) { scan(r, make(r.size), By::offsets, target); });
  add_sizes("reduce by offsets, " + shape, large,
            [=](Race& r) { reduce(r, make(r.size), By::offsets, target); });
  if (has_empties) return;
  add_sizes("scan by flags, " + shape, large,
            [=](Race& r) { scan(r, make(r.size), By::flags, target); });
  add_sizes("reduce by flags, " + shape, large,
            [=](Race& r) { reduce(r, make(r.size), By::flags, target); });
}

void add_cases() {
  for (int64_t length : {int64_t(4), int64_t(37), int64_t(1000), large / 4}) {
    add_shape("length " + (length > 1000 ? "n/4" : std::to_string(length)),
              length >= 1000 ? 1.5 : 2.5, false, [=](int64_t size) {
                int64_t const each = std::min(length, size / 4);
                return segments_between(size, each, each);
              });
  }
  add_shape("power law", 2.5, false, power_law);
  add_shape("90% empty", 2.5, true, mostly_empty);
  for (int length : {4, 16, 32, 37, 100}) {
    add_sizes("short sums, length " + std::to_string(length), large,
              [=](Race& race) { short_sums(race, length); });
  }
  constexpr Target by_keys = on_gpu ? faster_by(0.9) : Target{};
  add_sizes("scan by keys, lengths 1 to 7", large,
            [=](Race& race) { scan(race, segments_between(race.size, 1, 7), By::keys, by_keys); });
  add_sizes("scan by keys, length 1000", large, [=](Race& race) {
    scan(race, segments_between(race.size, 1000, 1000), By::keys, by_keys);
  });
}

}  // namespace Bench
