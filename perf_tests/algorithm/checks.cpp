// SPDX-License-Identifier: BSD-3-Clause
// What the checks of the data cost. No peer checks, so "Upsweep" is the call with `unchecked`, and
// "checked" is the call with no options.

#include <Upsweep_Scan.hpp>
#include <Upsweep_Sort.hpp>
#include <support/data.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_scan.cuh>
#endif

namespace Bench {

/// Enters `call(options...)` both ways.
template <class Call>
void enter_both(Race& race, Call const& call) {
  race.enter("Upsweep", [=] { call(Upsweep::unchecked); });
  race.enter("checked", [=] { call(); });
}

void counts_to_offsets(Race& race, int64_t n) {
  // The peers scan one more count, to get the last offset.
  auto const padded = tabulate<int>(
      n + 1, KOKKOS_LAMBDA(int64_t i) { return scramble(i) % 7; });
  Vector<int> const counts(padded, std::pair<int64_t, int64_t>(0, n));
  Vector<int> const offsets("offsets", n + 1);
  Upsweep::Workspace const ws{Exec()};
  enter_both(race, [&](auto... o) { Upsweep::counts_to_offsets(ws, counts, offsets, o...); });
  race.enter_copy(8 * n);
  race.enter("parallel_scan", [&] {
    Kokkos::parallel_scan(n + 1, ScanBody<int>{padded, offsets});
  });
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(race, "CUB", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DeviceScan::ExclusiveSum(scratch, bytes, padded.data(), offsets.data(), int(n + 1),
                                  stream);
  });
#endif
  race.run([&] { return spoil(is_exclusive_scan(padded, offsets), offsets); });
}

/// Each item moves within its block of 64, as after a spatial sort.
void scatter(Race& race, int64_t n) {
  auto const indices = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return i ^ scramble(i / 64) % 64; });
  auto const in = small_items<double>(n);
  Vector<double> const out("out", n);
  Upsweep::Workspace const ws{Exec()};
  auto const move = KOKKOS_LAMBDA(int64_t i) { out(indices(i)) = in(i); };
  auto const has_moved = KOKKOS_LAMBDA(int64_t i) { return out(indices(i)) == in(i); };
  enter_both(race, [&](auto... o) { Upsweep::scatter(ws, in, indices, out, o...); });
  race.enter_copy(20 * n);
  race.enter("parallel_for", [&] { Kokkos::parallel_for(Range(0, n), move); });
  race.run([&] { return spoil(all_of(n, has_moved), out); });
}

/// As many random queries as keys.
void lower_bound(Race& race, int64_t n) {
  auto const keys = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return 2 * i + 1; });
  auto const queries = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return scramble(i) % (2 * n); });
  Vector<int> const out("out", n);
  Upsweep::Workspace const ws{Exec()};
  auto const search = KOKKOS_LAMBDA(int64_t q) {
    int const query = queries(q);
    int first = 0;
    for (int left = int(n); left > 1; left -= left / 2) {
      first += keys(first + left / 2 - 1) < query ? left / 2 : 0;
    }
    out(q) = first + int(keys(first) < query);
  };
  auto const is_found = KOKKOS_LAMBDA(int64_t q) { return out(q) == queries(q) / 2; };
  enter_both(race, [&](auto... o) { Upsweep::lower_bound(ws, keys, queries, out, o...); });
  race.enter_copy(12 * n);
  race.enter("parallel_for", [&] { Kokkos::parallel_for(Range(0, n), search); });
  race.run([&] { return spoil(all_of(n, is_found), out); });
}

void add_cases() {
  auto const add = [](std::string const& name, auto body, int64_t largest) {
    for (int64_t n : {int64_t(1) << 18, largest}) {
      add_case(name + ' ' + power_name(n), [=](Race& race) { body(race, n); });
    }
    add_small_sizes(name, [=](Race& race) { body(race, race.size); });
  };
  add("counts_to_offsets", counts_to_offsets, on_gpu ? 1 << 28 : 1 << 26);
  add("scatter", scatter, 1 << 24);
  add("lower_bound", lower_bound, 1 << 22);
}

}  // namespace Bench
