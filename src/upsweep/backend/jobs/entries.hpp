// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Arrays of entries.

#include <upsweep/core/entries.hpp>
#include <upsweep/core/order.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

template <class Key, class Value>
using EntryArrays =
    Entries<Contiguous<Key>, std::conditional_t<std::is_void_v<Value>, Discard, Contiguous<Value>>>;

/// The same arrays, from entry `i` on.
template <class Key, class Values>
KOKKOS_FORCEINLINE_FUNCTION auto from_index(Entries<Contiguous<Key>, Values> arrays, int64_t i) {
  arrays.keys.data += i;
  if constexpr (is_wanted<Values>) arrays.values.data += i;
  return arrays;
}

template <class T>
inline constexpr std::size_t bytes_of = sizeof(T);
template <>
inline constexpr std::size_t bytes_of<void> = 0;

/// Room for `n` entries, in one piece of scratch.
template <class Key, class Value, class Exec>
class SpareEntries {
 public:
  SpareEntries(Context<Exec>& context, int64_t n)
      : key_bytes_(ceil_div(n * sizeof(Key), scratch_alignment) * scratch_alignment),
        bytes_(context, key_bytes_ + n * bytes_of<Value>) {}

  EntryArrays<Key, Value> arrays() const {
    EntryArrays<Key, Value> result{{reinterpret_cast<Key*>(bytes_.data())}, {}};
    if constexpr (!std::is_void_v<Value>) {
      result.values.data = reinterpret_cast<Value*>(bytes_.data() + key_bytes_);
    }
    return result;
  }

 private:
  int64_t key_bytes_;
  Scratch<std::byte, Exec> bytes_;
};

/// Compares entries by their keys.
template <class Order>
struct ByKey {
  Order order;

  template <class AnyEntry>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(AnyEntry const& a, AnyEntry const& b) const {
    return order(a.key, b.key);
  }
};

/// Sorts `count` items, from `first` on, on one thread. `items` is a source and a sink.
template <class Index, class Items, class Order>
KOKKOS_FUNCTION void insertion_sort(Items const& items, Index first, Index count,
                                    Order const& order) {
  for (Index i = first + 1; i < first + count; ++i) {
    auto const item = items(i);
    Index j = i;
    for (; j > first && order(item, items(j - 1)); --j) items(j, items(j - 1));
    items(j, item);
  }
}

/// A stable sort of `n > 1` entries, in place. A kernel has all its scratch before it writes.
template <class K, class V, class O>
struct SortJob {
  using Key = K;
  using Value = V;
  using Order = O;
  using Arrays = EntryArrays<K, V>;

  int64_t n;
  Arrays entries;
  O order;
};

template <class Job>
concept RadixJob = ByRadix<typename Job::Order>;

}  // namespace Upsweep::Impl
