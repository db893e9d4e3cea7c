// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `chunk_rows` and `column_kernel`, and the scan of columns that they make up.

#include <upsweep/backend/host/columns.hpp>
#include <upsweep/backend/pick.hpp>
#include <upsweep/backend/portable/columns.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/columns.hpp>
#endif

namespace Upsweep::Impl {

/// Folds each chunk, scans those folds as shorter columns, and then scans each chunk.
template <class Backend, class Exec, class Job>
// NOLINTNEXTLINE(misc-no-recursion): each level is shorter by a factor of the chunk's rows
void segmented_kernel(Backend backend, Context<Exec>& context, Job const& job,
                      Columns const& columns) {
  using T = ValueOf<Job>;
  int64_t const rows = chunk_rows(backend, context.exec(), job, columns);
  int64_t const chunks = ceil_div(columns.length, rows);
  int64_t const lines = columns.lines();
  // A ceiling needs each chunk's own sum as well as the scan of those sums.
  constexpr bool keeps_sums = RealSum<decltype(job.op), T> && Job::writes;
  int64_t const cells = chunks > 1 ? chunks * lines : 0;
  Scratch<T, Exec> const sums(context, keeps_sums ? 2 * cells : cells);
  T* const scanned = sums.data() + (keeps_sums ? cells : 0);
  auto const pass = [&](T* chunk_sums, T const* prefixes) {
    if (context.is_dry()) return;
    column_kernel(backend, context.exec(),
                  ColumnPass<Job>{job, columns, rows, chunk_sums, prefixes, sums.data()});
  };
  if (chunks == 1) return pass(nullptr, nullptr);
  pass(sums.data(), nullptr);
  auto const scan_sums = [&](auto const& out) {  // NOLINT(misc-no-recursion)
    segmented_kernel(backend, context,
                     segmented_job(chunks * lines, Lines<T const>{sums.data(), lines, 1, 0}, out,
                                   job.sums, job.op, job.seed, true),
                     Columns{chunks, lines, 1});
  };
  if constexpr (Job::writes) {
    scan_sums(Lines<T>{scanned, lines, 1, 0});
    pass(nullptr, scanned);
  } else {
    scan_sums(Discard{});
  }
}

}  // namespace Upsweep::Impl
