// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The sorts and merges of as many items as a buffer holds. Each kind of tile has `sort(first,
// count)` for up to `run()` items, and `merge(runs)` for up to `capacity()`.

#include <algorithm>
#include <numeric>
#include <upsweep/core/entries.hpp>
#include <upsweep/team/exchange.hpp>
#include <upsweep/team/rotate.hpp>

namespace Upsweep::Impl::Collective {

/// Reads `0 < count <= N` items, and sorts them in registers by odd-even transposition, which is
/// stable. Copies of the last in order fill the other places, so `order` sees only real keys.
template <class T, int N, class Read, class Order>
KOKKOS_FORCEINLINE_FUNCTION void sort_held(Slot<T> (&held)[N], int count, Read const& read,
                                           Order const& order) {
  T highest = held[0].value = read(0);
  UPSWEEP_IMPL_UNROLL
  for (int k = 1; k < N; ++k) {
    held[k].value = k < count ? read(k) : highest;
    if (order(highest.key, held[k].value.key)) highest = held[k].value;
  }
  UPSWEEP_IMPL_UNROLL
  for (int round = 0; round < N; ++round) {
    UPSWEEP_IMPL_UNROLL
    for (int k = round & 1; k + 1 < N; k += 2) {
      T const a = held[k].value, b = held[k + 1].value;
      bool const swaps = order(b.key, a.key);
      held[k].value = swaps ? b : a;
      held[k + 1].value = swaps ? a : b;
    }
  }
}

/// A tile of one thread, with a buffer of so many `Bytes` on its stack.
template <class Items, class Order, int Bytes>
class PrivateTile {
  using T = ValueOf<Items>;
  static constexpr int held_items = sizeof(T) <= 16 ? 4 : 2;
  static constexpr int size = Kokkos::max(Bytes / int(sizeof(T)), +held_items);

 public:
  KOKKOS_FUNCTION PrivateTile(Items const& items, Order const& order)
      : items_(items), order_(order) {}

  KOKKOS_FUNCTION static constexpr int run() { return held_items; }
  KOKKOS_FUNCTION static constexpr int capacity() { return size; }

  KOKKOS_FUNCTION void sort(int64_t first, int count) const {
    Slot<T> held[held_items];
    sort_held(
        held, count, [&](int k) { return items_(first + k); }, order_);
    for (int k = 0; k < count; ++k) items_(first + k, held[k].value);
  }

  KOKKOS_FUNCTION void merge(RunPair<int64_t> const& runs) const {
    Items const items = items_;  // a copy, which no store can change
    if (runs.first == runs.middle || runs.middle == runs.last) return;
    if (!order_(items.keys(runs.middle), items.keys(runs.middle - 1))) return;
    alignas(T) unsigned char bytes[size * sizeof(T)];
    T* const buffer = reinterpret_cast<T*>(bytes);
    int const count = int(runs.last - runs.first), middle = int(runs.middle - runs.first);
    for (int k = 0; k < count; ++k) buffer[k] = items(runs.first + k);
    int i = 0, j = middle, left_end = middle, right_end = count;
    int64_t to = runs.first;
    // Each choice is arithmetic, since no processor could predict a branch.
    auto const take_first = [&](int& left, int& right) {
      int const from_right = int(order_(buffer[right].key, buffer[left].key));
      items(to++, buffer[left + (-from_right & (right - left))]);
      left += 1 - from_right;
      right += from_right;
    };
    // A step waits for the one before it, so the two ends take turns.
    for (int k = 0, steps = Kokkos::min(middle, count - middle); k < steps; ++k) {
      take_first(i, j);
      int const from_left = int(order_(buffer[right_end - 1].key, buffer[left_end - 1].key));
      items(runs.last - 1 - k, buffer[right_end - 1 - (-from_left & (right_end - left_end))]);
      left_end -= from_left;
      right_end -= 1 - from_left;
    }
    while (i < left_end && j < right_end) take_first(i, j);
    while (i < left_end) items(to++, buffer[i++]);
    while (j < right_end) items(to++, buffer[j++]);
  }

 private:
  Items const& items_;
  Order const& order_;
};

template <class T>
inline constexpr std::size_t packed_alignment = std::max(alignof(T), std::gcd(sizeof(T), 16U));

/// An item in a shared buffer, aligned so that one instruction moves a key with its value.
template <class T>
struct alignas(packed_alignment<T>) Packed {
  T item;
};

/// A tile that a group sorts in memory that its members share, as in moderngpu's block sort: each
/// holds `N` items, and finds those of the next round by merge path. `N` is odd, which spreads the
/// members over the banks. Each call follows a barrier, and ends with one.
template <class Group, class Items, class Order, int N>
class SharedTile {
  using T = ValueOf<Items>;

 public:
  /// The buffer has room for so many items.
  KOKKOS_FORCEINLINE_FUNCTION SharedTile(Group const& group, Items const& items, Order const& order,
                                         Packed<T>* buffer, int room)
      : group_(group),
        items_(items),
        order_(order),
        buffer_(buffer),
        capacity_(Kokkos::max(Kokkos::min(room / N, group.size()) * N, 1)) {}

  KOKKOS_FORCEINLINE_FUNCTION int run() const { return capacity_; }
  KOKKOS_FORCEINLINE_FUNCTION int capacity() const { return capacity_; }

  KOKKOS_FORCEINLINE_FUNCTION void sort(int64_t first, int count) const {
    if (count < 2) return;
    int const own = group_.rank() * N;
    Slot<T> held[N];
    load(first, count, held);
    if (own < count) {
      sort_held(
          held, count - own, [&](int k) { return read(buffer_ + own + k); }, order_);
      put(held);
    }
    UPSWEEP_IMPL_NO_UNROLL
    for (int members = 2; members * N < 2 * count; members *= 2) {
      int const begin = (group_.rank() & -members) * N;
      meet(members);
      merge_round({begin, Kokkos::min(begin + members / 2 * N, count),
                   Kokkos::min(begin + members * N, count)},
                  members, held);
    }
    store(first, count);
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge(RunPair<int64_t> const& runs) const {
    if (runs.first == runs.middle || runs.middle == runs.last) return;
    int const count = int(runs.last - runs.first);
    Slot<T> held[N];
    load(runs.first, count, held);
    merge_round({0, int(runs.middle - runs.first), count}, group_.size(), held);
    store(runs.first, count);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static T read(Packed<T> const* from) {
    Packed<T> const whole = *from;
    return whole.item;
  }

  /// A barrier among each so many members, or more.
  KOKKOS_FORCEINLINE_FUNCTION void meet([[maybe_unused]] int members) const {
    if constexpr (Group::shuffles) {
      if (members <= group_.width()) return group_.warp_barrier();
    }
    group_.barrier();
  }

  // Neighbours read neighbouring items, and each has all its loads in flight at once.
  KOKKOS_FORCEINLINE_FUNCTION void load(int64_t first, int count, Slot<T> (&held)[N]) const {
    int const rank = group_.rank(), size = group_.size();
    UPSWEEP_IMPL_UNROLL
    for (int k = 0; k < N; ++k) {
      if (rank + k * size < count) held[k].value = items_(first + rank + k * size);
    }
    UPSWEEP_IMPL_UNROLL
    for (int k = 0; k < N; ++k) {
      if (rank + k * size < count) buffer_[rank + k * size] = {held[k].value};
    }
    group_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(int64_t first, int count) const {
    int const rank = group_.rank(), size = group_.size();
    group_.barrier();
    UPSWEEP_IMPL_UNROLL
    for (int k = 0; k < N; ++k) {
      if (rank + k * size < count) items_(first + rank + k * size, read(buffer_ + rank + k * size));
    }
    group_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void put(Slot<T> const (&held)[N]) const {
    UPSWEEP_IMPL_UNROLL
    for (int k = 0; k < N; ++k) buffer_[group_.rank() * N + k] = {held[k].value};
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge_round(RunPair<int> const& runs, int members,
                                               Slot<T> (&held)[N]) const {
    int const own = group_.rank() * N;
    if (own < runs.last) {
      int const from = merge_path(
          runs, own, [&](int i) { return buffer_[i].item.key; }, order_);
      Packed<T> const *left = buffer_ + from, *right = buffer_ + (runs.middle + own - from);
      Packed<T> const *const middle = buffer_ + runs.middle, *const last = buffer_ + runs.last;
      T x = blank<T>(), y = blank<T>();
      bool needs_x = true, needs_y = true;
      UPSWEEP_IMPL_UNROLL
      for (int k = 0; k < N; ++k) {
        // Past the merge, another warp may be writing.
        if (needs_x && left < middle) x = read(left);
        if (needs_y && right < last) y = read(right);
        needs_y = right < last && (left >= middle || order_(y.key, x.key));
        needs_x = !needs_y;
        held[k].value = needs_y ? y : x;
        left += int(needs_x), right += int(needs_y);
      }
    }
    meet(members);
    if (own < runs.last) put(held);
  }

  Group const& group_;
  Items const& items_;
  Order const& order_;
  Packed<T>* buffer_;
  int capacity_;
};

}  // namespace Upsweep::Impl::Collective
