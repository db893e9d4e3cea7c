// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/backend/jobs/entries.hpp>
#include <upsweep/core/wide_search.hpp>

namespace Upsweep::Impl {

/// Changes to an array of entries, in the order of their places in the result. Each inserts an
/// entry, or has a value for one that is there.
template <class Key, class Value>
struct Edits {
  static constexpr int per_shift = 8;
  int64_t count, insertions;
  int64_t* places;  // the complement for an insertion
  int64_t* shifts;  // how many insertions come before each `per_shift` edits
  Value* values;
  Key* keys;  // of the insertions alone

  KOKKOS_FORCEINLINE_FUNCTION int64_t place(int64_t e) const {
    return places[e] < 0 ? ~places[e] : places[e];
  }

  /// How many insertions come before an edit.
  KOKKOS_FORCEINLINE_FUNCTION int64_t shift(int64_t e) const {
    if (e == count) return insertions;
    int64_t earlier = shifts[e / per_shift];
    for (int64_t k = e & -per_shift; k < e; ++k) earlier += int(places[k] < 0);
    return earlier;
  }

  /// The first edit that is not before `position`.
  KOKKOS_FORCEINLINE_FUNCTION int64_t first_from(int64_t position) const {
    return wide_partition_point(0, count, [&](int64_t e) { return place(e) < position; });
  }
};

/// Writes the edited entries from `begin` up to `end`, of which there is one at least. An entry
/// that is there gets `op(its value, the edit's)`. Unlike a merge, this compares no keys.
template <class Key, class Value, class Op>
struct SpliceJob {
  using key_type = Key;
  using value_type = Value;

  int64_t begin, end;
  EntryArrays<Key, Value> from, to;
  Edits<Key, Value> edits;
  Op op;
};

}  // namespace Upsweep::Impl
