// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Telling whether a matrix has the pattern of entries that a plan was made for.

#include <upsweep/algorithm/deferred.hpp>

namespace Upsweep::Impl {

/// The sum of these items is a hash of a matrix's offsets and entries, and of where each stands.
template <class Offsets, class Columns>
struct PatternTerms {
  using value_type = std::uint64_t;
  int64_t num_offsets;
  Offsets offsets;
  Columns columns;

  KOKKOS_FORCEINLINE_FUNCTION static value_type mix(value_type x) {
    x = (x ^ x >> 32) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93U;
    return x ^ x >> 32;
  }

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const {
    return mix(mix(i + 1) +
               (i < num_offsets ? value_type(offsets(i)) : value_type(columns(i - num_offsets))));
  }
};

template <class Offsets, class Columns>
auto pattern_terms(Offsets const& offsets, Columns const& columns) {
  return PatternTerms<decltype(source_of(offsets)), decltype(source_of(columns))>{
      size_of(offsets), source_of(offsets), source_of(columns)};
}

/// Waits, and returns that hash.
template <class... Options, class Exec, class Offsets, class Columns>
std::uint64_t pattern_of(Context<Exec>& context, Offsets const& offsets, Columns const& columns) {
  return await_fold<Options...>(context, size_of(offsets) + size_of(columns),
                                pattern_terms(offsets, columns), Sum{});
}

/// Takes that hash on the device.
struct ComparePattern {
  std::uint64_t expected;
  FaultNote note;
  int* differs;

  KOKKOS_FUNCTION void operator()(std::uint64_t pattern) const {
    *differs = int(pattern != expected);
    if (pattern != expected) note(Fault::stated, 0, 0);
  }
};

/// A sink that writes nothing if an earlier kernel has found a fault.
template <class Out>
struct UnlessBad {
  using value_type = void;
  Out out;
  int const* is_bad;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, T const& value) const {
    if (*is_bad == 0) out(i, value);
  }
};

}  // namespace Upsweep::Impl
