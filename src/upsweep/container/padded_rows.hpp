// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// `padded_rows` as the result of a build.

#include <upsweep/algorithm/await.hpp>
#include <upsweep/container/storage.hpp>
#include <upsweep/core/padded_rows.hpp>

namespace Upsweep::Impl {

template <class T, int Rank>
concept WritableIntegers = AnyView<T> && T::rank()
== Rank&& Integer<typename T::value_type> && !std::is_const_v<typename T::value_type> &&
    sizeof(typename T::value_type) <= 8;

template <class Exec, class Rows>
struct NeedsPadded {
  using Counts = decltype(Rows::counts);
  using Table = decltype(Rows::table);
  static constexpr bool has_views = WritableIntegers<Counts, 1> && WritableIntegers<Table, 2>;
  static_assert(has_views,
                "Upsweep: padded_rows(counts, table) needs non-const Views of integers, of rank 1 "
                "and of rank 2");
  static constexpr bool value = passes<std::bool_constant<has_views>, NeedsWritable<Exec, Counts>,
                                       NeedsWritable<Exec, Table>>;
};

/// A padded table as a kernel writes it.
template <class Count, class Index>
struct PaddedTable {
  using index_type = Index;
  Strided<Count> counts;
  Index* items;
  int64_t row_stride, stride, width;
  /// The most that a count may say. Unless the user asks for `what_fits`, that is the width, so
  /// that later kernels stay in bounds.
  int64_t most;
  /// The counts in full.
  int64_t* sizes;

  KOKKOS_FORCEINLINE_FUNCTION Index* start_of(int64_t i) const {
    return width > 0 ? items + i * row_stride : items;
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(int64_t i, int64_t count) const {
    counts(i, Kokkos::min(count, most));
    sizes[i] = count;
  }
};

struct NoteLongestRow {
  int64_t width, highest_count;
  FaultNote table_note, counts_note;

  KOKKOS_FUNCTION void operator()(int64_t longest) const {
    if (longest > width) table_note(Fault::too_narrow_a_table, 0, longest, width);
    if (longest > highest_count) counts_note(Fault::row_too_long, 0, longest);
  }
};

/// Checks a padded result for so many rows, none of whose memory the `inputs` may share.
template <class Rows, class... Inputs>
void require_padded(Call const& call, Rows const& rows, int64_t num_rows,
                    Argument<Inputs> const&... inputs) {
  auto const counts = argument("counts", rows.counts, num_rows);
  auto const table = argument("table", rows.table);
  call.require_size(counts, num_rows);
  if (int64_t(rows.table.extent(0)) < num_rows) {
    call.fail(table.name(), " has ", rows.table.extent(0), " rows, but ", num_rows, " are needed");
  }
  call.require_all_apart(std::tuple(inputs...), counts, table);
}

/// Runs `write(PaddedTable)`, and sees that the longest row fits. Any fault that `write` notes is
/// thrown by the same wait.
template <class... Options, class Exec, class Rows, class Write>
BuildResult<Options...> build_padded([[maybe_unused]] Call const& call, Context<Exec>& context,
                                     Rows const& rows, int64_t num_rows, Write const& write) {
  using Count = ValueOf<decltype(rows.counts)>;
  auto const& table = rows.table;
  auto const width = int64_t(table.extent(1));
  int64_t const highest = highest_count<Count>();
  Scratch<int64_t, Exec> const sizes(context, num_rows);
  write(PaddedTable<Count, ValueOf<decltype(rows.table)>>{
      {rows.counts.data(), int64_t(rows.counts.stride(0))},
      table.data(),
      int64_t(table.stride(0)),
      int64_t(table.stride(1)),
      width,
      has<WhatFits, Options...> ? highest : std::min(highest, width),
      sizes.data()});
  auto const find_longest = [&](auto const& store) {
    run_job<Options...>(context, scan_job(num_rows, Contiguous<int64_t const>{sizes.data()},
                                          Discard{}, Max{}, Maybe<int64_t>{0}, true, store));
  };
  if constexpr (has<Deferred, Options...>) {
    find_longest(NoteLongestRow{
        width, highest, has<WhatFits, Options...> ? FaultNote{} : context.deferred_note("table"),
        context.deferred_note("counts")});
  } else {
    auto const longest = await_value<int64_t>(context, find_longest);
    if (longest > width && !has<WhatFits, Options...>) {
      call.fail(argument("table", table).name(), narrow_table_text(width, longest));
    }
    if (longest > highest)
      call.fail(argument("counts", rows.counts).name(), long_row_text(longest));
    return {num_rows, longest, longest <= width};
  }
}

}  // namespace Upsweep::Impl
