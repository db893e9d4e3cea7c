// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Segments with gaps between them: those of `by_ranges`, and the rows of a `padded_rows`. Both
// become interleaved offsets, whose even segments are real and whose odd ones are the gaps.

#include <upsweep/algorithm/deferred.hpp>
#include <upsweep/algorithm/function.hpp>
#include <upsweep/backend/jobs/segmented.hpp>
#include <upsweep/core/lines.hpp>
#include <upsweep/core/padded_rows.hpp>

namespace Upsweep::Impl {

template <class Begins, class Ends>
struct RangeOffsets {
  using value_type = int64_t;
  Begins begins;
  Ends ends;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t k) const {
    return is_gap(k) ? int64_t(ends(k >> 1)) : int64_t(begins(k >> 1));
  }
};

template <class Counts>
struct RowOffsets {
  using value_type = int64_t;
  Counts counts;
  int64_t width;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t k) const {
    return (k >> 1) * width + (is_gap(k) ? int64_t(counts(k >> 1)) : 0);
  }
};

/// No gap follows the last segment.
template <class Offsets>
Bounds<Offsets> interleaved_bounds(int64_t segments, Offsets const& offsets) {
  return {std::max<int64_t>(2 * segments - 1, 0), offsets};
}

template <class Exec, class Begins, class Ends>
using NeedsRanges = std::conjunction<NeedsIntegers<Role::ranges, Exec, Begins>,
                                     NeedsIntegers<Role::ranges, Exec, Ends>>;

/// The static checks of `padded_rows` as an input.
template <class Where, class Rows>
struct NeedsPaddedInput {
  using Table = decltype(Rows::table);
  static_assert(Matrix<Table>,
                "Upsweep: the table of padded_rows(counts, table) must be a View of rank 2");
  static constexpr bool value =
      passes<std::bool_constant<Matrix<Table>>, NeedsOneDevice<Where>,
             NeedsReadable<ExecOf<Where>, Table>,
             NeedsIntegers<Role::counts, ExecOf<Where>, decltype(Rows::counts)>>;
};

/// How many real segments there are.
template <class Begins, class Ends>
int64_t segments_of(ByRanges<Begins, Ends> const& ranges) {
  return size_of(ranges.begins);
}
template <class Counts, class Table>
int64_t segments_of(PaddedRows<Counts, Table> const& rows) {
  return size_of(rows.counts);
}

template <class Counts, class Table>
int64_t width_of(PaddedRows<Counts, Table> const& rows) {
  return int64_t(rows.table.extent(1));
}

/// The items of the rows and of their gaps, once `require_gaps` has passed.
template <class Counts, class Table>
int64_t padded_size(PaddedRows<Counts, Table> const& rows) {
  return segments_of(rows) * width_of(rows);
}

/// The first `width` columns of a table as one sequence of `T`, row after row.
template <class T, Matrix Table>
Joined<T> joined_rows(Table const& table, int64_t width) {
  return {{table.data(), int64_t(table.stride(1)), int64_t(table.stride(0)), 0},
          Divisor(width),
          Divisor(int64_t(table.extent(0))),
          true};
}

template <Matrix Table>
auto source_of_rows(Table const& table, int64_t width) {
  return joined_rows<ValueOf<Table> const>(table, width);
}

/// It serves as a source too.
template <Matrix Table>
auto sink_of_rows(Table const& table, int64_t width) {
  return joined_rows<ValueOf<Table>>(table, width);
}

/// A table has room for each entry of the `rows`.
template <class Table, class Rows>
void require_shape(Call const& call, Argument<Table> const& table, Rows const& rows) {
  auto const height = int64_t(table.value.extent(0)), width = int64_t(table.value.extent(1));
  if (height < segments_of(rows)) {
    call.fail(table.name(), " has ", height, " rows, but ", segments_of(rows), " are needed");
  }
  if (width < width_of(rows)) {
    call.fail(table.name(), " has ", width, " columns, but ", width_of(rows), " are needed");
  }
}

/// Checks all that the host can see of either form: its lengths, and that what the call has
/// `written` overlaps none of its integers.
template <class Begins, class Ends, class... Outs>
void require_gaps(Call const& call, ByRanges<Begins, Ends> const& ranges,
                  Argument<Outs> const&... written) {
  auto const begins = argument("begins", ranges.begins);
  auto const ends = argument("ends", ranges.ends);
  call.require_same_size(begins, ends);
  (call.require_apart(written, begins, ends), ...);
}

template <class Counts, class Table, class... Outs>
void require_gaps(Call const& call, PaddedRows<Counts, Table> const& rows,
                  Argument<Outs> const&... written) {
  auto const counts = argument("counts", rows.counts);
  call.require_size(counts, 0);
  require_shape(call, argument("table", rows.table), rows);
  (call.require_apart(written, counts), ...);
}

/// Whether range `s` leaves the `n` items, ends before it begins, or begins before the last ends.
template <class Begins, class Ends>
struct IsBadRange {
  Begins begins;
  Ends ends;
  int64_t n;

  // As an unsigned number, a negative one is past every length.
  KOKKOS_FORCEINLINE_FUNCTION bool has_bad_begin(int64_t s) const {
    auto const begin = std::uint64_t(begins(s));
    auto const earlier_end = std::uint64_t(ends(s > 0 ? s - 1 : 0));
    return (begin > std::uint64_t(n)) | ((s > 0) & (begin < earlier_end));
  }

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int64_t s) const {
    auto const end = std::uint64_t(ends(s));
    bool const has_bad_end = (end > std::uint64_t(n)) | (end < std::uint64_t(begins(s)));
    return has_bad_begin(s) || has_bad_end;
  }
};

/// What is wrong with a bad range.
struct RangeFault {
  bool is_in_begins;
  Fault::Kind kind;
  int64_t value;
};

template <class IsBad>
struct RangeFaults {
  using value_type = RangeFault;
  IsBad ranges;

  KOKKOS_FUNCTION RangeFault operator()(int64_t s) const {
    return ranges.has_bad_begin(s) ? of(true, ranges.begins(s)) : of(false, ranges.ends(s));
  }

  template <class T>
  KOKKOS_FUNCTION RangeFault of(bool is_in_begins, T value) const {
    return {is_in_begins,
            is_negative(value)          ? Fault::negative
            : is_below(ranges.n, value) ? Fault::too_large
            : is_in_begins              ? Fault::begins_early
                                        : Fault::ends_early,
            int64_t(value)};
  }
};

template <class IsBad>
struct NoteBadRange {
  RangeFaults<IsBad> faults;
  FaultNote begins_note, ends_note;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    RangeFault const fault = faults(s);
    (fault.is_in_begins ? begins_note : ends_note)(fault.kind, s, fault.value, faults.ranges.n);
  }
};

/// Checks the ranges of `n` items as the options say, and returns `work(bounds)`. If they are bad
/// and the call is `deferred`, all segments are empty. Without a range, `bounds.count` is 0 and no
/// offset may be read. `require_gaps` comes first.
template <class... Options, class Exec, class Begins, class Ends, class Work>
auto with_gaps([[maybe_unused]] Call const& call, [[maybe_unused]] Context<Exec>& context,
               ByRanges<Begins, Ends> const& ranges, int64_t n, Work const& work) {
  using First = decltype(source_of(ranges.begins));
  using Second = decltype(source_of(ranges.ends));
  using IsBad = IsBadRange<First, Second>;
  int64_t const count = segments_of(ranges);
  RangeOffsets<First, Second> const offsets{source_of(ranges.begins), source_of(ranges.ends)};
  [[maybe_unused]] IsBad const is_bad{offsets.begins, offsets.ends, n};
  if constexpr (defers<Options...>) {
    Scratch<int, Exec> const found(context, 1);
    report_first<Options...>(
        context, count, is_bad,
        NoteBadRange<IsBad>{
            {is_bad}, context.deferred_note("begins"), context.deferred_note("ends")},
        {found.data()});
    return work(
        interleaved_bounds(count, Guarded<RangeOffsets<First, Second>>{offsets, found.data()}));
  } else {
    if constexpr (waits_to_check<Options...>) {
      int64_t const s =
          count > 0 ? await_fold<Options...>(context, count, BadIndices<IsBad>{is_bad}, Min{}) : 0;
      if (s < count) {
        RangeFault const fault = await_item(context, RangeFaults<IsBad>{is_bad}, s);
        std::string const name = fault.is_in_begins ? argument("begins", ranges.begins).name()
                                                    : argument("ends", ranges.ends).name();
        call.fail(cause_of(Fault::of(name.c_str(), fault.kind, s, fault.value, n)));
      }
    }
    return work(interleaved_bounds(count, offsets));
  }
}

/// The same for rows, whose offsets point into `source_of_rows` and `sink_of_rows`. The length is
/// not needed, and is taken so that one caller serves both forms.
template <class... Options, class Exec, class Counts, class Table, class Work>
auto with_gaps(Call const& call, Context<Exec>& context, PaddedRows<Counts, Table> const& rows,
               int64_t, Work const& work) {
  return with_valid<Options...>(
      call, context, argument("counts", rows.counts), Constraint{.highest = width_of(rows)},
      [&]<class Valid>(Valid const& counts) {
        return work(
            interleaved_bounds(segments_of(rows), RowOffsets<Valid>{counts, width_of(rows)}));
      });
}

}  // namespace Upsweep::Impl
