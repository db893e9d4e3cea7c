// SPDX-License-Identifier: BSD-3-Clause
#include <Kokkos_StdAlgorithms.hpp>
#include <Upsweep_Runs.hpp>
#include <support/by_hand.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>
#endif

namespace Bench {

constexpr int64_t large = on_gpu ? 1 << 28 : 1 << 24;

void unique(Race& race, Segments const& runs, Target on_cpu) {
  int64_t const size = race.size;
  auto const in = runs.keys;
  Vector<int> const out("out", runs.count);
  Counter const count("count");
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::unique(ws, in, out, Upsweep::total(count)); });
  race.enter_copy(4 * (size + runs.count));
  auto const body = KOKKOS_LAMBDA(int i, int& run, bool last_pass) {
    if (i > 0 && in(i) == in(i - 1)) return;
    if (last_pass) out(run) = in(i);
    ++run;
  };
  enter_by_hand(race, on_cpu, [&](auto const& loops) { loops.scan(size, body); });
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(
      race, "CUB",
      [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
        cub::DeviceSelect::Unique(scratch, bytes, in.data(), out.data(), count.data(), size,
                                  stream);
      },
      within(1.03));
#endif
  run_agreeing(race, out);
}

/// Enters the ways to sum `value(i)` over runs by hand. Kokkos finds the heads, and then gives each
/// run a thread.
template <class T, class Value>
void enter_run_sums(Race& race, Target target, Segments const& runs, Vector<int> const& names,
                    Vector<T> const& sums, Value const& value, bool counts) {
  int64_t const size = race.size;
  auto const keys = runs.keys;
  int64_t const count = runs.count;
  Vector<int> const starts("starts", count + 1);
  auto const find = KOKKOS_LAMBDA(int i, int& run, bool last_pass) {
    if (i > 0 && i < size && keys(i) == keys(i - 1)) return;
    if (last_pass) starts(run) = i;
    ++run;
  };
  auto const fold = KOKKOS_LAMBDA(int64_t run) {
    T sum = counts ? T(starts(run + 1) - starts(run)) : 0;
    for (int i = starts(run); !counts && i < starts(run + 1); ++i) sum += value(i);
    names(run) = keys(starts(run));
    sums(run) = sum;
  };
  race.enter(
      "parallel_scan",
      [=, loops = KokkosLoops()] {
        loops.scan(size + 1, find);
        Kokkos::parallel_for(Range(0, count), fold);
      },
      target);
  if (on_gpu) return;
  auto const serial = [=] {
    for (int i = 0, run = 0; i < size; ++run) {
      int const key = names(run) = keys(i);
      T sum = 0;
      for (; i < size && keys(i) == key; ++i) sum += value(i);
      sums(run) = sum;
    }
  };
  race.enter("serial loop", serial, target);
}

void run_length_encode(Race& race, Segments const& runs, Target on_cpu) {
  int64_t const size = race.size;
  Vector<int> const items("items", runs.count);
  Vector<int> const lengths("lengths", runs.count);
  Counter const count("count");
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] {
    Upsweep::run_length_encode(ws, runs.keys, items, lengths, Upsweep::total(count));
  });
  race.enter_copy(4 * size + 8 * runs.count);
  enter_run_sums(
      race, on_cpu, runs, items, lengths, KOKKOS_LAMBDA(int) { return 1; }, true);
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(
      race, "CUB",
      [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
        cub::DeviceRunLengthEncode::Encode(scratch, bytes, runs.keys.data(), items.data(),
                                           lengths.data(), count.data(), int(size), stream);
      },
      within(1.03));
#endif
  run_agreeing(race, items, lengths);
}

template <class T>
void reduce_by_key(Race& race, Segments const& runs, Target on_cpu) {
  int64_t const size = race.size;
  auto const values = small_items<T>(size);
  Vector<int> const names("names", runs.count);
  Vector<T> const sums("sums", runs.count);
  Counter const count("count");
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] {
    Upsweep::reduce_by_key(ws, runs.keys, values, names, sums, Upsweep::total(count));
  });
  race.enter_copy((4 + sizeof(T)) * (size + runs.count));
  enter_run_sums(
      race, on_cpu, runs, names, sums, KOKKOS_LAMBDA(int i) { return values(i); }, false);
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(
      race, "CUB",
      [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
        cub::DeviceReduce::ReduceByKey(scratch, bytes, runs.keys.data(), names.data(),
                                       values.data(), sums.data(), count.data(),
                                       cuda::std::plus<>(), int(size), stream);
      },
      faster_by(1.1));
#endif
  run_agreeing(race, names, sums);
}

void add_cases() {
  auto const add = [](std::string const& name, void (*body)(Race&, Segments const&, Target)) {
    add_sizes(name + ", runs of 1 to 7", large, [=](Race& race) {
      body(race, segments_between(race.size, 1, 7), on_gpu ? Target{} : faster_by(2));
    });
    add_sizes(name + ", runs of 1000", large, [=](Race& race) {
      body(race, segments_between(race.size, 1000, 1000), on_gpu ? Target{} : faster_by(1.5));
    });
  };
  add("unique", unique);
  add("run_length_encode", run_length_encode);
  add("reduce_by_key int32", reduce_by_key<int>);
  add("reduce_by_key float", reduce_by_key<float>);
  add("reduce_by_key double", reduce_by_key<double>);
}

}  // namespace Bench
