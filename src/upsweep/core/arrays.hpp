// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The arrays behind a source or a sink, for the kernels that prefetch them.

#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl {

/// A source that computes its item `i` from item `i`, or thereabouts, of its `base()`.
template <class Source>
concept Adaptor = requires(Source const& source) {
  source.base();
};

/// Calls `visit(array, first, count)` for each `Contiguous` or `Strided` array that a sequence
/// touches for `count` of its items, from `first` on. What a user's function reads is not known.
template <class Sequence>
struct ArraysOf {
  /// Of one item, in contiguous arrays.
  static constexpr int64_t bytes = 0;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void visit(Sequence const&, int64_t, int64_t, Visit const&) {}
};

template <class Array, int64_t Bytes>
struct OneArray {
  static constexpr int64_t bytes = Bytes;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void visit(Array const& x, int64_t first, int64_t count,
                                                Visit const& f) {
    f(x, first, count);
  }
};

template <class T>
struct ArraysOf<Contiguous<T>> : OneArray<Contiguous<T>, sizeof(T)> {};
template <class T>
struct ArraysOf<Strided<T>> : OneArray<Strided<T>, 0> {};

template <Adaptor Source>
struct ArraysOf<Source> {
  using Base = ArraysOf<std::remove_cvref_t<decltype(std::declval<Source>().base())>>;
  static constexpr int64_t bytes = Base::bytes;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void visit(Source const& x, int64_t first, int64_t count,
                                                Visit const& f) {
    Base::visit(x.base(), first, count, f);
  }
};

template <class Sequence>
struct ArraysOf<Reversed<Sequence>> {
  static constexpr int64_t bytes = ArraysOf<Sequence>::bytes;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void visit(Reversed<Sequence> const& x, int64_t first,
                                                int64_t count, Visit const& f) {
    ArraysOf<Sequence>::visit(x.sequence, x.last + 1 - first - count, count, f);
  }
};

template <class A, class B>
struct ArraysOf<Zipped<A, B>> {
  static constexpr int64_t bytes = ArraysOf<A>::bytes + ArraysOf<B>::bytes;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void visit(Zipped<A, B> const& x, int64_t first, int64_t count,
                                                Visit const& f) {
    ArraysOf<A>::visit(x.first, first, count, f);
    ArraysOf<B>::visit(x.second, first, count, f);
  }
};

}  // namespace Upsweep::Impl
