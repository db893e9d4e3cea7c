// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <support/data.hpp>

namespace Bench {

using Policy = Kokkos::TeamPolicy<Exec>;
using Team = Policy::member_type;

/// Whether `out` holds the exclusive sums of `in`, starting again every `length` items.
template <class T>
bool scans_rows(Vector<T> const& in, Vector<T> const& out, int64_t length) {
  return all_of(
      in.size(),
      KOKKOS_LAMBDA(int64_t i) { return out(i) == (i % length ? out(i - 1) + in(i - 1) : 0); });
}

void add_tile_cases();

}  // namespace Bench
