// SPDX-License-Identifier: BSD-3-Clause
#include <Kokkos_StdAlgorithms.hpp>
#include <Upsweep_Scan.hpp>
#include <support/by_hand.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#if CUB_VERSION >= 300500
#include <cuda/execution>
#endif
#else
#include <execution>
#include <numeric>
#endif

namespace Bench {

struct ScanTargets {
  Target copy = {}, cub = {}, serial = {}, others = {};
};

#ifdef KOKKOS_ENABLE_CUDA
/// From 3.5 on, CUB has a scan whose bits repeat. It takes its scratch from the default pool.
template <class T>
void enter_repeatable_cub([[maybe_unused]] Race& race, [[maybe_unused]] Vector<T> const& in,
                          [[maybe_unused]] Vector<T> const& out) {
#if CUB_VERSION >= 300500
  // Otherwise the pool would give that scratch back at each fence.
  cudaMemPool_t pool = nullptr;
  std::uint64_t all = UINT64_MAX;
  cudaDeviceGetDefaultMemPool(&pool, Exec().cuda_device());
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all);
  race.enter("CUB, repeatable", [=] {
    namespace execution = cuda::execution;
    cuda::std::execution::env const demands{execution::require(execution::determinism::run_to_run),
                                            cuda::stream_ref(Exec().cuda_stream())};
    static_cast<void>(
        cub::DeviceScan::ExclusiveSum(in.data(), out.data(), int(in.size()), demands));
  });
#endif
}
#endif

template <class T>
void scan(Race& race, int64_t n, ScanTargets targets) {
  namespace KE = Kokkos::Experimental;
  auto const in = small_items<T>(n);
  Vector<T> const out("out", n);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::exclusive_scan(ws, in, out); });
  race.enter_copy(2 * n * sizeof(T), targets.copy);
  race.enter(
      "parallel_scan",
      [&] {
        Kokkos::parallel_scan(n, ScanBody<T>{in, out});
      },
      targets.others);
  race.enter(
      "Kokkos exclusive_scan", [&] { KE::exclusive_scan(Exec(), in, out, T(0)); }, targets.others);
#ifdef KOKKOS_ENABLE_CUDA
  // The same result from an inclusive scan, which Kokkos hands to Thrust.
  Vector<T> const head(in, std::pair<int64_t, int64_t>(0, n - 1));
  Vector<T> const shifted("shifted", n);
  Kokkos::deep_copy(Vector<T>(shifted, std::pair<int64_t, int64_t>(1, n)), head);
  race.enter("Kokkos inclusive_scan", [&] { KE::inclusive_scan(Exec(), shifted, out); });
  enter_cub(
      race, "CUB",
      [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
        cub::DeviceScan::ExclusiveSum(scratch, bytes, in.data(), out.data(), int(n), stream);
      },
      targets.cub);
  if constexpr (std::is_floating_point_v<T>) enter_repeatable_cub(race, in, out);
#else
  T const* const first = in.data();
  race.enter(
      "std", [&] { std::exclusive_scan(first, first + n, out.data(), T(0)); }, targets.serial);
  race.enter(
      "std with TBB",
      [&] { std::exclusive_scan(std::execution::par_unseq, first, first + n, out.data(), T(0)); },
      targets.others);
#endif
  race.run([&] { return spoil(is_exclusive_scan(in, out), out); });
}

#ifdef KOKKOS_ENABLE_CUDA
struct LastNonzero {
  KOKKOS_FUNCTION int operator()(int a, int b) const { return b != 0 ? b : a; }
};

/// `ours` and `theirs` are one operator.
template <class T, class Ours, class Theirs>
void other_scan(Race& race, Ours const& ours, Theirs const& theirs) {
  constexpr int64_t n = 1 << 28;
  auto const in = small_items<T>(n);
  Vector<T> const out("out", n);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::exclusive_scan(ws, in, out, ours); });
  race.enter_copy(2 * n * sizeof(T));
  enter_cub(
      race, "CUB",
      [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
        cub::DeviceScan::ExclusiveScan(scratch, bytes, in.data(), out.data(), theirs, T(0), int(n),
                                       stream);
      },
      within(1));
  race.run([&] { return spoil(is_exclusive_scan(in, out, T(0), theirs), out); });
}

template <class T>
void add_other_sum(std::string const& type) {
  add_case("scan " + type + " 2^28",
           [](Race& race) { other_scan<T>(race, Upsweep::Sum{}, cuda::std::plus<T>{}); });
}
#endif

void inclusive_scan(Race& race) {
  int64_t const n = race.size;
  auto const in = small_items<int>(n);
  Vector<int> const out("out", n);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::inclusive_scan(ws, in, out); });
  race.enter_copy(8 * n);
  race.enter("Kokkos inclusive_scan",
             [&] { Kokkos::Experimental::inclusive_scan(Exec(), in, out); });
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(race, "CUB", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DeviceScan::InclusiveSum(scratch, bytes, in.data(), out.data(), int(n), stream);
  });
#else
  race.enter("std", [&] { std::inclusive_scan(in.data(), in.data() + n, out.data()); });
#endif
  run_agreeing(race, out);
}

template <class T>
void reduce(Race& race, int64_t n, Target target) {
  auto const in = small_items<T>(n);
  Vector<T> const sum("sum", 1);
  auto const total = Kokkos::subview(sum, 0);
  auto const body = KOKKOS_LAMBDA(int64_t i, T & partial) { partial += in(i); };
  T expected = 0;
  Kokkos::parallel_reduce(n, body, expected);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::reduce(ws, in, Upsweep::total(total)); });
  race.enter_copy(n * sizeof(T));
  race.enter("parallel_reduce", [&] { Kokkos::parallel_reduce(n, body, total); });
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(
      race, "CUB",
      [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
        cub::DeviceReduce::Sum(scratch, bytes, in.data(), sum.data(), int(n), stream);
      },
      target);
#else
  race.enter(
      "std", [&] { sum(0) = std::reduce(in.data(), in.data() + n); }, target);
#endif
  auto const is_right = KOKKOS_LAMBDA(int64_t) { return sum(0) == expected; };
  race.run([&] { return spoil(all_of(1, is_right), sum); });
}

/// Races another form of the `int` scan, `call(ws, in, out)`, with the plain one. Its Views start
/// `shift` items past an aligned address.
template <class Call>
void beside_plain(Race& race, int64_t n, int64_t shift, Target target, Call const& call) {
  auto const plain_in = small_items<int>(n);
  Vector<int> const plain_out("out", n);
  Vector<int> const in(small_items<int>(n + shift), std::pair(shift, n + shift));
  Vector<int> const out(Vector<int>("out", n + shift), std::pair(shift, n + shift));
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { call(ws, in, out); });
  race.enter(
      "plain call", [&] { Upsweep::exclusive_scan(ws, plain_in, plain_out); }, target);
  race.run([&] {
    return spoil(is_exclusive_scan(in, out) || is_exclusive_scan(plain_in, plain_out), out,
                 plain_out);
  });
}

void fused_scan(Upsweep::Workspace<> const& ws, Vector<int> const& in, Vector<int> const& out) {
  Upsweep::exclusive_scan(ws,
                          Upsweep::generate(
                              int64_t(in.size()), KOKKOS_LAMBDA(int64_t i) { return in(i); }),
                          Upsweep::sink(KOKKOS_LAMBDA(int64_t i, int sum) { out(i) = sum; }));
}

void portable_scan(Race& race, int64_t n) {
  auto const in = small_items<int>(n);
  Vector<int> const out("out", n);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::exclusive_scan(ws, in, out, Upsweep::portable); });
  race.enter(
      "parallel_scan",
      [&] {
        Kokkos::parallel_scan(n, ScanBody<int>{in, out});
      },
      within(on_gpu ? 1 : 0));
  race.run([&] { return spoil(is_exclusive_scan(in, out), out); });
}

template <class T>
void add_scan(std::string const& type, int64_t n, ScanTargets targets) {
  add_case("scan " + type + ' ' + power_name(n), [=](Race& race) { scan<T>(race, n, targets); });
}

void add_cases() {
  constexpr int64_t large = on_gpu ? 1 << 28 : 1 << 26;
  if constexpr (on_gpu) {
    add_scan<int>("int32", 1 << 12, {.cub = faster_by(1.25)});
    for (int64_t n : {int64_t(1) << 24, large}) {
      ScanTargets const targets{.copy = n == large ? faster_by(0.9) : Target{}, .cub = within(1)};
      add_scan<int>("int32", n, targets);
      add_scan<int64_t>("int64", n, targets);
      add_scan<float>("float", n, targets);
      add_scan<double>("double", n, targets);
    }
  } else {
    add_scan<int>("int32", 1 << 15, {.serial = faster_by(3), .others = faster_by(3)});
    add_scan<int>("int32", large, {.copy = within(1.1)});
    add_scan<double>("double", large, {.copy = within(1.1)});
  }
  std::string const size = ' ' + power_name(large);
#ifdef KOKKOS_ENABLE_CUDA
  add_other_sum<std::int8_t>("int8");
  add_other_sum<std::int16_t>("int16");
  add_other_sum<Kokkos::complex<double>>("complex double");
  add_case("scan with a user's operator" + size,
           [](Race& race) { other_scan<int>(race, Upsweep::op(LastNonzero{}, 0), LastNonzero{}); });
#endif
  constexpr Target reduction = within(on_gpu ? 1.02 : 0);
  add_case("reduce int32" + size, [=](Race& race) { reduce<int>(race, large, reduction); });
  add_case("reduce double" + size, [=](Race& race) { reduce<double>(race, large, reduction); });
  add_case("scan portable" + size, [](Race& race) { portable_scan(race, large); });

  constexpr Target fused = within(on_gpu ? 1.15 : 0);
  add_case("scan generate to sink" + size,
           [=](Race& race) { beside_plain(race, large, 0, fused, fused_scan); });
  add_case("scan misaligned" + size,
           [=](Race& race) { beside_plain(race, large, 1, fused, Upsweep::exclusive_scan); });
  add_case("scan without workspace 2^20", [](Race& race) {
    beside_plain(race, 1 << 20, 0, within(1.3), [](auto const&, auto const& in, auto const& out) {
      Upsweep::exclusive_scan(Exec(), in, out);
    });
  });
#if defined(KOKKOS_ENABLE_OPENMP) && !defined(KOKKOS_ENABLE_CUDA)
  add_case("scan on 4x the threads" + size, [](Race& race) {
    Upsweep::Workspace const crowded{Kokkos::OpenMP(4 * Exec().concurrency())};
    beside_plain(race, large, 0, within(2), [&](auto const&, auto const& in, auto const& out) {
      Upsweep::exclusive_scan(crowded, in, out);
    });
  });
#endif
  add_sizes("inclusive_scan", large, inclusive_scan);
  add_small_sizes("scan int32", [](Race& race) { scan<int>(race, race.size, {}); });
  add_small_sizes("scan double", [](Race& race) { scan<double>(race, race.size, {}); });
  add_small_sizes("reduce int32", [](Race& race) { reduce<int>(race, race.size, {}); });
  add_small_sizes("reduce double", [](Race& race) { reduce<double>(race, race.size, {}); });
  add_sweep("scan", [](Race& race, int64_t n) {
    scan<int>(race, n, {.cub = never_slower, .serial = never_slower});
  });
  add_sweep("reduce", [](Race& race, int64_t n) { reduce<int>(race, n, never_slower); });
}

}  // namespace Bench
