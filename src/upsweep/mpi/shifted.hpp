// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A source, a sink or a test for heads, from one item on. Where it can, it keeps its type, and so
// the fast paths that kernels have for it.

#include <upsweep/algorithm/heads.hpp>
#include <upsweep/core/accumulator.hpp>

namespace Upsweep::Impl {

template <class Sequence>
struct Shifted {
  using value_type = ValueOf<Sequence>;
  Sequence whole;
  int64_t skipped;

  template <class... Value>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int64_t i, Value const&... value) const {
    return whole(skipped + i, value...);
  }
};

template <class Sequence>
Shifted<Sequence> shifted(Sequence const& sequence, int64_t skipped) {
  return {sequence, skipped};
}

template <class T>
Contiguous<T> shifted(Contiguous<T> const& items, int64_t skipped) {
  return {items.data + skipped};
}

template <class T>
Strided<T> shifted(Strided<T> const& items, int64_t skipped) {
  return {items.data + skipped * items.stride, items.stride};
}

template <class T>
Ones<T> shifted(Ones<T> const& ones, int64_t) {
  return ones;
}

inline Discard shifted(Discard, int64_t) { return {}; }

template <class T, class Op, class Source>
auto shifted(Converted<T, Op, Source> const& items, int64_t skipped) {
  return Converted<T, Op, decltype(shifted(items.source, 0))>{shifted(items.source, skipped)};
}

/// Tests that read nothing but two keys, so that the host can make them too.
template <class IsHead>
concept PlainTest = OneOf<IsHead, IsFlagged, Differs<EqualTo>>;

template <class Equal>
struct ShiftedEqual {
  Equal equal;
  int64_t skipped;

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Key const& a, Key const& b, int64_t i) const {
    return equal(a, b, skipped + i);
  }
};

template <class IsHead>
auto shifted_test(IsHead const& is_head, [[maybe_unused]] int64_t skipped) {
  if constexpr (PlainTest<IsHead>) {
    return is_head;
  } else {
    return Differs<ShiftedEqual<decltype(is_head.equal)>>{{is_head.equal, skipped}};
  }
}

}  // namespace Upsweep::Impl
