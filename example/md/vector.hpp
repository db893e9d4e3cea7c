// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Kokkos_Core.hpp>
#include <vector>

namespace Md {

using std::int64_t;
using Exec = Kokkos::DefaultExecutionSpace;

template <class T>
using Vector = Kokkos::View<T*, Exec::memory_space>;

/// Items `first` up to `first + n`.
template <class T>
Vector<T> part(Vector<T> const& vector, int64_t first, int64_t n) {
  return Vector<T>(vector, std::pair(first, first + n));
}

template <class T>
Vector<T> to_device(std::vector<T> const& items, std::string const& label) {
  Vector<T> copy(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), items.size());
  Kokkos::deep_copy(copy, Kokkos::View<T const*, Kokkos::HostSpace>(items.data(), items.size()));
  return copy;
}

/// Spare room keeps counts that creep upwards from allocating at every rebuild.
inline int64_t with_spare(int64_t n) { return n + n / 8; }

/// Returns the first `n` items of `buffer`. If it is shorter, it is replaced and loses its content.
template <class T>
Vector<T> room_in(Vector<T>& buffer, int64_t n, std::string const& label) {
  if (int64_t(buffer.size()) < n) {
    buffer = Vector<T>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), with_spare(n));
  }
  return part(buffer, 0, n);
}

}  // namespace Md
