// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The scan of a range by a group. Operands are grouped in a way that depends on the types, the
// length and the shape of the team, and on nothing else.

#include <upsweep/team/exchange.hpp>

namespace Upsweep::Impl::Collective {

/// Scans the items at `first`, `first + stride`, ... before `end`, of which there is at least one,
/// and returns their fold after `seed`. Unless `Writes`, it only folds.
template <bool Inclusive, bool Writes, class Steps, class Op, class T>
KOKKOS_FORCEINLINE_FUNCTION T scan_alone(int64_t first, int64_t end, int64_t stride,
                                         Steps const& steps, Op const& op, Maybe<T> const& seed) {
  // Scans from `begin` up to `stop`, where the fold so far is `outer` and then `inner`.
  auto const run = [&](int64_t begin, int64_t stop, Maybe<T> const& outer, Maybe<T> const& inner) {
    auto const opening = steps.load(begin);
    T sum = combine(op, inner, steps.operand(opening));
    if constexpr (Writes) {
      steps.emit(begin, opening,
                 Inclusive ? combine(op, outer, sum) : (outer.present ? outer : seed).value);
    }
    auto const take = [&](int64_t i) {
      auto const item = steps.load(i);
      T const next = op(sum, steps.operand(item));
      if constexpr (Writes) steps.emit(i, item, combine(op, outer, Inclusive ? next : sum));
      sum = next;
    };
    int64_t i = begin + stride;
    // The loop around a sum costs as much as the sum. A fold is left for the compiler to vectorise.
    if constexpr (Writes && std::is_arithmetic_v<T>) {
      for (; i + 3 * stride < stop; i += 4 * stride) {
        take(i), take(i + stride), take(i + 2 * stride), take(i + 3 * stride);
      }
    }
    for (; i < stop; i += stride) take(i);
    return sum;
  };
  if constexpr (may_add<T, Op>) {
    int64_t const block = 32 * stride;
    Carry<Op, T> carry{seed};
    for (int64_t i = first; i < end; i += block) {
      carry.absorb(op, run(i, Kokkos::min(i + block, end), carry.sum, carry.rest()));
    }
    return carry.sum.value;
  } else {
    return run(first, end, {}, seed);
  }
}

/// With broadcasts, an exchange takes a step for each member. So there is only one: each member
/// folds a chunk of the range, learns its prefix, and scans the chunk.
template <bool Inclusive, bool WantsTotal, class Group, class Steps, class Op, class T>
KOKKOS_FORCEINLINE_FUNCTION T scan_in_chunks(Group const& group, int64_t n, Steps const& steps,
                                             Op const& op, Maybe<T> seed, bool one_chunk) {
  // A host thread scans about a thousand items in the time that an exchange takes.
  constexpr int64_t shortest = Group::on_host ? 1024 : 16;
  int64_t chunk = n;
  int workers = 1;
  if (group.size() > 1 && n > shortest && !one_chunk) {
    chunk = Kokkos::max(ceil_div(n, group.size()), int64_t(shortest));
    workers = static_cast<int>(ceil_div(n, chunk));
  }
  int const rank = group.rank();
  int64_t const first = rank * chunk;
  int64_t const end = Kokkos::min(first + chunk, n);

  // No prefix includes the last chunk.
  int const folders = Steps::writes ? workers - 1 : workers;
  T sum = blank<T>();
  [[maybe_unused]] Ceiling<T, Op> ceiling;
  if (folders > 0) {
    [[maybe_unused]] Maybe<T> const outer = seed;
    if (rank < folders) {
      group.once([&] { sum = scan_alone<true, false>(first, end, 1, steps, op, Maybe<T>{}); });
    }
    Prefix<T> const folded = prefix<true>(group, sum, folders, op);
    bool const needs_all = !Steps::writes || rank >= folders;
    append(op, seed, needs_all ? Maybe<T>{folded.total, true} : folded.before);
    if constexpr (RealSum<Op, T>) {
      if (!needs_all) ceiling = {combine(op, seed, sum), combine(op, outer, folded.through)};
    }
  }
  if constexpr (Steps::writes) {
    if (rank < workers) {
      group.once([&] {
        if constexpr (RealSum<Op, T>) {
          if (rank < folders) {
            ChunkSteps<Steps, Op, T> const chunk_steps{steps, op, seed, ceiling};
            Maybe<T> const nothing = seed.present ? Maybe<T>{neutral<T>(), true} : seed;
            scan_alone<Inclusive, true>(first, end, 1, chunk_steps, op, nothing);
            return;
          }
        }
        sum = scan_alone<Inclusive, true>(first, end, 1, steps, op, seed);
      });
    }
    return WantsTotal ? Collective::broadcast(group, sum, workers - 1) : sum;
  } else {
    return seed.value;
  }
}

/// With shuffles, the group takes a tile at a time. Each warp holds a few rows of consecutive
/// items, one for each lane, so that accesses coalesce whatever the source and sink. A whole tile
/// is read before any of it is written.
template <bool Inclusive, class Group, class Steps, class Op, class T>
KOKKOS_FORCEINLINE_FUNCTION T scan_in_tiles(Group const& group, int64_t n, Steps const& steps,
                                            Op const& op, Maybe<T> const& seed) {
  using Item = typename Steps::Item;
  constexpr int rows = sizeof(Item) <= 8 ? 4 : sizeof(Item) <= 16 ? 2 : 1;
  constexpr bool padded = ExactSum<Op, T>;

  int const lane = group.lane();
  int const earlier_members = group.rank() - lane;
  int const lanes = Kokkos::min(group.size() - earlier_members, group.width());
  int const tile = group.size() * rows;
  Carry<Op, T> carry{seed};
  if constexpr (RealSum<Op, T>) carry.sum = {or_neutral(seed), true};
  for (int64_t first = 0; first < n; first += tile) {
    int const count = static_cast<int>(Kokkos::min<int64_t>(n - first, tile));
    int const left = count - earlier_members * rows;
    int64_t const at = first + (earlier_members * rows + lane);

    Slot<Item> items[rows];
    Slot<T> sums[rows];
    T warp_sum = blank<T>();
    if (left > 0) {
      UPSWEEP_IMPL_UNROLL
      for (int row = 0; row < rows; ++row) {
        if (row * lanes + lane < left) items[row].value = steps.load(at + row * lanes);
      }
      UPSWEEP_IMPL_UNROLL
      for (int row = 0; row < rows; ++row) {
        int const filled = padded ? lanes : Kokkos::min(left - row * lanes, lanes);
        T const operand = steps.operand(items[row].value);
        T sum = scan_lanes(group, operand, padded || lane < filled, op);
        if (row > 0 && (padded || lane < filled)) sum = op(warp_sum, sum);
        if constexpr (Inclusive || !Steps::writes) {
          sums[row].value = sum;
        } else {
          T const earlier = exclusive_of<Op>(group, sum, operand);
          sums[row].value = padded || lane > 0 ? earlier : warp_sum;
        }
        T const last = group.from(sum, filled - 1);
        if (padded || filled > 0) warp_sum = last;
      }
    }

    int const warps = group.warps_for((count + rows - 1) / rows);
    if (first > 0) open_exchange(group);
    Prefix<T> const folded = prefix_of_warps<false>(group, warp_sum, 0, warps, op, carry.rest());
    if constexpr (Steps::writes) {
      Maybe<T> before = carry.sum;
      if constexpr (!RealSum<Op, T>) append(op, before, folded.before);
      auto const result = [&](bool opens, T const& in_warp) -> T {
        if constexpr (RealSum<Op, T>) {
          T const sum = op(before.value, op(folded.before.value, opens ? neutral<T>() : in_warp));
          return opens && at == 0 ? seed.value : sum;
        } else {
          return opens ? before.value : combine(op, before, in_warp);
        }
      };
      UPSWEEP_IMPL_UNROLL
      for (int row = 0; row < rows; ++row) {
        if (row * lanes + lane >= left) continue;
        bool const opens = !Inclusive && row == 0 && lane == 0;
        steps.emit(at + row * lanes, items[row].value, result(opens, sums[row].value));
      }
    }
    carry.absorb(op, folded.total);
  }
  return carry.sum.value;
}

/// Scans `n` items after `seed`, between two barriers. If `WantsTotal`, every member gets the
/// fold. `compacts` says that a result may land on an item that another member reads.
template <bool Inclusive, bool WantsTotal, class Group, class Steps, class Op, class T>
KOKKOS_FORCEINLINE_FUNCTION T scan_range(Group const& group, int64_t n, Steps const& steps,
                                         Op const& op, Maybe<T> const& seed,
                                         [[maybe_unused]] bool compacts = false) {
  T total = seed.value;
  group.barrier();
  if (n == 0) return total;
  if constexpr (!Group::shuffles) {
    total = scan_in_chunks<Inclusive, WantsTotal>(group, n, steps, op, seed, compacts);
  } else if constexpr (!Steps::writes && Commutes<Op, T>) {
    // Any grouping will do, so one exchange is enough.
    int const active = static_cast<int>(Kokkos::min<int64_t>(n, group.size()));
    if (group.rank() < active) {
      total = scan_alone<true, false>(group.rank(), n, group.size(), steps, op, Maybe<T>{});
    }
    total = combine(op, seed, prefix<true>(group, total, active, op).total);
  } else {
    total = scan_in_tiles<Inclusive>(group, n, steps, op, seed);
  }
  group.barrier();
  return total;
}

}  // namespace Upsweep::Impl::Collective
