#pragma once

// The arrays behind rows in CSR form, and the steps of a build, which a team or a device runs.

#include <upsweep/container/storage.hpp>

namespace Upsweep::Impl {

template <class Index>
struct Row {
  Index* first;
  Index* last;

  KOKKOS_FUNCTION int64_t size() const { return last - first; }
  KOKKOS_FUNCTION Index& operator[](int64_t k) const { return first[k]; }
  KOKKOS_FUNCTION Index* begin() const { return first; }
  KOKKOS_FUNCTION Index* end() const { return last; }
};

/// What a build in the user's kernels has seen.
struct Tally {
  int64_t rows;    // asked for
  int64_t items;   // asked for by `append`, or counted past the last row
  int64_t strays;  // counted past the last row, and not yet filled
  int64_t too_large;
  std::uint64_t appended;  // rows above, items below, so that one atomic hands out both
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

  KOKKOS_FUNCTION void require_zeroed() const {
    if (tally == nullptr)
      Kokkos::abort("Upsweep::OneToMany: call zero() before building in kernels");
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
    std::uint64_t const appended = tally->appended;
    auto const used = appended >> item_bits();
    if (std::uint64_t(r) > used) offsets[r] = Offset(appended - (used << item_bits()));
  }

  KOKKOS_FUNCTION int64_t count_of(int64_t r) const {
    return r < rows ? Kokkos::max<int64_t>(counts[r], 0) : 0;
  }

  KOKKOS_FUNCTION bool mismatches(int64_t r) const {
    return r < rows ? counts[r] != 0 : tally->strays != 0;
  }

  KOKKOS_FUNCTION Needed needed(Tally const& seen, int64_t counted) const {
    int64_t const items = counted + seen.items;
    int64_t const wanted = Kokkos::max(seen.rows, rows_asked);
    return {wanted, items, wanted <= rows && items <= capacity};
  }
};

/// A sink of offsets that cuts off the rows that do not fit.
template <class Offset>
struct ClampedOffsets {
  using value_type = void;
  Offset* offsets;
  int64_t capacity;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t r, int64_t offset) const {
    offsets[r] = static_cast<Offset>(Kokkos::min(offset, capacity));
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
