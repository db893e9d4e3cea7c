// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sources and sinks that reach their items through indices.

#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl {

/// As a source or a sink, item `i` is item `indices(i)` of `items`.
template <class Items, class Indices>
struct Indexed {
  using value_type = ValueOf<Items>;
  Items items;
  Indices indices;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const {
    return items(static_cast<int64_t>(indices(i)));
  }

  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, U const& value) const {
    items(static_cast<int64_t>(indices(i)), value);
  }
};

/// The indices that move nothing.
struct InOrder {
  using value_type = int64_t;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t i) const { return i; }
};

template <class Items>
Items indexed(Items const& items, InOrder) {
  return items;
}

template <class Items, class Indices>
Indexed<Items, Indices> indexed(Items const& items, Indices const& indices) {
  return {items, indices};
}

/// The indices from `first` on.
struct CountFrom {
  using value_type = int64_t;
  int64_t first;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t i) const { return first + i; }
};

template <class T>
Contiguous<T> indexed(Contiguous<T> const& items, CountFrom from) {
  return {items.data + from.first};
}

template <class T>
Strided<T> indexed(Strided<T> const& items, CountFrom from) {
  return {items.data + from.first * items.stride, items.stride};
}

inline bool is_narrow(int64_t largest) { return largest <= UINT32_MAX; }

/// Calls `work` with a zero of the narrowest type that is quick to move and holds `largest`.
template <class Work>
void with_index_type(int64_t largest, Work const& work) {
  is_narrow(largest) ? work(std::uint32_t()) : work(std::uint64_t());
}

}  // namespace Upsweep::Impl
