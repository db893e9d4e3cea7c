#pragma once

#include <upsweep/backend/host/vector.hpp>

namespace Upsweep::Impl {

/// Keeps the results of a tile from passing the next tile's start. A thread sums a tile in another
/// order than it scans it, and so lacks the own end that a `Ceiling` needs. It caps only the tiles
/// that rise: those with no negative item. By default, or for another fold, a cap does nothing.
template <class T, class Op>
struct Cap {
  Cap() = default;
  Cap(T const& /*next_start*/, bool /*rises*/) {}
  T const& operator()(T const& result) const { return result; }
};

template <class T, RealSum<T> Op>
struct Cap<T, Op> {
  T level = infinity<T>();

  Cap() = default;
  Cap(T const& next_start, bool rises) {
    if (rises && !is_nan(next_start)) level = next_start;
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
