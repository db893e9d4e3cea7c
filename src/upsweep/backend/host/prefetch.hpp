// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Everything here is always inlined, because g++ deletes calls to a function that only prefetches.

#include <upsweep/backend/host/tuning.hpp>
#include <upsweep/core/arrays.hpp>

namespace Upsweep::Impl {

/// Of a strided array, it asks for only the first item.
struct PrefetchLines {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Contiguous<T> const& items, int64_t first,
                                              int64_t count) const {
    // The items may lie past the end of the array, where no pointer may point.
    [[maybe_unused]] auto const begin =
        reinterpret_cast<std::uintptr_t>(items.data) + first * sizeof(T);
    for (std::size_t byte = 0; byte < count * sizeof(T); byte += HostTuning::cache_line) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      KOKKOS_IF_ON_HOST((__builtin_prefetch(reinterpret_cast<void const*>(begin + byte), 0, 2);))
    }
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Strided<T> const& items, int64_t first,
                                              int64_t) const {
    (*this)(Contiguous<T>{items.data}, first * items.stride, 1);
  }
};

/// Asks for `count` items of a source or a sink, from `first` on, which may lie past its end.
template <class Sequence>
[[gnu::always_inline]] inline void prefetch(Sequence const& items, int64_t first, int64_t count) {
  ArraysOf<Sequence>::visit(items, first, count, PrefetchLines{});
}

/// For one of many places that are each written in order: asks for the next cache line.
[[gnu::always_inline]] inline void prefetch_for_write(void const* place) {
  auto const next = reinterpret_cast<std::uintptr_t>(place) + HostTuning::cache_line;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<void const*>(next), 1, 2);
}

}  // namespace Upsweep::Impl
