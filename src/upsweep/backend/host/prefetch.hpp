#pragma once

#include <upsweep/backend/host/tuning.hpp>
#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl {

/// Asks for `count` items of a source, from `first` on, which may lie past its end. Only arrays,
/// and sources that name the arrays they read, can be prefetched; of a strided one, only one item.
// Always inlined, because g++ deletes calls to a function that does nothing but prefetch.
template <class Source>
[[gnu::always_inline]] inline void prefetch([[maybe_unused]] Source const& in,
                                            [[maybe_unused]] int64_t first,
                                            [[maybe_unused]] int64_t count) {
  if constexpr (requires { in.data; }) {
    if constexpr (requires { in.stride; }) {
      first *= in.stride;
      count = 1;
    }
    constexpr std::size_t size = sizeof(*in.data);
    auto const begin = reinterpret_cast<std::uintptr_t>(in.data) + first * size;
    for (std::size_t byte = 0; byte < count * size; byte += HostTuning::cache_line) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      __builtin_prefetch(reinterpret_cast<void const*>(begin + byte), 0, 2);
    }
  } else if constexpr (requires { in.source; }) {
    prefetch(in.source, first, count);
  } else if constexpr (requires { in.last; }) {
    prefetch(in.sequence, in.last + 1 - first - count, count);
  } else if constexpr (requires { in.capacity; }) {
    prefetch(in.sequence, first, count);
  } else if constexpr (requires { in.second; }) {
    prefetch(in.first, first, count);
    prefetch(in.second, first, count);
  }
}

/// For one of many places that are each written in order: asks for the next cache line.
[[gnu::always_inline]] inline void prefetch_for_write(void const* place) {
  auto const next = reinterpret_cast<std::uintptr_t>(place) + HostTuning::cache_line;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<void const*>(next), 1, 2);
}

}  // namespace Upsweep::Impl
