// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Keys that a block merges in shared memory. Each remembers where it was, so that the values move
// only once, at the end.

#include <upsweep/backend/gpu/block.hpp>
#include <upsweep/backend/jobs/entries.hpp>

namespace Upsweep::Impl {

/// A thread owns `items` consecutive places. All threads make each call.
template <class Key, class Value>
class MergeTile {
  static constexpr bool has_values = !std::is_void_v<Value>;
  static constexpr int widest = int(std::max(sizeof(Key), bytes_of<Value>));
  static constexpr int threads = GpuTuning::threads;

 public:
  /// Odd, to spread threads over the banks.
  static constexpr int items =
      widest <= 4 ? GpuTuning::sort_items : GpuTuning::sort_bytes / widest | 1;
  static constexpr int size = items * threads;

  /// So many blocks that sort a tile share a multiprocessor.
  static constexpr int blocks = widest <= 4 ? GpuTuning::sort_blocks : GpuTuning::sort_blocks - 1;

  /// Takes `count > 0` keys, of which number `j` is `from(j).keys(j)`. This is no barrier.
  template <class From>
  __device__ __forceinline__ void load(int count, From const& from) {
    OwnPlaces const strided;
    SharedArray<Key, items> held;
#pragma unroll
    for (int k = 0; k < items; ++k) {
      int const j = min(strided(k), count - 1);
      held[k] = from(j).keys(j);
    }
#pragma unroll
    for (int k = 0; k < items; ++k) {
      keys()[strided(k)] = held[k];
      if constexpr (has_values) origins_[strided(k)] = std::uint16_t(strided(k));
    }
  }

  /// Bit `k` of `joined` says that the thread's key `k` is in the segment of the key before it.
  /// Returns those bits whose key goes before that one.
  template <class Order>
  __device__ __forceinline__ unsigned own_descents(unsigned joined, Order const& order) {
    Key const* const key = keys() + own();
    unsigned descents = 0;
    Key before = key[(joined & 1) != 0 ? -1 : 0];
#pragma unroll
    for (int k = 0; k < items; ++k) {
      Key const next = key[k];
      if ((joined >> k & 1) != 0 && order(next, before)) descents |= 1U << k;
      before = next;
    }
    return descents;
  }

  /// Sorts the thread's own keys, by odd-even transposition.
  template <class Order>
  __device__ __forceinline__ void sort_own(unsigned joined, Order const& order) {
    SharedArray<Key, items> held;
    int origins[items];
#pragma unroll
    for (int k = 0; k < items; ++k) {
      held[k] = keys()[own() + k];
      origins[k] = own() + k;
    }
#pragma unroll
    for (int round = 0; round < items; ++round) {
#pragma unroll
      for (int k = round % 2; k + 1 < items; k += 2) {
        if ((joined >> k & 2) == 0 || !order(held[k + 1], held[k])) continue;
        Key const key = held[k];
        int const origin = origins[k];
        held[k] = held[k + 1], origins[k] = origins[k + 1];
        held[k + 1] = key, origins[k + 1] = origin;
      }
    }
    put(own(), items, held, origins);
  }

  /// Merges the sorted keys from `low` up to `middle` with those from there up to `high`. `sync()`
  /// is a barrier of the threads that own those places, and comes before and amid the merge.
  template <class Order, class Sync>
  __device__ __forceinline__ void merge(int low, int middle, int high, Order const& order,
                                        Sync const& sync) {
    sync();
    Key const* const key = keys();
    int const first = max(own(), low);
    int count = min(own() + items, high) - first;
    if (count > 0 && (low >= middle || middle >= high || !order(key[middle], key[middle - 1]))) {
      count = 0;
    }
    SharedArray<Key, items> held;
    int origins[items];
    if (count > 0) {
      int const diagonal = first + middle;  // of the sum of two places
      int i = max(low, diagonal - high);
      for (int end = min(first, middle); i < end;) {
        int const probe = (i + end) >> 1;
        if (order(key[diagonal - 1 - probe], key[probe])) {
          end = probe;
        } else {
          i = probe + 1;
        }
      }
      int j = diagonal - i;
      // Past the merge, another warp may be writing.
      int const last = high - 1;
      Key x = key[i], y = key[min(j, last)];
#pragma unroll
      for (int k = 0; k < items; ++k) {
        bool const takes_y = j < high && (i >= middle || order(y, x));
        int const taken = takes_y ? j++ : i++;
        held[k] = takes_y ? y : x;
        if constexpr (has_values) origins[k] = origins_[min(taken, last)];
        Key const next = key[min(taken + 1, last)];
        x = takes_y ? x : next;
        y = takes_y ? next : y;
      }
    }
    sync();
    if (count == items) {
      put(first, items, held, origins);
    } else if (count > 0) {
      put(first, count, held, origins);
    }
  }

  /// Writes entry `j` to `target(j)(j)`. The values are where the keys were, and `target` may be
  /// there too.
  template <class From, class Target>
  __device__ __forceinline__ void store(int count, [[maybe_unused]] From const& from,
                                        Target const& target) {
    OwnPlaces const strided;
    using Held = std::conditional_t<has_values, Value, char>;
    [[maybe_unused]] SharedArray<Held, items> held;
    if constexpr (has_values) {
#pragma unroll
      for (int k = 0; k < items; ++k) {
        int const j = min(strided(k), count - 1);
        held[k] = from(j).values(j);
      }
    }
    sync_block();
#pragma unroll
    for (int k = 0; k < items; ++k) {
      if (int const j = strided(k); j < count) target(j).keys(j, keys()[j]);
    }
    if constexpr (has_values) {
      auto* const values = reinterpret_cast<Value*>(bytes_);
      sync_block();
#pragma unroll
      for (int k = 0; k < items; ++k) values[strided(k)] = held[k];
      sync_block();
#pragma unroll
      for (int k = 0; k < items; ++k) {
        if (int const j = strided(k); j < count) target(j).values(j, values[origins_[j]]);
      }
    }
  }

  __device__ static int own() { return int(thread_index()) * items; }

 private:
  /// The places that a thread loads and stores. A compiler that knew them to be the same each time
  /// would keep all their addresses, and spill registers.
  class OwnPlaces {
   public:
    __device__ OwnPlaces() { hide_from_compiler(thread_); }
    __device__ int operator()(int k) const { return k * threads + int(thread_); }

   private:
    unsigned thread_ = thread_index();
  };

  __device__ Key* keys() { return reinterpret_cast<Key*>(bytes_); }

  __device__ __forceinline__ void put(int first, int count, SharedArray<Key, items>& held,
                                      [[maybe_unused]] int const (&origins)[items]) {
#pragma unroll
    for (int k = 0; k < items; ++k) {
      if (k >= count) break;
      keys()[first + k] = held[k];
      if constexpr (has_values) origins_[first + k] = std::uint16_t(origins[k]);
    }
  }

  alignas(alignof(Key) > 16 ? alignof(Key) : 16) unsigned char bytes_[size * widest];
  std::uint16_t origins_[has_values ? size : 1];
};

}  // namespace Upsweep::Impl
