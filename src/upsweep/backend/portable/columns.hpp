// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scans along an axis whose items are far apart in memory. Each thread scans a chunk of one line
// serially. Neighbouring threads take neighbouring lines, so that a GPU's accesses coalesce.

#include <upsweep/backend/jobs/columns.hpp>
#include <upsweep/backend/portable/for_each.hpp>

namespace Upsweep::Impl {

template <class Backend, class Exec, class Job>
int64_t chunk_rows(Backend, Exec const&, Job const&, Columns const&) {
  return accurate_rows;
}

/// A thread for each chunk of each line.
template <class Job>
struct ColumnThread {
  ColumnPass<Job> pass;
  Divisor lines;
  Divisor inner;

  KOKKOS_FUNCTION void operator()(int64_t thread) const {
    auto const [chunk, line] = lines.divide(thread);
    auto const [outer_index, inner_index] =
        pass.columns.outer == 1 ? Divisor::Result{0, line} : inner.divide(line);
    pass.serial(chunk, inner_index, outer_index);
  }
};

template <class Exec, class Job>
void column_threads(Exec const& exec, ColumnPass<Job> const& pass) {
  for_each_index(
      "Upsweep::portable::scan columns", exec, pass.chunks() * pass.columns.lines(),
      ColumnThread<Job>{pass, Divisor(pass.columns.lines()), Divisor(pass.columns.inner)});
}

template <class Backend, class Exec, class Job>
void column_kernel(Backend, Exec const& exec, ColumnPass<Job> const& pass) {
  column_threads(exec, pass);
}

}  // namespace Upsweep::Impl
