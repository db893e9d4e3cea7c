// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A radix sort of entries that fit in a core's cache, from the lowest digit up.

#include <algorithm>
#include <bit>
#include <cstring>
#include <upsweep/backend/host/tuning.hpp>
#include <upsweep/backend/jobs/entries.hpp>

namespace Upsweep::Impl {

/// An entry without padding, so that a key and its value move as one and scratch is no larger.
template <class Key, class Value>
struct PackedEntry {
  unsigned char bytes[sizeof(Key) + bytes_of<Value>];

  static PackedEntry pack(Entry<Key, Value> const& entry) {
    PackedEntry packed;
    std::memcpy(packed.bytes, &entry.key, sizeof(Key));
    if constexpr (!std::is_void_v<Value>) {
      std::memcpy(packed.bytes + sizeof(Key), &entry.value, sizeof(Value));
    }
    return packed;
  }

  KOKKOS_FUNCTION Key key() const { return read<Key>(0); }

  Entry<Key, Value> unpack() const {
    if constexpr (std::is_void_v<Value>) {
      return {key()};
    } else {
      return {key(), read<Value>(sizeof(Key))};
    }
  }

 private:
  template <class T>
  KOKKOS_FUNCTION T read(std::size_t offset) const {
    T item = blank<T>();
    std::memcpy(static_cast<void*>(&item), bytes + offset, sizeof(T));
    return item;
  }
};

template <class Packed, class Order>
struct SmallSort {
  static constexpr int capacity = std::min<int>(HostTuning::sort_bytes / sizeof(Packed), 1 << 15);
  static constexpr int max_bins = 1 << HostTuning::sort_digit_bits;

  /// Sorts `n` entries in place. Their ordinals differ only in the bits of `varying`. `other` has
  /// room for as many.
  // NOLINTNEXTLINE(misc-no-recursion): each level uses up bits
  static void sort(Packed* entries, Packed* other, int n, Order const order,
                   std::uint64_t varying) {
    if (n <= HostTuning::insertion_items) {
      return insertion_sort(Contiguous<Packed>{entries}, 0, n, ByPackedKey{order});
    }
    if (varying == 0) return;
    // Two digits from the top tell most keys apart. The few runs that remain are sorted after.
    int const top = int(std::bit_width(varying));
    int const span = top - std::countr_zero(varying);
    int const most = std::min<int>(std::bit_width(unsigned(n)), HostTuning::sort_digit_bits);
    int const bits = std::min((span + 1) / 2, most);
    int const shift = std::max(top - 2 * bits, 0);
    sort_two_digits(entries, other, n, order, shift, bits);
    if (span <= 2 * bits) return;

    for (int begin = 0, end = 1; end < n; begin = end++) {
      std::uint64_t const first = order.ordinal(entries[begin].key());
      std::uint64_t differ = 0;
      for (; end < n; ++end) {
        std::uint64_t const change = order.ordinal(entries[end].key()) ^ first;
        if (change >> shift != 0) break;
        differ |= change;
      }
      if (differ != 0) sort(entries + begin, other, end - begin, order, differ);
    }
  }

 private:
  struct ByPackedKey {
    Order order;

    KOKKOS_FUNCTION bool operator()(Packed const& a, Packed const& b) const {
      return order(a.key(), b.key());
    }
  };

  // Not inlined, so that the counts are off the stack when `sort` recurses.
  [[gnu::noinline]] static void sort_two_digits(Packed* __restrict entries,
                                                Packed* __restrict other, int n, Order const order,
                                                int shift, int bits) {
    unsigned const mask = (1U << bits) - 1;
    std::uint16_t low[max_bins];
    std::uint16_t high[max_bins];
    std::fill_n(low, mask + 1, 0);
    std::fill_n(high, mask + 1, 0);
    auto const digits = [&](Packed const& entry) {
      return unsigned(order.ordinal(entry.key()) >> shift);
    };
    for (int i = 0; i < n; ++i) {
      unsigned const both = digits(entries[i]);
      ++low[both & mask];
      ++high[both >> bits & mask];
    }
    std::uint16_t low_sum = 0;
    std::uint16_t high_sum = 0;
    for (unsigned d = 0; d <= mask; ++d) {
      low_sum += std::exchange(low[d], low_sum);
      high_sum += std::exchange(high[d], high_sum);
    }
    for (int i = 0; i < n; ++i) other[low[digits(entries[i]) & mask]++] = entries[i];
    for (int i = 0; i < n; ++i) entries[high[digits(other[i]) >> bits & mask]++] = other[i];
  }
};

}  // namespace Upsweep::Impl
