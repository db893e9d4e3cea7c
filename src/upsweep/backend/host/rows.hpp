// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A loop over the rows of a table. Each thread takes one range of whole rows.

#include <upsweep/backend/host/threads.hpp>
#include <upsweep/core/table.hpp>

namespace Upsweep::Impl {

// By value, so that a store cannot change the body.
template <class Body>
void visit_rows(Body const body, int64_t begin, int64_t end) {
  for (int64_t i = begin; i < end; ++i) body(i, RowShare{});
}

template <class Exec, class Body>
void for_each_row(HostBackend, char const* label, Exec const& exec, int64_t n, TableWidth width,
                  Body const& body) {
  int const parts = workers_for(exec, n * width.columns / HostTuning::indexed_items);
  run_parts(label, exec, parts,
            [&](int part) { visit_rows(body, n * part / parts, n * (part + 1) / parts); });
}

}  // namespace Upsweep::Impl
