// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/backend/host/vector.hpp>

namespace Upsweep::Impl {

/// Keeps a floating-point scan of non-negative items from decreasing at the edge of a tile. The
/// next tile starts from this tile's published sum, which was added in another order than the
/// results are, and may be a rounding error below the last of them. So if a tile has no negative
/// item, its results are limited to the next tile's start. By default, or for another fold, a cap
/// does nothing.
template <class T, class Op>
struct Cap {
  Cap() = default;
  Cap(T const& /*next_start*/, bool /*non_negative*/) {}
  T const& operator()(T const& result) const { return result; }
};

template <class T, RealSum<T> Op>
struct Cap<T, Op> {
  T level = infinity<T>();

  Cap() = default;
  Cap(T const& next_start, bool non_negative) {
    if (non_negative && !is_nan(next_start)) level = next_start;
  }

  T operator()(T result) const { return is_less(level, result) ? level : result; }

  /// The same for each lane of a vector.
  template <class V>
  V operator()(V results) const {
    if constexpr (compiler_ignores_nan) {
      for (std::size_t k = 0; k < sizeof(V) / sizeof(T); ++k) results[k] = (*this)(T(results[k]));
      return results;
    } else {
      return Simd<T, Min>::apply(results, Simd<T, Min>::all(level));
    }
  }
};

}  // namespace Upsweep::Impl
