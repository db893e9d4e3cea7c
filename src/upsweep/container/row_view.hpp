// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/basics.hpp>

namespace Upsweep {

/// The items of one row of a `OneToMany` or `FixedOneToMany`. It points into the container's
/// storage, and checks no index.
template <class Index>
struct RowView {
  Index* first;
  Index* last;

  KOKKOS_FUNCTION std::int64_t size() const { return last - first; }
  KOKKOS_FUNCTION Index& operator[](std::int64_t k) const { return first[k]; }
  KOKKOS_FUNCTION Index* begin() const { return first; }
  KOKKOS_FUNCTION Index* end() const { return last; }
};

}  // namespace Upsweep
