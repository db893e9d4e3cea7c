// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The Views behind a `OneToMany`.

#include <upsweep/container/row_arrays.hpp>

namespace Upsweep::Impl {

template <class Index, class Offset, class MemorySpace>
struct RowStorage {
  Kokkos::View<Offset*, MemorySpace> offsets;
  Kokkos::View<Index*, MemorySpace> content;
  Kokkos::View<int64_t*, MemorySpace> counts;
  Kokkos::View<Tally*, MemorySpace> tally;

  /// Whether the user holds them too: in a View, a graph or a copy of the container.
  bool shares_offsets() const { return offsets.use_count() > 1; }
  bool is_shared() const { return shares_offsets() || content.use_count() > 1; }

  template <class Exec>
  void reserve(Call const& call, Exec const& exec, int64_t rows, int64_t items) {
    offsets = with_room(call, exec, offsets, rows + 1, "Upsweep::OneToMany::offsets");
    content = with_room(call, exec, content, items, "Upsweep::OneToMany::content");
  }

  /// For a build in the user's kernels.
  template <class Exec>
  void reserve_counts(Call const& call, Exec const& exec, int64_t rows) {
    counts = with_room(call, exec, counts, rows, "Upsweep::OneToMany::counts");
    tally = with_room(call, exec, tally, 1, "Upsweep::OneToMany::tally");
  }
};

/// A member that stays with its object: a copy starts without one, and assignment leaves it.
template <class T>
struct NotCopied : T {
  NotCopied() = default;
  KOKKOS_FUNCTION NotCopied(NotCopied const&) : T() {}  // NOLINT(bugprone-copy-constructor-init)
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  KOKKOS_FUNCTION NotCopied& operator=(NotCopied const&) { return *this; }
};

}  // namespace Upsweep::Impl
