// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The two exchanges that all collectives are made of: a prefix, and the neighbours' values. Every
// member takes part, and one exchange may follow another at once.

#include <upsweep/team/carry.hpp>
#include <upsweep/team/group.hpp>

namespace Upsweep::Impl::Collective {

/// An element for an array of items, which need not have a default constructor.
template <class T>
struct Slot {
  T value = blank<T>();
};

template <class T>
struct Prefix {
  /// The fold of the earlier members' values. For a sum it may be present, and neutral, in the
  /// first.
  Maybe<T> before = {};
  T total = blank<T>();
  /// For a `RealSum`, the next member's `before`.
  T through = blank<T>();
};

/// Waits until no warp reads the slots of the previous exchange.
template <class Group>
KOKKOS_FORCEINLINE_FUNCTION void open_exchange(Group const& group) {
  if (!group.one_warp()) group.barrier();
}

/// Inclusive scan over the `active` members of a warp, which come first.
template <class Group, class T, class Op>
KOKKOS_FORCEINLINE_FUNCTION T scan_lanes(Group const& group, T const& value, bool active,
                                         Op const& op) {
  return group.template scan<RealSum<Op, T>>(value, op, active);
}

/// The previous member's inclusive result. In a warp's first member, only an exact sum has one.
template <class Op, class Group, class T>
KOKKOS_FORCEINLINE_FUNCTION T exclusive_of([[maybe_unused]] Group const& group, T const& inclusive,
                                           [[maybe_unused]] T const& value) {
  if constexpr (ExactSum<Op, T>) {
    return minus(inclusive, value);
  } else {
    return group.previous(inclusive);
  }
}

/// The prefix over the first `warps` warps, or `AllWarps`, each of which has its value in lane
/// `holder`. It follows `open_exchange` or a barrier, and is a barrier itself. The `start` comes
/// before the first warp, and is part of the total.
template <bool AllWarps, class Group, class T, class Op>
KOKKOS_FORCEINLINE_FUNCTION Prefix<T> prefix_of_warps(Group const& group, T const& value,
                                                      int holder, int warps, Op const& op,
                                                      Maybe<T> const& start) {
  // A sum starts from a neutral value, which spares every test for the first member.
  constexpr bool padded = ExactSum<Op, T> || RealSum<Op, T>;
  if (group.one_warp()) {
    group.warp_barrier();
    return {{start.value, padded}, combine(op, start, group.from(value, holder))};
  }
  T* const slots = group.template slots<T, 1>();
  int const warp = group.warp();
  if (group.lane() == holder) group.once([&] { slots[warp] = value; });
  group.barrier();
  if constexpr (ExactSum<Op, T> && sizeof(T) <= 4 && Group::adds) {
    if (group.whole_warps()) return {{group.sum(slots, warp), true}, group.sum(slots, warps)};
  }
  Prefix<T> result{{start.value, padded || (warp > 0 && (AllWarps || warp < warps))},
                   combine(op, start, slots[0])};
  int k = 1;
  if constexpr (Group::usual && AllWarps) {
    // The first slots are read together. Folding twice is free for a caller that drops the total.
    constexpr int together = 8;
    if (!padded || warp > 0) result.before.value = result.total;
    UPSWEEP_IMPL_UNROLL
    for (; k < together; ++k) {
      T const sum = slots[k];
      if (k < warp) result.before.value = op(result.before.value, sum);
      if (k < 4 || warps > 4) result.total = op(result.total, sum);
    }
  }
  UPSWEEP_IMPL_NO_UNROLL
  for (; k < warps; ++k) {
    if (k == warp) result.before.value = result.total;
    result.total = op(result.total, slots[k]);
  }
  return result;
}

template <bool Partial, class Group, class T, class Op>
KOKKOS_FORCEINLINE_FUNCTION Prefix<T> prefix_by_shuffles(Group const& group, T const& value,
                                                         int active, Op const& op) {
  // Waiting first overlaps the wait with the caller's loads.
  open_exchange(group);
  bool const takes_part = !Partial || group.rank() < active;
  int last = group.width() - 1;
  if (Partial || !Group::usual) last = Kokkos::min(last, active - 1 - group.rank() + group.lane());
  T const scanned = scan_lanes(group, value, takes_part, op);
  T const earlier = exclusive_of<Op>(group, scanned, value);
  Prefix<T> result = prefix_of_warps<!Partial>(group, scanned, last, group.warps_for(active), op,
                                               Carry<Op, T>{}.rest());
  if constexpr (RealSum<Op, T>) result.through = combine(op, result.before, scanned);
  if (ExactSum<Op, T> || (takes_part && group.lane() > 0)) append(op, result.before, earlier);
  return result;
}

/// The prefix over the first `active > 0` members, who are all of them unless `Partial`. The
/// others' values are not used, and they get only the total.
template <bool Partial, class Group, class T, class Op>
KOKKOS_FORCEINLINE_FUNCTION Prefix<T> prefix(Group const& group, T const& value, int active,
                                             Op const& op) {
  if constexpr (!Group::shuffles) {
    Maybe<T> before;
    T through = blank<T>();
    Carry<Op, T> carry;
    for (int member = 0; member < active; ++member) {
      if (member == group.rank()) before = carry.sum;
      add_block(op, carry, Collective::broadcast(group, value, member));
      if (RealSum<Op, T> && member == group.rank()) through = carry.sum.value;
    }
    return {before, carry.sum.value, through};
  } else if constexpr (sizeof(T) <= 8) {
    return group.specialised(
        [&](auto const& fast) { return prefix_by_shuffles<Partial>(fast, value, active, op); });
  } else {
    return prefix_by_shuffles<Partial>(group, value, active, op);
  }
}

template <class T>
struct Neighbours {
  T left = blank<T>();
  T right = blank<T>();
};

template <bool Left, bool Right, class Group, class T>
KOKKOS_FORCEINLINE_FUNCTION Neighbours<T> neighbours_by_shuffles(Group const& group, T const& first,
                                                                 T const& last) {
  Neighbours<T> result;
  open_exchange(group);
  if (Left) result.left = group.previous(last);
  if (Right) result.right = group.next(first);
  if (group.one_warp()) return result;

  // Each boundary between warps has a slot for each direction.
  constexpr int sides = int(Left) + int(Right);
  T* const slots = group.template slots<T, sides>() + sides * group.warp();
  bool const opens = group.lane() == 0 && group.rank() > 0;
  bool const closes = group.lane() == group.width() - 1 && group.rank() + 1 < group.size();
  group.once([&] {
    if (Left && closes) slots[0] = last;
    if (Right && opens) slots[-1] = first;
  });
  group.barrier();
  if (Left && opens) result.left = slots[-sides];
  if (Right && closes) result.right = slots[sides - 1];
  return result;
}

/// The previous member's `last` if `Left`, and the next member's `first` if `Right`. At the ends
/// of the group, the value means nothing.
template <bool Left, bool Right, class Group, class T>
KOKKOS_FORCEINLINE_FUNCTION Neighbours<T> neighbours(Group const& group, T const& first,
                                                     T const& last) {
  if constexpr (Group::shuffles) {
    return group.specialised(
        [&](auto const& fast) { return neighbours_by_shuffles<Left, Right>(fast, first, last); });
  } else {
    Neighbours<T> result;
    for (int member = 1; member < group.size(); ++member) {
      if (Left) {
        T const value = Collective::broadcast(group, last, member - 1);
        if (group.rank() == member) result.left = value;
      }
      if (Right) {
        T const value = Collective::broadcast(group, first, member);
        if (group.rank() == member - 1) result.right = value;
      }
    }
    return result;
  }
}

}  // namespace Upsweep::Impl::Collective
