// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The compiler's vector types, which serve every instruction set, and the one thing that they
// cannot express: stores that bypass the cache.

#include <cstring>
#include <upsweep/arch/config.hpp>
#include <upsweep/backend/host/tuning.hpp>
#include <upsweep/core/sequences.hpp>
#include <upsweep/core/steady_sum.hpp>
#include <utility>

namespace Upsweep::Impl {

template <class T, int Bytes>
struct VectorOf {
  typedef T type __attribute__((vector_size(Bytes)));  // NOLINT(modernize-use-using): g++ needs it
};

/// An output too large for the cache: whole vectors are stored without reading their lines first.
template <class T>
struct Streamed : Contiguous<T> {
  /// `data + i` must be aligned for `V`.
  template <class V>
  void stream(int64_t i, V v) const {
    V* const to = reinterpret_cast<V*>(this->data + i);
#if defined(__AVX__)
    asm volatile("vmovntps %1, %0" : "=m"(*to) : "x"(v));
#elif defined(__SSE2__)
    asm volatile("movntps %1, %0" : "=m"(*to) : "x"(v));
#else
    // An ordinary store, which needs no fence. Arm's cores detect runs of whole lines themselves.
    std::memcpy(to, &v, sizeof(V));
#endif
  }
};

/// On x86 a release does not order streaming stores, so a thread calls this before others may read
/// what it has streamed.
inline void finish_streaming() {
#ifdef __SSE2__
  asm volatile("sfence" ::: "memory");
#endif
}

/// Operators and types for which the order of the lanes does not matter, and that fill them well.
template <class Op, class T>
concept Vectorises = Commutes<Op, T> && !OneOf<Op, All, Any> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T, class Op, int Bytes = HostTuning::vector_bytes,
          class = std::make_integer_sequence<int, Bytes / sizeof(T)>>
struct Simd;

template <class T, class Op, int Bytes, int... L>
struct Simd<T, Op, Bytes, std::integer_sequence<int, L...>> {
  // Signed lanes must not overflow.
  using Lane = typename std::conditional_t<Integer<T> && OneOf<Op, Sum, Prod, AddCounts>,
                                           std::make_unsigned<T>, std::type_identity<T>>::type;
  using V = typename VectorOf<Lane, Bytes>::type;

  static constexpr int width = sizeof...(L);

  static V apply(V a, V b) {
    if constexpr (RealSum<Op, T>) return add_in_order(a, b);
    if constexpr (ExactSum<Op, T>) return a + b;
    if constexpr (std::is_same_v<Op, AddCounts> && SignedInteger<T>) {
      return (a + b) | ((a | b) & Lane(~highest_of<T>));
    } else if constexpr (std::is_same_v<Op, AddCounts>) {
      return (a + b) | V(a + b < a);
    }
    if constexpr (std::is_same_v<Op, Prod>) return a * b;
#ifdef UPSWEEP_IMPL_GARBLES_VECTORS
    // That compiler crashes on a comparison of floating-point vectors.
    if constexpr (OneOf<Op, Min, Max>) {
      for (int k = 0; k < width; ++k) {
        Lane const x = a[k];
        Lane const y = b[k];
        if (std::is_same_v<Op, Min> ? y < x : x < y) a[k] = y;
      }
      return a;
    }
#else
    if constexpr (std::is_same_v<Op, Min>) return b < a ? b : a;
    if constexpr (std::is_same_v<Op, Max>) return a < b ? b : a;
#endif
    if constexpr (std::is_same_v<Op, BitAnd>) return a & b;
    if constexpr (std::is_same_v<Op, BitOr>) return a | b;
    if constexpr (std::is_same_v<Op, BitXor>) return a ^ b;
  }

  static V all(T x) { return V{(void(L), Lane(x))...}; }

  /// The operator's identity in each lane.
  static V neutral() {
    if constexpr (RealSum<Op, T>) {
      return all(Impl::neutral<T>());
    } else {
      return all(identity<T>(Op{}));
    }
  }

  template <class In>
  static V load(In const& in, int64_t i) {
    if constexpr (std::is_same_v<In, Contiguous<T const>>) {
      V v;
      std::memcpy(&v, in.data + i, sizeof(V));
      return v;
    } else {
      return V{Lane(in(i + L))...};
    }
  }

  template <class Out>
  static void store(Out const& out, int64_t i, V v) {
    if constexpr (std::is_same_v<Out, Contiguous<T>>) {
      std::memcpy(out.data + i, &v, sizeof(V));
    } else if constexpr (std::is_same_v<Out, Streamed<T>>) {
      out.stream(i, v);
    } else {
      (out(i + L, T(v[L])), ...);
    }
  }

  /// Moves each lane up by `K`, and fills from the end of `before`.
  template <int K>
  static V shift(V before, V v) {
    return V{(L < K ? before : v)[(L + width - K) % width]...};
  }

  /// What each lane folds in at the step of a scan that spans `K` lanes; `nothing` where there is
  /// none. With `Nested`, the upper half of each group gets the last lane of the lower half
  /// (Sklansky's scan), which is the form that a `RealSum` needs.
  template <int K, bool Nested>
  static V earlier(V nothing, V v) {
    if constexpr (Nested) {
      return V{((L & K) != 0 ? v[(L & ~(2 * K - 1)) + K - 1] : nothing[L])...};
    } else {
      return shift<K>(nothing, v);
    }
  }

  static V last(V v) { return V{(void(L), v[width - 1])...}; }

  /// Calls `step` with the constants 0, 1, ..., while 2 to that power is less than the width.
  template <int Step = 0, class F>
  [[gnu::always_inline]] static void for_each_doubling(F const& step) {
    if constexpr (1 << Step < width) {
      step(std::integral_constant<int, Step>());
      for_each_doubling<Step + 1>(step);
    }
  }

  static T fold(V v) {
    T sum = T(v[0]);
    for (int k = 1; k < width; ++k) sum = Op{}(sum, T(v[k]));
    return sum;
  }
};

}  // namespace Upsweep::Impl
