// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The arguments and options of calls on a tile: items that the members hold in their registers.

#include <upsweep/core/sequences.hpp>

namespace Upsweep {
namespace Impl {

template <class T, int N>
struct Own {
  using value_type = T;
  static constexpr int count = N;
  T* data;
};

template <class T>
inline constexpr bool is_own = false;
template <class T, int N>
inline constexpr bool is_own<Own<T, N>> = true;

template <class T>
inline constexpr int array_size = -1;
template <class T, std::size_t N>
inline constexpr int array_size<Kokkos::Array<T, N>> = N;

struct RunningKind {};
struct BeforeKind {};
struct AfterKind {};

template <class T>
struct Running : RunningKind {
  using value_type = T;
  T* variable;
};

template <class Kind, class T>
struct Beside : Kind {
  using value_type = T;
  T value;
  bool present;
};

struct Valid {
  int64_t count;
};

}  // namespace Impl

/// This member's part of a tile: one item, or a `Kokkos::Array` of consecutive items. Members
/// follow each other in rank order. In a team, all lanes of a thread hold the same items.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto own(T&& items) {
  using Held = std::remove_reference_t<T>;
  constexpr int count = Impl::array_size<std::remove_const_t<Held>>;
  static_assert(count != 0 && !std::is_array_v<Held> && !Impl::AnyView<std::remove_const_t<Held>>,
                "Upsweep: own(x) needs one item, or a Kokkos::Array of at least one");
  // Results in a temporary would be lost.
  using Access = std::conditional_t<std::is_lvalue_reference_v<T>, Held, Held const>;
  Access& held = items;
  if constexpr (count > 0) {
    return Impl::Own<std::remove_pointer_t<decltype(held.data())>, count>{held.data()};
  } else {
    return Impl::Own<Access, 1>{&held};
  }
}

/// Only the first `count` items of the tile exist. A larger count means the whole tile.
KOKKOS_INLINE_FUNCTION Impl::Valid valid(std::int64_t count) { return {count}; }

/// The fold of everything before the tile. The scan starts from it, and then adds the tile to it.
template <class T>
KOKKOS_FUNCTION Impl::Running<T> running(T& prefix) {
  static_assert(!std::is_const_v<T> && !Impl::AnyView<T>,
                "Upsweep: running(x) needs a variable of each member's own that it can write");
  return {{}, &prefix};
}

/// The item before the tile, if it `exists`.
template <class T>
KOKKOS_FUNCTION Impl::Beside<Impl::BeforeKind, T> before(T const& item, bool exists = true) {
  return {{}, item, exists};
}

/// The item after the tile's last valid one, if it `exists`.
template <class T>
KOKKOS_FUNCTION Impl::Beside<Impl::AfterKind, T> after(T const& item, bool exists = true) {
  return {{}, item, exists};
}

}  // namespace Upsweep
