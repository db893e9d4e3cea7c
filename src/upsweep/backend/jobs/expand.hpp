// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/backend/jobs/scan.hpp>

namespace Upsweep::Impl {

inline constexpr int64_t expand_group = 256;

/// Stores the sum of each group of `n` counts. It is negative if a count is, or is absurdly large.
template <class Counts>
struct GroupSums {
  int64_t n;
  Counts counts;
  int64_t* sums;

  /// `bits` is the bitwise or of some counts.
  KOKKOS_FUNCTION static bool are_sound(int64_t bits) {
    return bits >= 0 && bits <= INT64_MAX / expand_group;
  }

  KOKKOS_FUNCTION void operator()(int64_t group) const {
    std::uint64_t sum = 0;
    int64_t bits = 0;
    for (int64_t i = group * expand_group; i < Kokkos::min((group + 1) * expand_group, n); ++i) {
      int64_t const count = counts(i);
      sum += count;
      bits |= count;
    }
    sums[group] = are_sound(bits) ? int64_t(sum) : -1;
  }
};

/// The results from `begin` up to `end`. They belong to `group` and later ones, before `last`.
struct Share {
  int64_t group, last, begin, end;
};

/// Calls `emit(i, k, position)` for each `k` below `counts(i)`, of `n > 0` counts.
///
/// The host does not know how many results there are. So a kernel starts any number of workers, and
/// each finds its share of a line on which every group of items, and every result, takes up room.
template <class Counts, class Emit, class Total>
struct ExpandJob {
  static_assert(is_closure<Emit>());
  int64_t n;
  Counts counts;
  Emit emit;
  Total total;
  /// The position of each group's first result, and then the count of all. If that is negative,
  /// nothing is emitted.
  int64_t const* starts;

  KOKKOS_FUNCTION int64_t groups() const { return ceil_div(n, expand_group); }

  /// Called once for each worker. The first call also serves the total.
  KOKKOS_FUNCTION Share share(int64_t worker, int64_t workers) const {
    int64_t const all = starts[groups()];
    if (worker == 0) total(all);
    if (all < 0) return {};
    int64_t const each = ceil_div(room_before(groups()), workers);
    auto const locate = [&](int64_t room, int64_t& position) {
      int64_t const group =
          partition_point(1, groups(), [&](int64_t g) { return room_before(g) <= room; }) - 1;
      position = Kokkos::min(room - group * expand_group, starts[group + 1]);
      return group;
    };
    Share result{};
    result.group = locate(worker * each, result.begin);
    result.last = locate((worker + 1) * each, result.end) + 1;
    return result;
  }

  /// Emits the results of a share that belong to `items` from `first` on, the first of which has
  /// the position `start`. Returns the position after them.
  KOKKOS_FUNCTION int64_t emit_serially(Share const& share, int64_t first, int64_t items,
                                        int64_t start) const {
    for (int64_t i = first; i < first + items; ++i) {
      int64_t const next = start + counts(i);
      for (int64_t p = Kokkos::max(start, share.begin); p < Kokkos::min(next, share.end); ++p) {
        emit(i, p - start, p);
      }
      start = next;
    }
    return start;
  }

  KOKKOS_FUNCTION int64_t room_before(int64_t group) const {
    return group * expand_group + starts[group];
  }
};

}  // namespace Upsweep::Impl
