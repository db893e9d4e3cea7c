// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A View of rank 2 or 3, seen as lines along one axis. The two other axes are the inner and the
// outer one, and line `l` has the indices `l % inner` and `l / inner` on them.

#include <upsweep/core/accumulator.hpp>

namespace Upsweep::Impl {

/// Divides indices below 2^50 several times faster than a 64-bit division.
class Divisor {
 public:
  struct Result {
    int64_t quotient, remainder;
  };

  explicit Divisor(int64_t value) : value_(value), inverse_(value > 0 ? 1. / double(value) : 0) {}

  KOKKOS_FUNCTION int64_t value() const { return value_; }

  KOKKOS_FORCEINLINE_FUNCTION Result divide(int64_t i) const {
    // The half keeps the product clear of whole numbers, so rounding cannot cross one.
    auto const quotient = int64_t((double(i) + .5) * inverse_);
    return {quotient, i - quotient * value_};
  }

 private:
  int64_t value_;
  double inverse_;
};

template <class T>
struct Lines {
  using value_type = std::remove_const_t<T>;
  T* data;
  int64_t step;  // along a line
  int64_t inner_stride;
  int64_t outer_stride;
};

/// One line, as a source or a sink.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Strided<T> line_of(Lines<T> const& x, int64_t inner, int64_t outer) {
  return {x.data + inner * x.inner_stride + outer * x.outer_stride, x.step};
}

template <class T, class Op, class Source>
KOKKOS_FORCEINLINE_FUNCTION auto line_of(Converted<T, Op, Source> const& x, int64_t inner,
                                         int64_t outer) {
  auto const line = line_of(x.source, inner, outer);
  return Converted<T, Op, std::remove_const_t<decltype(line)>>{line};
}

KOKKOS_FORCEINLINE_FUNCTION Discard line_of(Discard, int64_t, int64_t) { return {}; }

/// All lines, one after another, as a source or a sink.
template <class T>
struct Joined {
  using value_type = std::remove_const_t<T>;
  Lines<T> lines;
  Divisor length;
  Divisor inner;
  bool one_outer;

  KOKKOS_FORCEINLINE_FUNCTION T& at(int64_t i) const {
    auto const [line, k] = length.divide(i);
    auto const [outer_index, inner_index] =
        one_outer ? Divisor::Result{0, line} : inner.divide(line);
    return line_of(lines, inner_index, outer_index).data[k * lines.step];
  }

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const { return at(i); }

  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, U const& value) const {
    at(i) = static_cast<T>(value);
  }
};

}  // namespace Upsweep::Impl
