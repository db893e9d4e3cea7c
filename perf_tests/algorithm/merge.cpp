// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Sort.hpp>
#include <support/by_hand.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_merge.cuh>
#endif

namespace Bench {

template <class T>
std::array<Vector<T>, 2> halves_of(Vector<T> const& v) {
  return {Vector<T>(v, std::pair(std::size_t(0), v.size() / 2)),
          Vector<T>(v, std::pair(v.size() / 2, v.size()))};
}

/// They share no key, since CUB's merge is not stable.
std::array<Vector<unsigned>, 2> sorted_halves(int64_t size) {
  return halves_of(tabulate<unsigned>(
      size, KOKKOS_LAMBDA(int64_t i) {
        return i % (size / 2) * 64 + scramble(i) % 32 * 2 + i / (size / 2);
      }));
}

void merge(Race& race) {
  int64_t const size = race.size;
  auto const keys = sorted_halves(size);
  auto const &a = keys[0], &b = keys[1];
  Vector<unsigned> const out("out", size);
  Upsweep::Workspace const ws{Exec()};
  // No peer checks the order of its inputs.
  race.enter("Upsweep", [&] { Upsweep::merge(ws, a, b, out, Upsweep::unchecked); });
  race.enter("checked", [&] { Upsweep::merge(ws, a, b, out); });
  race.enter_copy(8 * size, on_gpu ? within(1.5) : Target{});
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(race, "CUB", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DeviceMerge::MergeKeys(scratch, bytes, a.data(), int(size / 2), b.data(), int(size / 2),
                                out.data(), cuda::std::less<>(), stream);
  });
#else
  race.enter(
      "std::merge",
      [&] { std::merge(a.data(), a.data() + size / 2, b.data(), b.data() + size / 2, out.data()); },
      faster_by(2));
#endif
  run_agreeing(race, out);
}

void merge_by_key(Race& race) {
  auto const half = int(race.size / 2);
  auto const keys = sorted_halves(race.size);
  auto const values = halves_of(small_items<int>(race.size));
  Vector<unsigned> const keys_out("keys", race.size);
  Vector<int> const out("values", race.size);
  Upsweep::Workspace const ws{Exec()};
  auto const call = [&](auto... options) {
    Upsweep::merge_by_key(ws, keys[0], values[0], keys[1], values[1], keys_out, out, options...);
  };
  race.enter("Upsweep", [&] { call(Upsweep::unchecked); });
  race.enter("checked", [&] { call(); });
  race.enter_copy(16 * race.size);
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(race, "CUB", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DeviceMerge::MergePairs(scratch, bytes, keys[0].data(), values[0].data(), half,
                                 keys[1].data(), values[1].data(), half, keys_out.data(),
                                 out.data(), cuda::std::less<>(), stream);
  });
#else
  race.enter("branch-free loop", [&] {
    // The second half follows the first in memory.
    unsigned const* const key = keys[0].data();
    for (int a = 0, b = half, k = 0; k < 2 * half; ++k) {
      bool const takes_b = a == half || (b < 2 * half && key[b] < key[a]);
      int const from = takes_b ? b : a;
      keys_out(k) = key[from];
      out(k) = values[0].data()[from];
      a += int(!takes_b), b += int(takes_b);
    }
  });
#endif
  run_agreeing(race, keys_out, out);
}

void add_cases() {
  constexpr int64_t large = on_gpu ? 1 << 26 : 1 << 23;
  add_sizes("merge", large, merge);
  add_sizes("merge_by_key", large, merge_by_key);
}

}  // namespace Bench
