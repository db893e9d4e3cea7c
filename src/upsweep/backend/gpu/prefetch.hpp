// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Keeps memory busy while blocks wait for each other, by having a later tile brought into L2.

#include <upsweep/backend/gpu/tuning.hpp>
#include <upsweep/core/arrays.hpp>

namespace Upsweep::Impl {

struct PrefetchToL2 {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] Contiguous<T> const& items,
                                              [[maybe_unused]] int64_t first,
                                              [[maybe_unused]] int64_t count) const {
    KOKKOS_IF_ON_DEVICE((prefetch_to_l2(items.data + first, int(count) * int(sizeof(T)));))
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Strided<T> const&, int64_t, int64_t) const {}
};

/// Called by one thread.
template <class Source>
__device__ void prefetch_items(Source const& in, int64_t first, int count) {
  ArraysOf<Source>::visit(in, first, count, PrefetchToL2{});
}

/// For a block whose tile has `count` of the `n` items of each source, from `first` on.
template <class... Sources>
__device__ void prefetch_ahead([[maybe_unused]] int64_t first, [[maybe_unused]] int count,
                               [[maybe_unused]] int64_t n, [[maybe_unused]] Sources const&... in) {
  if constexpr (constexpr int64_t bytes = (ArraysOf<Sources>::bytes + ...); bytes > 0) {
    first += GpuTuning::prefetch_distance / bytes;
    if (thread_index() == 0 && first + count <= n) (prefetch_items(in, first, count), ...);
  }
}

}  // namespace Upsweep::Impl
