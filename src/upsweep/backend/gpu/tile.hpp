// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A tile of items in shared memory. It is divided into a warp tile for each warp, which that warp
// loads and stores alone. Each thread works on consecutive items of its warp's tile.

#include <numeric>
#include <upsweep/backend/gpu/block.hpp>
#include <upsweep/backend/gpu/warp_copy.hpp>

namespace Upsweep::Impl {

/// How many items a thread takes, at most `most`, from tiles of each of `Ts` that share `bytes`.
template <class... Ts>
constexpr int items_per_thread(int bytes, int most) {
  int const widest = int(std::max({sizeof(Ts)...}));
  int const pack_items = 16 % widest == 0 ? 16 / widest : 1;
  int const fitting = std::min(bytes / int((sizeof(Ts) + ...)), most);
  // An odd number of packs, or the threads of a warp would collide in the banks.
  return ((fitting / pack_items - 1) | 1) * pack_items;
}

template <class T, int Items = items_per_thread<T>(GpuTuning::bytes_per_thread,
                                                   GpuTuning::max_items_per_thread)>
class Tile {
  static constexpr int pack_items = 16 % sizeof(T) == 0 ? std::gcd(Items, 16 / sizeof(T)) : 1;
  static constexpr int packs = Items / pack_items;

  struct alignas(16 % sizeof(T) == 0 ? pack_items * sizeof(T) : alignof(T)) Pack {
    T item[pack_items];
  };

 public:
  static constexpr int items = Items;  // of a thread
  static constexpr int warp_items = warp_size * items;
  static constexpr int size = GpuTuning::threads * items;
  using Copy = WarpCopy<T, warp_items>;

  /// How many threads have items in a tile of `count`.
  __device__ static int active_threads(int count) { return (count + items - 1) / items; }

  __device__ T& operator[](int i) { return items_[i]; }

  __device__ T* warp_tile() { return &items_[warp_index() * warp_items]; }

  /// Starts to read `count` items from `first` on.
  template <class In>
  __device__ void start_load(In const& in, int64_t first, int count) {
    int const begin = warp_index() * warp_items;
    Copy::start_load(in, first + begin, warp_tile(), min(count - begin, warp_items));
  }

  template <class Out>
  __device__ void store(Out const& out, int64_t first, int count) {
    int const begin = warp_index() * warp_items;
    sync_warp();
    Copy::store(out, first + begin, warp_tile(), min(count - begin, warp_items));
  }

  /// Calls `visit(k, item)` on each of the thread's items, in order, in a tile of `count` items.
  template <bool Modify, class Visit>
  __device__ void for_own_items(int count, Visit const& visit) {
    int const begin = int(thread_index()) * items;
    if (begin + items <= count) {
#pragma unroll
      for (int p = 0; p < packs; ++p) {
        Pack pack = own()[p];
#pragma unroll
        for (int k = 0; k < pack_items; ++k) visit(p * pack_items + k, pack.item[k]);
        if constexpr (Modify) own()[p] = pack;
      }
    } else {
#pragma unroll 1
      for (int k = 0; begin + k < count; ++k) visit(k, items_[begin + k]);
    }
  }

  /// Moves the thread's items that have a bit in `mask` to the warp's tile, from `place` on. Called
  /// by a whole warp.
  __device__ void compact(unsigned mask, int place) {
    compact(mask, warp_tile() + place, std::make_integer_sequence<int, packs>());
  }

 private:
  __device__ Pack* own() { return reinterpret_cast<Pack*>(&items_[int(thread_index()) * items]); }

  template <int... P>
  __device__ void compact(unsigned mask, T* to, std::integer_sequence<int, P...>) {
    Pack const held[] = {own()[P]...};
    sync_warp();
#pragma unroll
    for (int k = 0; k < items; ++k) {
      if (mask >> k & 1) *to++ = held[k / pack_items].item[k % pack_items];
    }
    sync_warp();
  }

  SharedArray<T, size> items_;
};

}  // namespace Upsweep::Impl
