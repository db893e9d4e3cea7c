// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace Upsweep {

/// Whether an item may be moved by copying its bytes. Specialise it as true for a type whose
/// hand-written copy constructor, assignment or destructor does nothing that the default would not.
template <class T>
inline constexpr bool copies_as_bytes = std::is_trivially_copyable_v<T>;
template <class T, std::size_t N>
inline constexpr bool copies_as_bytes<Kokkos::Array<T, N>> = copies_as_bytes<T>;

}  // namespace Upsweep

namespace Upsweep::Impl {

using std::int64_t;

template <class T, class... Us>
concept OneOf = (std::is_same_v<T, Us> || ...);

/// The execution spaces whose threads are the host's: Kokkos gives those, and no others,
/// `HostSpace` as their own memory. That the host can reach a space's memory says less, since some
/// GPUs share it.
template <class Exec>
concept RunsOnHost = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

KOKKOS_FUNCTION constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

/// No call could get through more items, and the bytes of this many do not overflow.
inline constexpr int64_t max_items = int64_t(1) << 50;

template <class T>
concept CopiesAsBytes = copies_as_bytes<std::remove_cv_t<T>>;

template <class F>
KOKKOS_FUNCTION constexpr bool is_closure() {
  static_assert(!std::is_function_v<F>,
                "Upsweep: a kernel cannot call a plain function through its address: pass a "
                "KOKKOS_LAMBDA or a functor");
  return !std::is_function_v<F>;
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

/// The item that has the bytes of `from`.
template <class T, class From>
KOKKOS_FORCEINLINE_FUNCTION T from_bytes(From const& from) {
  if constexpr (std::is_trivially_copyable_v<T> && std::is_trivially_copyable_v<From>) {
    return __builtin_bit_cast(T, from);
  } else {
    // The union spares the item a constructor.
    union Holder {
      KOKKOS_FORCEINLINE_FUNCTION Holder() {}   // NOLINT(modernize-use-equals-default)
      KOKKOS_FORCEINLINE_FUNCTION ~Holder() {}  // NOLINT(modernize-use-equals-default)
      T item;
    } holder;
    memcpy(static_cast<void*>(&holder.item), static_cast<void const*>(&from), sizeof(T));
    return holder.item;
  }
}

/// A placeholder value. Items need not have a default constructor, or one that a kernel can call.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T blank() {
  if constexpr (std::is_trivially_default_constructible_v<T>) {
    return T();
  } else {
    return from_bytes<T>(Kokkos::Array<unsigned char, sizeof(T)>{});
  }
}

/// What a call returns in place of its result once a `static_assert` has failed. It converts to
/// anything, so that the compiler has nothing more to complain of.
struct Misused {
  template <class T>
  KOKKOS_FUNCTION operator T() const;
};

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
