// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The arrays behind rows in CSR form, and the steps of a build, which a team or a device runs.

#include <cstring>
#include <upsweep/container/storage.hpp>

namespace Upsweep::Impl {

/// What a build in the user's kernels has seen.
struct Tally {
  int64_t rows;          // asked for
  int64_t items;         // asked for by `append`, or counted past the last row
  int64_t strays;        // counted past the last row, and not yet filled
  int64_t negative_row;  // the lowest that was counted, or 0
  int64_t capacity;      // as `finalize` left it
  /// `cut_off` is the same phase as `filling`, for a build whose rows did not all fit.
  enum Phase : int { counting, filling, cut_off } phase;
  /// Any thread may set these bits.
  enum Fault : int { item_too_large = 1, count_too_large = 2, out_of_order = 4 };
  int faults;
  std::uint64_t appended;  // the rows in the high bits and the items in the low, for one atomic
};

/// What is wrong with a build, or null. These are fixed texts, since a kernel aborts with them.
KOKKOS_INLINE_FUNCTION char const* problem_with(int faults) {
  if ((faults & Tally::out_of_order) != 0) {
    return "Upsweep::OneToMany: the steps of a build are out of order: after zero(), either count, "
           "finalize once and fill, or append and finalize_append";
  }
  if ((faults & Tally::count_too_large) != 0) {
    return "Upsweep::OneToMany: the counts add up to more than can be held";
  }
  return faults != 0 ? "Upsweep::OneToMany: an item does not fit the Index type" : nullptr;
}

/// The same without the class's name, for a message that starts with the call's.
inline char const* problem_text(int faults) { return std::strchr(problem_with(faults), ' ') + 1; }

/// The faults of a build that `finalize` finds to have counted so many `items`.
KOKKOS_INLINE_FUNCTION int faults_at_finalize(Tally const& seen, int64_t items) {
  bool const is_due = seen.phase == Tally::counting && seen.appended == 0;
  return seen.faults | (is_due ? 0 : Tally::out_of_order) |
         (AddCounts{}(items, seen.items) < 0 ? Tally::count_too_large : 0);
}

/// A sink of offsets that cuts off the rows that do not fit.
template <class Offset>
struct ClampedOffsets {
  using value_type = void;
  Offset* offsets;
  int64_t capacity;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t r, int64_t offset) const {
    offsets[r] = static_cast<Offset>(Kokkos::min<std::uint64_t>(offset, capacity));
  }
};

template <class Index, class Offset, class Counter>
struct RowArrays {
  Offset* offsets = nullptr;
  Index* content = nullptr;
  /// Each fill takes one off, so whatever is left shows a mismatch.
  Counter* counts = nullptr;
  Tally* tally = nullptr;
  int64_t rows = 0;
  int64_t capacity = 0;
  /// More than `rows` if lent offsets are too few.
  int64_t rows_asked = 0;

  KOKKOS_FUNCTION int item_bits() const { return int(Kokkos::bit_width(std::uint64_t(capacity))); }

  KOKKOS_FUNCTION ClampedOffsets<Offset> offset_sink() const { return {offsets, capacity}; }

  [[nodiscard]] KOKKOS_FUNCTION bool is_zeroed() const {
    return holds_or_abort(tally != nullptr,
                          "Upsweep::OneToMany: call zero() before building in kernels");
  }

  KOKKOS_FUNCTION void note(Tally::Fault fault) const {
    Kokkos::atomic_or(&tally->faults, int(fault));
  }

  /// Adds to a count, and returns it as it was. A sum that wraps is noted.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T add_to(T& count, int64_t items) const {
    auto const before =
        T(Kokkos::atomic_fetch_add(reinterpret_cast<UnsignedOf<T>*>(&count), UnsignedOf<T>(items)));
    // Adding 1 at a time cannot take a count all the way round in any real run, so `finalize` will
    // find it negative. Skipping the test for that case lets a GPU go on without the atomic's
    // result.
    if (items > 1 && before > highest_of<T> - items) note(Tally::count_too_large);
    return before;
  }

  /// Ends counting. `items` were counted.
  KOKKOS_FUNCTION void start_filling(int64_t items) const {
    tally->capacity = capacity;
    tally->phase = items <= capacity ? Tally::filling : Tally::cut_off;
  }

  // The steps below take each `r` from 0 to `rows`, in parallel.
  KOKKOS_FUNCTION void zero(int64_t r) const {
    offsets[r] = 0;
    if (r < rows) {
      counts[r] = 0;
    } else {
      *tally = {};
    }
  }

  KOKKOS_FUNCTION void close_append(int64_t r) const {
    if (tally->phase != Tally::counting) return note(Tally::out_of_order);
    if (r < rows && counts[r] != 0) note(Tally::out_of_order);
    std::uint64_t const appended = tally->appended;
    auto const used = appended >> item_bits();
    if (std::uint64_t(r) > used) offsets[r] = Offset(appended - (used << item_bits()));
  }

  KOKKOS_FUNCTION int64_t count_of(int64_t r) const { return r < rows ? counts[r] : 0; }

  KOKKOS_FUNCTION bool mismatches(int64_t r) const {
    return r < rows ? counts[r] != 0 : tally->strays != 0;
  }

  KOKKOS_FUNCTION Needed needed(Tally const& seen, int64_t counted) const {
    int64_t const items = Sum{}(counted, seen.items);
    int64_t const wanted = Kokkos::max(seen.rows, rows_asked);
    return {wanted, items, wanted <= rows && items <= capacity};
  }
};

enum class RowStep { zero, close_append, count, mismatch };

/// One of the steps of `RowArrays`, as a kernel's body or as a source.
template <RowStep Step, class Arrays>
struct EachRow {
  using value_type = int64_t;
  Arrays arrays;

  KOKKOS_FUNCTION int64_t operator()(int64_t r) const {
    if (Step == RowStep::zero) arrays.zero(r);
    if (Step == RowStep::close_append) arrays.close_append(r);
    if (Step == RowStep::mismatch) return arrays.mismatches(r) ? r : INT64_MAX;
    return Step == RowStep::count ? arrays.count_of(r) : 0;
  }
};

}  // namespace Upsweep::Impl
