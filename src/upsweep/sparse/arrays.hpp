// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The arrays of a Kokkos Kernels graph or matrix.

#include <KokkosSparse_CrsMatrix.hpp>
#include <upsweep/container/storage.hpp>

namespace Upsweep::Impl {

template <class T>
concept CrsMatrix = bool(KokkosSparse::is_crs_matrix<T>::value);

template <class T>
concept CrsGraph = requires(T graph) {
  graph.row_map;
  graph.entries;
};

/// A class, so that the several arrays of one matrix give one error.
template <bool IsUnmanaged>
struct NeedsManaged : std::bool_constant<!IsUnmanaged> {
  static_assert(!IsUnmanaged,
                "Upsweep: an unmanaged matrix or graph cannot own new arrays: use a managed type");
};

/// A new, uninitialised View that converts to `Target`.
template <class Target, class Exec>
auto new_array(Call const& call, Exec const& exec, int64_t n, char const* label) {
  (void)passes<NeedsManaged<Target::traits::memory_traits::is_unmanaged>>;
  return with_room(call, exec, Kokkos::View<ValueOf<Target>*, typename Target::memory_space>(), n,
                   label);
}

}  // namespace Upsweep::Impl
