// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sorting each row of a `padded_rows`.

#include <upsweep/algorithm/gaps.hpp>
#include <upsweep/algorithm/segmented_sort.hpp>

namespace Upsweep::Impl {

template <class Exec, class Table>
struct NeedsSortableTable {
  static constexpr bool is_table = requires {
    requires Matrix<Table> && !std::is_const_v<typename Table::value_type>;
  };
  static_assert(is_table,
                "Upsweep: a sort of padded_rows works in place, so its keys and its values need "
                "non-const Views of rank 2");
  static constexpr bool value =
      passes<std::bool_constant<is_table>, NeedsWritable<Exec, Table>, NeedsPlainItems<Table>>;
};
template <class Exec>
struct NeedsSortableTable<Exec, Absent> : std::true_type {};

/// Whether the first `width` columns of a table are one array, row after row.
template <class Table>
bool is_one_array([[maybe_unused]] Table const& table, [[maybe_unused]] int64_t width) {
  if constexpr (Matrix<Table>) {
    return table.stride(1) == 1 && int64_t(table.stride(0)) == width;
  } else {
    return true;
  }
}

/// Those columns as a source and a sink, or `Discard` for a table that is `Absent`.
template <bool IsOneArray, class Table>
auto row_items([[maybe_unused]] Table const& table, [[maybe_unused]] int64_t width) {
  if constexpr (!Matrix<Table>) {
    return Discard{};
  } else if constexpr (IsOneArray) {
    return Contiguous<ValueOf<Table>>{table.data()};
  } else {
    return sink_of_rows(table, width);
  }
}

/// `values` is a table, or `Absent`.
template <class Where, class Rows, class Values, class... Options>
void sort_padded(char const* name, Where const& where, Rows const& rows, Values const& values,
                 Options const&... options) {
  using Table = decltype(rows.table);
  if constexpr (passes<NeedsPaddedInput<Where, Rows>, NeedsSortableTable<ExecOf<Where>, Table>,
                       NeedsSortableTable<ExecOf<Where>, Values>,
                       Accepts<Descending, Bits, CompareKind, Unchecked, Deferred, UsePortable,
                               Label>::Given<Options...>,
                       NeedsDeferrable<Where, Options...>>) {
    Call const call(name, options...);
    auto const keys = argument("table", rows.table);
    auto const with_keys = argument("values", values);
    if constexpr (Matrix<Values>) require_shape(call, with_keys, rows);
    require_gaps(call, rows, keys, with_keys);
    call.require_apart(keys, with_keys);
    auto const order = order_of<ValueOf<Table>>(call, options...);
    int64_t const n = padded_size(rows), width = width_of(rows);
    auto&& context = context_of(where);
    with_gaps<Options...>(call, context, rows, n, [&]<class Offsets>(Bounds<Offsets> const& given) {
      SortBounds<Offsets, true> const bounds{given};
      if (is_one_array(rows.table, width) && is_one_array(values, width)) {
        sort_items_in_bounds<Options...>(context, n, row_items<true>(rows.table, width),
                                         row_items<true>(values, width), bounds, order);
      } else {
        sort_items_in_bounds<Options...>(context, n, row_items<false>(rows.table, width),
                                         row_items<false>(values, width), bounds, order);
      }
    });
  }
}

}  // namespace Upsweep::Impl
