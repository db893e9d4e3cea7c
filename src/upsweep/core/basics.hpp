#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

namespace Upsweep::Impl {

using std::int64_t;

template <class T, class... Us>
concept OneOf = (std::is_same_v<T, Us> || ...);

KOKKOS_FUNCTION constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

/// Whether an index or count as large as `largest` survives being written as a `T`.
template <class T>
KOKKOS_FUNCTION constexpr bool holds_up_to([[maybe_unused]] int64_t largest) {
  if constexpr (std::is_integral_v<T>) {
    constexpr std::uint64_t highest = Kokkos::Experimental::finite_max<T>::value;
    return largest <= 0 || std::uint64_t(largest) <= highest;
  } else {
    return true;
  }
}

template <class F>
KOKKOS_FUNCTION constexpr bool is_closure() {
  static_assert(!std::is_function_v<F>,
                "Upsweep: a kernel cannot call a plain function through its address: pass a "
                "KOKKOS_LAMBDA or a functor");
  return true;
}

/// The first index from `begin` up to `end` for which `is_before` is false, or `end`.
template <class Predicate>
KOKKOS_FUNCTION int64_t partition_point(int64_t begin, int64_t end, Predicate const& is_before) {
  while (begin < end) {
    int64_t const middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

/// A placeholder value. Items need not have a default constructor, or one that a kernel can call.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T blank() {
  if constexpr (std::is_trivially_default_constructible_v<T>) {
    return T();
  } else {
    return __builtin_bit_cast(T, (Kokkos::Array<unsigned char, sizeof(T)>{}));
  }
}

/// The fold of a range that may be empty. Kernels carry these where other libraries pad with the
/// identity, so that an operator sees only real items.
template <class T>
struct Maybe {
  T value = blank<T>();
  bool present = false;
};

template <class Op, class T>
KOKKOS_FORCEINLINE_FUNCTION T combine(Op const& op, Maybe<T> const& a, T const& b) {
  return a.present ? op(a.value, b) : b;
}

/// An absent `a` keeps its value when nothing is appended.
template <class Op, class T>
KOKKOS_FORCEINLINE_FUNCTION void append(Op const& op, Maybe<T>& a, Maybe<T> const& b) {
  if (b.present) a = {combine(op, a, b.value), true};
}

template <class Op, class T>
KOKKOS_FORCEINLINE_FUNCTION void append(Op const& op, Maybe<T>& a, T const& b) {
  a = {combine(op, a, b), true};
}

}  // namespace Upsweep::Impl
