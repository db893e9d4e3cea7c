// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Rows in a table of one width, as LAMMPS holds its neighbour lists.

namespace Upsweep {

/// What `padded_rows` returns.
template <class Counts, class Table>
struct PaddedRows {
  Counts counts;
  Table table;
};

/// An input or a result whose row `i` is `table(i, k)`, for each `k` below `counts(i)`. The table
/// may have any layout. Entries past a row's count are unspecified in a result, and are not touched
/// in an input.
template <class Counts, class Table>
PaddedRows<Counts, Table> padded_rows(Counts const& counts, Table const& table) {
  return {counts, table};
}

namespace Impl {

template <class T>
inline constexpr bool is_padded = false;
template <class Counts, class Table>
inline constexpr bool is_padded<PaddedRows<Counts, Table>> = true;

}  // namespace Impl
}  // namespace Upsweep
