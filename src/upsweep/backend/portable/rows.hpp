// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A loop over the rows of a table. Where a row's items lie side by side, a few neighbouring threads
// share it, so that a GPU reads and writes whole cache lines.

#include <bit>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/core/scratch.hpp>
#include <upsweep/core/table.hpp>

namespace Upsweep::Impl {

/// 2 to the power `shift` threads share a row.
template <class Body>
struct SharedRows {
  Body body;
  int shift;

  KOKKOS_FUNCTION void operator()(int64_t thread) const {
    if (shift == 0) return body(thread, RowShare{});
    body(thread >> shift, RowShare{int(thread & ((1 << shift) - 1)), 1 << shift});
  }
};

/// Queues `body(i, share)` for each of `n` rows, which are written to a table of this `width`.
template <class Backend, class Exec, class Body>
void for_each_row(Backend, char const* label, Exec const& exec, int64_t n, TableWidth width,
                  Body const& body) {
  auto const mean = std::uint64_t(std::max<int64_t>(width.columns / width.views, 1));
  int const shift = std::min<int>(std::bit_width(mean - 1), 5);
  for_each_index(label, exec, n << shift, SharedRows<Body>{body, shift});
}

}  // namespace Upsweep::Impl
