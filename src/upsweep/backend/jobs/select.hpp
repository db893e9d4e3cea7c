// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/backend/jobs/scan.hpp>

namespace Upsweep::Impl {

/// Splits `n > 0` items, in order, between `kept` and `dropped`. Each item's `positions` is its
/// place in `kept`, or -1. The last two may be `Discard`.
///
/// An item is kept if `keep(item, i)`. If `Keep::looks_back`, item 0 is kept, and any other if
/// `keep(in(i - 1), item, i)`.
template <class In, class Keep, class Kept, class Dropped, class Positions, class Total>
struct SelectJob {
  using value_type = ValueOf<In>;
  static constexpr bool looks_back = requires { Keep::looks_back; };
  static constexpr bool drops = is_wanted<Dropped>;
  static constexpr bool locates = is_wanted<Positions>;

  int64_t n;
  In in;
  Keep keep;
  Kept kept;
  Dropped dropped;
  Positions positions;
  /// Called once, with the count of kept items.
  Total total;
  /// `kept` writes over `in`.
  bool in_place = false;

  KOKKOS_FORCEINLINE_FUNCTION bool keeps(int64_t i) const {
    if constexpr (looks_back) {
      return i == 0 || keep(in(i - 1), in(i), i);
    } else {
      return keep(in(i), i);
    }
  }

  /// Delivers item `i`, before which `rank` items were kept.
  KOKKOS_FORCEINLINE_FUNCTION void place(int64_t i, value_type const& item, bool is_kept,
                                         int64_t rank) const {
    is_kept ? kept(rank, item) : dropped(i - rank, item);
    positions(i, is_kept ? rank : -1);
  }
};

template <class In, class Keep, class Kept, class Dropped, class Positions, class Total>
SelectJob<In, Keep, Kept, Dropped, Positions, Total> select_job(
    int64_t n, In const& in, Keep const& keep, Kept const& kept, Dropped const& dropped,
    Positions const& positions, Total const& total, bool in_place = false) {
  return {n, in, keep, kept, dropped, positions, total, in_place};
}

}  // namespace Upsweep::Impl
