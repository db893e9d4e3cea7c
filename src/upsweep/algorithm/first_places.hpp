// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A table that tells, for each index in a list, where it first occurs.

#include <bit>
#include <upsweep/backend/pick.hpp>

namespace Upsweep::Impl {

/// A table of `n` indices has a slot for each index below their `range`. If that would take over 32
/// bytes for each of the `n`, it is a hash table, with 2 to the power of so many slots. Otherwise
/// this is 0.
inline int hash_bits_for(int64_t n, int64_t range, int slot_bytes = 8) {
  return range / (32 / slot_bytes) > n ? int(std::bit_width(std::uint64_t(n + n / 2))) : 0;
}

/// The slot of an index in such a hash table, which it claims if it has none yet. A slot has
/// `Words`, of which the first is its index plus 1.
template <int Words>
KOKKOS_FUNCTION std::uint64_t* claim_slot(std::uint64_t* table, int hash_bits,
                                          std::uint64_t index) {
  for (std::uint64_t slot = index * 0x9e3779b97f4a7c15U >> (64 - hash_bits);; ++slot) {
    slot &= (std::uint64_t(1) << hash_bits) - 1;
    std::uint64_t const held =
        Kokkos::atomic_compare_exchange(table + Words * slot, std::uint64_t(0), index + 1);
    if (held == 0 || held == index + 1) return table + Words * slot;
  }
}

/// Item `i` is the first place that has the same index as `i`, or -1 if that is not below `range`.
template <class Indices>
struct FirstPlace {
  using value_type = int64_t;
  Indices indices;
  int64_t range;
  int hash_bits;
  std::uint64_t* table;  // of flipped places, so that the first is the largest

  KOKKOS_FUNCTION std::uint64_t* slot(int64_t i) const {
    auto const index = std::uint64_t(indices(i));
    if (index >= std::uint64_t(range)) return nullptr;
    return hash_bits == 0 ? table + index : claim_slot<2>(table, hash_bits, index) + 1;
  }

  KOKKOS_FUNCTION int64_t operator()(int64_t i) const {
    std::uint64_t const* const flipped = slot(i);
    return flipped == nullptr ? -1 : int64_t(~*flipped);
  }

  struct Mark {
    FirstPlace first;

    KOKKOS_FUNCTION void operator()(int64_t i) const {
      if (std::uint64_t* const flipped = first.slot(i))
        Kokkos::atomic_max(flipped, ~std::uint64_t(i));
    }
  };
};

/// Queues the making of that table for `n > 0` indices, and calls `work(FirstPlace)`.
template <class Exec, class Indices, class Work>
void with_first_places(Context<Exec>& context, int64_t n, Indices const& indices, int64_t range,
                       Work const& work) {
  int const hash_bits = hash_bits_for(n, range);
  int64_t const words = hash_bits > 0 ? int64_t(2) << hash_bits : range + 1;
  Scratch<std::uint64_t, Exec> const table(context, words);
  Memory<Exec>::zero(context.exec(), table.data(), words * sizeof(std::uint64_t));
  FirstPlace<Indices> const first{indices, range, hash_bits, table.data()};
  for_each_index("Upsweep::mark first places", context.exec(), n,
                 typename FirstPlace<Indices>::Mark{first});
  work(first);
}

}  // namespace Upsweep::Impl
