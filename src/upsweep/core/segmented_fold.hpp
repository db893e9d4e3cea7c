// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A segmented scan is a plain scan of these.

#include <upsweep/core/basics.hpp>

namespace Upsweep::Impl {

/// The fold of a range, from its last head on.
template <class T, class Count = bool>
struct Segmented {
  T value;
  /// How many heads the range has; unless an `int64_t`, only whether it has any.
  Count heads;
};

template <class Op>
struct SegmentedOp {
  Op op;

  template <class T, class Count>
  KOKKOS_FORCEINLINE_FUNCTION Segmented<T, Count> operator()(Segmented<T, Count> const& a,
                                                             Segmented<T, Count> const& b) const {
    return {b.heads != 0 ? b.value : op(a.value, b.value),
            Count(std::is_same_v<Count, int64_t> ? a.heads + b.heads : a.heads | b.heads)};
  }
};

}  // namespace Upsweep::Impl
