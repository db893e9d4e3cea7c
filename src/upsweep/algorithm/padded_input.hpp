// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scans and reductions of the rows of a `padded_rows`. Short rows go to a thread each, and others
// are segments with gaps.

#include <upsweep/algorithm/gapped_job.hpp>

namespace Upsweep::Impl {

/// Row `r` of a job's source or sink, whose items then cost no division.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Strided<T> table_row(Joined<T> const& x, int64_t r) {
  return line_of(x.lines, r, 0);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Ones<T> table_row(Ones<T> ones, int64_t) {
  return ones;
}

KOKKOS_FORCEINLINE_FUNCTION Discard table_row(Discard, int64_t) { return {}; }

template <class T, class Op, class Source>
KOKKOS_FORCEINLINE_FUNCTION auto table_row(Converted<T, Op, Source> const& x, int64_t r) {
  return Converted<T, Op, decltype(table_row(x.source, r))>{table_row(x.source, r)};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto table_row(WithIndex<Joined<T>> const& x, int64_t r) {
  return WithIndex<Strided<T>>{table_row(x.source, r), r * x.source.length.value()};
}

/// One thread runs a job on a row.
template <bool Reverse, class Job, class Counts>
struct ScanRow {
  using T = ValueOf<Job>;
  Job job;
  Counts counts;

  KOKKOS_FUNCTION void operator()(int64_t r) const {
    auto const count = int64_t(counts(r));
    if (count == 0) return job.sums(r, job.seed.value);
    auto const in = reversed_if<Reverse>(table_row(job.in, r), count);
    auto const out = reversed_if<Reverse>(table_row(job.out, r), count);
    T sum = combine(job.op, job.seed, T(in(0)));
    out(0, job.inclusive ? sum : job.seed.value);
    auto const take = [&](int64_t k, T const& item) {
      T const next = job.op(sum, item);
      out(k, job.inclusive ? next : sum);
      sum = next;
    };
    int64_t k = 1;
    // A load may not pass a store, so several come first.
    for (; sizeof(T) <= 16 && k + 3 < count; k += 4) {
      T const a = in(k), b = in(k + 1), c = in(k + 2), d = in(k + 3);
      take(k, a), take(k + 1, b), take(k + 2, c), take(k + 3, d);
    }
    for (; k < count; ++k) take(k, in(k));
    job.sums(r, sum);
  }
};

/// Whether each row should go to one thread. For a fold that rounds, only the shape may decide, so
/// that every layout gives the same bits, and a row must be short enough to sum accurately.
template <class Exec, class Job, class Rows>
bool suits_a_thread_for_each(Rows const& rows) {
  constexpr int64_t short_row = 256;
  int64_t const width = width_of(rows);
  if (rounds<ValueOf<Job>, decltype(Job::op)>) return width <= short_row;
  bool const reads_well = RunsOnHost<Exec> || rows.table.stride(0) < rows.table.stride(1);
  int64_t const enough_rows = RunsOnHost<Exec> ? short_row : 16 * width;
  return reads_well && (width <= short_row || segments_of(rows) >= enough_rows);
}

/// Checks the counts of `rows`, and runs a job whose source and sink are joined rows.
template <class... Options, class Exec, class Job, class Rows>
void run_on_rows(Call const& call, Context<Exec>& context, Job const& job, Rows const& rows) {
  with_gaps<Options...>(call, context, rows, job.n, [&](auto const& bounds) {
    if (!suits_a_thread_for_each<Exec, Job>(rows)) {
      return run_around_gaps<Options...>(context, job, bounds);
    }
    using Scan = ScanRow<has<Backward, Options...>, Job, decltype(bounds.offsets.counts)>;
    for_each_index("Upsweep::scan short rows", context.exec(), segments_of(rows),
                   Scan{job, bounds.offsets.counts});
  });
}

template <class Exec, class Out>
struct NeedsOutputTable {
  static constexpr bool is_table = requires {
    requires Matrix<Out> && !std::is_const_v<typename Out::value_type>;
  };
  static_assert(is_table, "Upsweep: a scan of padded_rows writes a non-const View of rank 2");
  static constexpr bool value = is_table && NeedsWritable<Exec, Out>::value;
};

template <class... More>
using RowOptions = Accepts<OperatorKind, InitKind, Backward, Unchecked, Deferred, Reproducible,
                           UsePortable, Label, More...>;

template <bool Inclusive, class Where, class Rows, class Out, class... Options>
void scan_rows(char const* name, Where const& where, Rows const& rows, Out const& out,
               Options const&... options) {
  if constexpr (passes<NeedsPaddedInput<Where, Rows>, NeedsOutputTable<ExecOf<Where>, Out>,
                       RowOptions<>::Given<Options...>, NeedsDeferrable<Where, Options...>>) {
    using T = Accumulator<ValueOf<decltype(rows.table)>, ValueOf<Out>, Options...>;

    Call const call(name, options...);
    auto const output = argument("output", out);
    require_gaps(call, rows, output);
    require_shape(call, output, rows);
    call.require_apart_or_in_place(output, argument("table", rows.table));
    int64_t const width = width_of(rows);
    auto const job = segmented_job(padded_size(rows),
                                   operands_of<T, Options...>(source_of_rows(rows.table, width)),
                                   sink_of_rows(out, width), Discard{}, operator_of<T>(options...),
                                   seed_of<T, ValueOf<Out>, !Inclusive>(options...), Inclusive);
    auto&& context = context_of(where);
    run_on_rows<Options...>(call, context, job, rows);
  }
}

/// Turns the index of an item of joined rows into its column.
template <class Out>
struct AsColumn {
  using value_type = void;
  Out out;
  int64_t width;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t r, int64_t index) const {
    out(r, index < 0 ? index : index - r * width);
  }
};

template <class Where, class Rows, class Out, class... Options>
void reduce_rows(Where const& where, Rows const& rows, Out const& out, Options const&... options) {
  if constexpr (passes<NeedsPaddedInput<Where, Rows>, NeedsOutput<ExecOf<Where>, Out>,
                       NeedsSigned<Out, locates<Options...>>,
                       RowOptions<ReducerKind>::Given<Options...>,
                       NeedsDeferrable<Where, Options...>>) {
    Call const call("segmented_reduce", options...);
    int64_t const width = width_of(rows);
    require_gaps(call, rows);
    auto const output = argument("output", out, segments_of(rows));
    call.require_size(output, segments_of(rows));
    call.require_apart(output, argument("counts", rows.counts), argument("table", rows.table));
    auto const sums = [&] {
      if constexpr (locates<Options...>) {
        call.require_range(output, width - 1);
        return AsColumn<decltype(sink_of(out))>{sink_of(out), width};
      } else {
        return sink_of(out);
      }
    }();
    auto const job = reduction_job<ValueOf<Out>, true>(
        padded_size(rows), source_of_rows(rows.table, width), sums, options...);
    auto&& context = context_of(where);
    with_safe_counts<Options...>(job, width, output, [&](auto const& safe_job) {
      noting_faults(context, safe_job, [&](auto const& noting) {
        run_on_rows<Options...>(call, context, noting, rows);
      });
    });
    if constexpr (waits_to_check<Options...>) context.throw_kept_fault();
  }
}

}  // namespace Upsweep::Impl
