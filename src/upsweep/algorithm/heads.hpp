// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What starts a run: `is_head(previous_key, key, index_of_key)`.

#include <upsweep/core/segments.hpp>

namespace Upsweep::Impl {

struct IsFlagged {
  template <class Flag>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Flag const&, Flag const& flag, int64_t) const {
    return is_nonzero(flag);
  }
};

template <class Equal>
struct Differs {
  static constexpr bool looks_back = true;
  Equal equal;

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Key const& a, Key const& b, int64_t i) const {
    return !equal(a, b, i);
  }
};

template <class... Options>
auto differs_of(Options const&... options) {
  return Differs<decltype(equal_of(options...))>{equal_of(options...)};
}

/// How `by_flags` or `by_keys` finds heads.
template <class... Options>
auto is_head_of([[maybe_unused]] Options const&... options) {
  if constexpr (SegmentedByFlags<Options...>) {
    return IsFlagged{};
  } else {
    return differs_of(options...);
  }
}

}  // namespace Upsweep::Impl
