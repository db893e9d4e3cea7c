// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/backend/jobs/segmented.hpp>
#include <upsweep/core/lines.hpp>

namespace Upsweep::Impl {

/// Lines of `length > 0` items that lie side by side in memory, as the columns of a row-major
/// matrix do. The job's `in` and `out` are `Lines`.
struct Columns {
  int64_t length;
  int64_t inner;
  int64_t outer;

  KOKKOS_FUNCTION int64_t lines() const { return inner * outer; }
};

/// One pass over columns that are cut into chunks of `rows`. If `chunk_sums` is given, it stores
/// each chunk's fold there, and does nothing else. Otherwise it finishes the job, from `prefixes`:
/// the inclusive scan of those folds. For a `RealSum`, the folds are still in `own_sums`.
template <class Job>
struct ColumnPass {
  using T = ValueOf<Job>;
  using Op = decltype(Job::op);

  Job job;
  Columns columns;
  int64_t rows;
  T* chunk_sums;
  T const* prefixes;
  T const* own_sums;

  KOKKOS_FUNCTION int64_t chunks() const { return ceil_div(columns.length, rows); }
  KOKKOS_FUNCTION bool writes() const { return Job::writes && !chunk_sums; }

  KOKKOS_FUNCTION int64_t end_of(int64_t chunk) const {
    return Kokkos::min((chunk + 1) * rows, columns.length);
  }

  KOKKOS_FUNCTION Maybe<T> carry_into(int64_t chunk, int64_t line) const {
    if (chunk_sums) return {};
    return chunk > 0 ? Maybe<T>{prefixes[(chunk - 1) * columns.lines() + line], true} : job.seed;
  }

  KOKKOS_FUNCTION Ceiling<T, Op> ceiling_of([[maybe_unused]] int64_t chunk,
                                            [[maybe_unused]] int64_t line) const {
    if constexpr (RealSum<Op, T>) {
      int64_t const cell = chunk * columns.lines() + line;
      if (prefixes)
        return {combine(job.op, carry_into(chunk, line), own_sums[cell]), prefixes[cell]};
    }
    return {};
  }

  KOKKOS_FUNCTION void finish(int64_t chunk, int64_t line, T const& sum) const {
    if (chunk_sums) {
      chunk_sums[chunk * columns.lines() + line] = sum;
    } else if (!prefixes) {
      job.sums(line, sum);
    }
  }

  /// Does one chunk of one line on one thread, with several loads in flight.
  KOKKOS_FORCEINLINE_FUNCTION void serial(int64_t chunk, int64_t inner, int64_t outer) const {
    int64_t const line = outer * columns.inner + inner;
    auto const in = line_of(job.in, inner, outer);
    auto const out = line_of(job.out, inner, outer);
    BlockFold<T, Op> carry(carry_into(chunk, line), ceiling_of(chunk, line));
    int64_t row = chunk * rows;
    int left = int(end_of(chunk) - row);
    if constexpr (sizeof(T) <= 16) {
      for (; left >= 8; left -= 8) advance(in, out, row, carry, std::make_index_sequence<8>());
      for (; left >= 4; left -= 4) advance(in, out, row, carry, std::make_index_sequence<4>());
    }
    for (; left > 0; --left) advance(in, out, row, carry, std::make_index_sequence<1>());
    finish(chunk, line, carry.value());
  }

  template <class In, class Out, std::size_t... K>
  KOKKOS_FORCEINLINE_FUNCTION void advance(In const& in, Out const& out, int64_t& row,
                                           BlockFold<T, Op>& carry,
                                           std::index_sequence<K...>) const {
    T items[] = {in(row + int64_t(K))...};
    for (T& item : items) {
      T const before = carry.value();
      carry.add(job.op, item);
      item = job.inclusive ? carry.value() : before;
    }
    if (writes()) (out(row + int64_t(K), items[K]), ...);
    row += sizeof...(K);
  }
};

/// Rows that one thread may fold in a row without losing accuracy.
inline constexpr int64_t accurate_rows = 64;

}  // namespace Upsweep::Impl
