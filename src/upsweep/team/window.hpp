// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Visiting each item of a range or a tile together with its neighbours.

#include <upsweep/team/tile.hpp>
#include <upsweep/team/where.hpp>

namespace Upsweep::Impl::Collective {

/// An item and those of its neighbours that exist and were asked for.
template <class T>
struct Window {
  /// Where the result goes in an output, and the item's place in the range or tile.
  int64_t position, index;
  Maybe<T> left;
  T item;
  Maybe<T> right;
};

/// The items beyond the two ends.
template <class T>
struct Ends {
  Maybe<T> before = {}, after = {};
};

/// What the option of a `Kind` says about the item beyond an end.
template <class T, class Kind, class... Options>
KOKKOS_FORCEINLINE_FUNCTION Maybe<T> beside([[maybe_unused]] Options const&... options) {
  if constexpr (has<Kind, Options...>) {
    auto const& option = Impl::get<Kind>(options...);
    if (option.present) return {static_cast<T>(option.value), true};
  }
  return {};
}

template <bool Left, bool Right, class Where, class Group, class Source, class T, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void visit_range(Where const& where, Group const& group, int64_t n,
                                             Source const& in, Ends<T> const& ends,
                                             Visit const& visit) {
  auto const at = [&](int64_t i, bool first, bool last) {
    Window<T> window{i, i, {}, in(i), {}};
    if (Left) window.left = first ? ends.before : Maybe<T>{in(i - 1), true};
    if (Right) window.right = last ? ends.after : Maybe<T>{in(i + 1), true};
    visit(window);
  };
  group.barrier();
  // The ends are taken apart, so that the loop has no branch.
  if (n > 2) {
    auto const inner = [&](int64_t i) { at(i + 1, false, false); };
    if constexpr (is_lanes<Where>) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(where.team, n - 2), inner);
    } else {
      Kokkos::parallel_for(Kokkos::TeamVectorRange(where, n - 2), inner);
    }
  }
  if (n > 0 && group.rank() == 0) group.once([&] { at(0, true, n == 1); });
  if (n > 1 && group.rank() == group.size() - 1) group.once([&] { at(n - 1, false, true); });
  group.barrier();
}

/// As `visit_range` with one neighbour, where a visit overwrites its item. Each member takes a run
/// of items, and reads the neighbour of its run before anyone writes.
template <bool Left, class Group, class Source, class T, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void visit_range_in_place(Group const& group, int64_t n,
                                                      Source const& in, Ends<T> const& ends,
                                                      Visit const& visit) {
  // In this order, an item's neighbour comes after it.
  auto const index = [n](int64_t k) { return Left ? n - 1 - k : k; };
  int64_t const run = Group::shuffles ? 1 : ceil_div(n, group.size());
  group.barrier();
  for (int64_t round = 0; round < n; round += run * group.size()) {
    int64_t const first = round + run * group.rank();
    int64_t const end = Kokkos::min(first + run, n);
    Maybe<T> outside = Left ? ends.before : ends.after;
    if (end < n) outside = {in(index(end)), true};
    group.barrier();
    group.once([&] {
      for (int64_t k = first; k < end; ++k) {
        Window<T> window{index(k), index(k), {}, in(index(k)), {}};
        Maybe<T>& neighbour = Left ? window.left : window.right;
        neighbour = k + 1 < end ? Maybe<T>{in(index(k + 1)), true} : outside;
        visit(window);
      }
    });
  }
  group.barrier();
}

/// A member reads all its items before it visits one.
template <bool Left, bool Right, class Group, int N, bool Partial, class Source, class T,
          class Visit>
KOKKOS_FORCEINLINE_FUNCTION void visit_tile(Group const& group, TileShape<N, Partial> const& shape,
                                            Source const& in, Ends<T> const& ends,
                                            Visit const& visit) {
  require_small<T>();
  // This member's items, between its neighbours'.
  Slot<T> items[N + 2];
  UPSWEEP_IMPL_UNROLL
  for (int k = 0; k < N; ++k) {
    if (shape.holds(k)) items[k + 1].value = in(k);
  }
  Neighbours<T> const near = neighbours<Left, Right>(group, items[1].value, items[N].value);
  items[0].value = near.left;
  items[N + 1].value = near.right;

  UPSWEEP_IMPL_UNROLL
  for (int k = 0; k < N; ++k) {
    if (!shape.holds(k)) continue;
    int const index = shape.first + k;
    bool const first = k == 0 && index == 0;
    bool const last = (Partial || k == N - 1) && index == shape.count - 1;
    Window<T> window{k, index, {}, items[k + 1].value, {}};
    if (Left) window.left = first ? ends.before : Maybe<T>{items[k].value, true};
    if (Right) window.right = last ? ends.after : Maybe<T>{items[k + 2].value, true};
    visit(window);
  }
}

}  // namespace Upsweep::Impl::Collective
