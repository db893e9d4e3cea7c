// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scans along an axis whose items are far apart in memory, such as the columns of a row-major
// matrix. A thread scans many neighbouring columns side by side, row by row, so that it reads whole
// cache lines and the loop over a row can be vectorised. Long columns are cut into chunks of rows.

#include <upsweep/backend/host/compress.hpp>
#include <upsweep/backend/host/run.hpp>
#include <upsweep/backend/host/threads.hpp>
#include <upsweep/backend/jobs/columns.hpp>

namespace Upsweep::Impl {

template <class T>
inline constexpr int64_t block_lines = HostTuning::row_block_bytes / sizeof(T);

template <class Exec, class Job>
int64_t chunk_rows(HostBackend, Exec const& exec, Job const& job, Columns const& columns) {
  using T = ValueOf<Job>;
  if (rounds<T, decltype(job.op)>) return accurate_rows;
  // Narrow chunks are read once for each line, so they must stay in cache.
  if (columns.inner < HostTuning::min_wide_columns) {
    return HostTuning::row_block_bytes / sizeof(T) / columns.inner + 2;
  }
  // Chunks cost a second pass, so there are only as many as keep the threads busy.
  int64_t const blocks = columns.outer * ceil_div(columns.inner, block_lines<T>);
  if (blocks >= exec.concurrency()) return columns.length;
  return Kokkos::max(accurate_rows, ceil_div(columns.length, 4 * exec.concurrency()));
}

/// Scans one chunk of neighbouring lines, from line `inner` on. If `Fixed` is not 0, it is the
/// number of `lines`, and their folds stay in registers.
template <int Fixed, class Job>
[[gnu::noinline]] void scan_side_by_side(ColumnPass<Job> const pass, int64_t chunk, int64_t inner,
                                         int64_t outer, int64_t lines = Fixed) {
  using T = ValueOf<Job>;
  Job const& job = pass.job;
  int64_t const count = Fixed > 0 ? Fixed : lines;
  constexpr int64_t capacity = Fixed > 0 ? Fixed : block_lines<T>;
  Buffer<T, capacity> buffer;
  T* __restrict const sums = buffer.data();
  int64_t const line = outer * pass.columns.inner + inner;
  auto const in = [&](int64_t x, int64_t row) { return line_of(job.in, inner + x, outer)(row); };
  auto const out = [&](int64_t x, int64_t row, T const& value) {
    line_of(job.out, inner + x, outer)(row, value);
  };

  // A line's floats are added among themselves first, as in a `BlockFold`.
  using Op = decltype(job.op);
  constexpr bool apart = RealSum<Op, T>;
  bool const carried = pass.carry_into(chunk, line).present;
  Buffer<T, apart ? capacity : 0> bases, gaps, levels;
  auto const whole = [&]([[maybe_unused]] int64_t x, T const& sum) -> T {
    if constexpr (apart) {
      // This lowers what a `Ceiling` lowers, and all above that by the same rounding error. It
      // needs no branch, which would be a coin toss for items of mixed signs.
      T const result = job.op(bases.data()[x], sum);
      T const capped = is_less(levels.data()[x], result) ? levels.data()[x] : result;
      T const lowered = add_in_order(result, T(-gaps.data()[x]));
      return is_less(capped, lowered) ? lowered : capped;
    } else {
      return sum;
    }
  };

  int64_t row = chunk * pass.rows;
  for (int64_t x = 0; x < count; ++x) {
    Maybe<T> const carry = pass.carry_into(chunk, line + x);
    if constexpr (apart) {
      auto const ceiling = pass.ceiling_of(chunk, line + x);
      bases.data()[x] = or_neutral(carry);
      T const gap = add_in_order(ceiling.reach, T(-ceiling.level));
      bool const lowers = is_finite(gap) && is_less(T(0.F), gap);
      gaps.data()[x] = lowers ? gap : T(0.F);
      levels.data()[x] = lowers ? ceiling.level : infinity<T>();
    }
    sums[x] = apart || !carried ? T(in(x, row)) : job.op(carry.value, in(x, row));
    if (pass.writes()) out(x, row, job.inclusive ? whole(x, sums[x]) : carry.value);
  }

  constexpr int64_t ahead = HostTuning::stream_ahead / (Fixed > 0 ? Fixed : 1);
  auto const walk = [&](auto const& write) {
    for (int64_t const end = pass.end_of(chunk); ++row < end;) {
      if constexpr (Fixed > 0) prefetch(line_of(job.in, inner, outer), row + ahead, 1);
      for (int64_t x = 0; x < count; ++x) {
        T const next = job.op(sums[x], in(x, row));
        write(x, sums[x], next);
        sums[x] = next;
      }
    }
  };
  if (!pass.writes()) {
    walk([](int64_t, T const&, T const&) {});
  } else if (job.inclusive) {
    walk([&](int64_t x, T const&, T const& next) { out(x, row, whole(x, next)); });
  } else {
    walk([&](int64_t x, T const& before, T const&) { out(x, row, whole(x, before)); });
  }
  for (int64_t x = 0; x < count; ++x) pass.finish(chunk, line + x, whole(x, sums[x]));
}

template <class Exec, class Job>
void column_kernel(HostBackend, Exec const& exec, ColumnPass<Job> const& pass) {
  using T = ValueOf<Job>;
  Columns const columns = pass.columns;
  int64_t const width = Kokkos::min(columns.inner, block_lines<T>);
  int64_t const blocks = ceil_div(columns.inner, width);
  int64_t const grain =
      ceil_div(HostTuning::tile_items<T>, width * Kokkos::min(pass.rows, columns.length));
  auto const work = [&](int64_t task, int64_t end) {
    ColumnPass<Job> const own = pass;
    for (; task < end; ++task) {
      int64_t const inner = task % blocks * width;
      int64_t const outer = task / blocks % columns.outer;
      int64_t const chunk = task / blocks / columns.outer;
      int64_t const count = Kokkos::min(width, columns.inner - inner);
      if (columns.inner >= HostTuning::min_wide_columns) {
        scan_side_by_side<0>(own, chunk, inner, outer, count);
      } else {
        int64_t x = inner;
        for (; x + 4 <= inner + count; x += 4) scan_side_by_side<4>(own, chunk, x, outer);
        for (; x < inner + count; ++x) own.serial(chunk, x, outer);
      }
    }
  };
  run_ranges("Upsweep::host::scan columns", exec, pass.chunks() * columns.outer * blocks, grain,
             work);
}

}  // namespace Upsweep::Impl
