// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// One pass of a radix sort: count each chunk's digits, scan the counts, and place the items.

#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl {

inline constexpr int max_digit_bits = 8;

/// Moves items to `out`, in the order of their `digit` and then of the input. A digit has `bits`
/// bits, or is negative to drop its item.
template <class In, class Digit, class Out>
struct DistributeJob {
  using value_type = ValueOf<In>;

  int64_t n;
  /// If given, how many of the `n` items there really are.
  int64_t const* count;
  In in;
  Digit digit;
  int bits;
  Out out;

  KOKKOS_FUNCTION int64_t size() const { return count ? *count : n; }
};

/// For each digit and chunk of the input: how many items there are, and later where they go.
struct DigitTable {
  int64_t chunk_items;
  int64_t chunks;
  int64_t* cells;

  KOKKOS_FORCEINLINE_FUNCTION int64_t& operator()(int digit, int64_t chunk) const {
    return cells[digit * chunks + chunk];
  }
};

/// Divides a range of bits evenly among the fewest passes.
struct Passes {
  int begin, end;

  int count() const { return int(ceil_div(end - begin, max_digit_bits)); }
  int shift(int pass) const { return begin + (end - begin) * pass / count(); }
  int bits(int pass) const { return shift(pass + 1) - shift(pass); }
};

}  // namespace Upsweep::Impl
