#pragma once

// A tile of items in shared memory. Each warp moves its own stretch to and from global memory with
// coalesced accesses, and each thread works on consecutive items of that stretch.

#include <cuda_pipeline_primitives.h>

#include <upsweep/backend/cuda/block.hpp>
#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl {

/// Keeps memory busy while blocks wait for each other: has a later tile's items brought into L2.
/// Only arrays can be prefetched.
template <class Source>
__device__ void prefetch_ahead(Source const&, int64_t /*first*/, int /*count*/, int64_t /*n*/) {}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
template <class T>
__device__ void prefetch_ahead(Contiguous<T> const& in, int64_t first, int count, int64_t n) {
  first += CudaTuning::prefetch_distance / int64_t(sizeof(T));
  if (threadIdx.x != 0 || first + count > n) return;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                   __cvta_generic_to_global(in.data + first) & ~std::size_t(15)),
               "r"(count * int(sizeof(T)) & ~15));
}
#endif

template <class T, int MaxItems = CudaTuning::max_items_per_thread>
class Tile {
  static constexpr bool packs_are_16_bytes = 16 % sizeof(T) == 0;
  static constexpr int pack_items = packs_are_16_bytes ? 16 / sizeof(T) : 1;
  static constexpr int fitting = CudaTuning::bytes_per_thread / sizeof(T);
  // An odd number, or the threads of a warp would collide in the banks.
  static constexpr int packs = ((fitting < MaxItems ? fitting : MaxItems) / pack_items - 1) | 1;

  struct alignas(packs_are_16_bytes ? 16 : alignof(T)) Pack {
    T item[pack_items];
  };

 public:
  static constexpr int items = packs * pack_items;  // of a thread
  static constexpr int warp_items = warp_size * items;
  static constexpr int size = CudaTuning::threads * items;

  /// How many threads have items in a tile of `count`.
  __device__ static int active_threads(int count) { return (count + items - 1) / items; }

  __device__ T& operator[](int i) { return items_[i]; }

  /// Reads `count` items from `first` on. Each warp can then use its own stretch.
  template <class In>
  __device__ void load(In const& in, int64_t first, int count) {
    int const begin = warp_index() * warp_items;
    load_stretch(in, first + begin, &items_[begin], min(count - begin, warp_items));
    __syncwarp();
  }

  template <class Out>
  __device__ void store(Out const& out, int64_t first, int count) {
    int const begin = warp_index() * warp_items;
    __syncwarp();
    store_stretch(out, first + begin, &items_[begin], min(count - begin, warp_items));
  }

  /// Calls `visit(k, item)` on each of the thread's items, in order, in a tile of `count` items.
  template <bool Modify, class Visit>
  __device__ void for_own_items(int count, Visit const& visit) {
    int const begin = int(threadIdx.x) * items;
    if (begin + items <= count) {
      Pack* const own = reinterpret_cast<Pack*>(&items_[begin]);
#pragma unroll
      for (int p = 0; p < packs; ++p) {
        Pack pack = own[p];
#pragma unroll
        for (int k = 0; k < pack_items; ++k) visit(p * pack_items + k, pack.item[k]);
        if constexpr (Modify) own[p] = pack;
      }
    } else {
#pragma unroll 1
      for (int k = 0; begin + k < count; ++k) visit(k, items_[begin + k]);
    }
  }

 private:
  __device__ static bool moves_in_packs(void const* data, int count) {
    return packs_are_16_bytes && count == warp_items && reinterpret_cast<uintptr_t>(data) % 16 == 0;
  }

  // All loads of a batch are issued before the first is needed. Lanes past the end read the last
  // item again, since a branch would keep the loads of a user's function apart.
  template <class In, int... K>
  __device__ static void load_batch(In const& in, int64_t first, T* to, int i, int count,
                                    std::integer_sequence<int, K...>) {
    if (i - lane_index() + int(sizeof...(K)) * warp_size <= count) {
      T const batch[] = {in(first + i + K * warp_size)...};
      ((to[i + K * warp_size] = batch[K]), ...);
    } else {
      T const batch[] = {in(first + min(i + K * warp_size, count - 1))...};
      ((to[i + K * warp_size] = batch[K]), ...);
    }
  }

  template <class In>
  __device__ static void load_stretch(In const& in, int64_t first, T* to, int count) {
    if constexpr (std::is_same_v<In, Contiguous<T const>>) {
      if (copy_async(in.data + first, to, count)) return;
    }
    constexpr int batch = pack_items >= 4 ? 2 * packs : packs;
#pragma unroll 1
    for (int i = lane_index(); i < count; i += batch * warp_size) {
      load_batch(in, first, to, i, count, std::make_integer_sequence<int, batch>());
    }
  }

  // Returns false if the items are too small and too badly aligned.
  __device__ static bool copy_async(T const* from, T* to, int count) {
    if (moves_in_packs(from, count)) {
#pragma unroll
      for (int p = 0; p < packs; ++p) {
        int const i = (p * warp_size + lane_index()) * pack_items;
        __pipeline_memcpy_async(to + i, from + i, 16);
      }
    } else if constexpr (alignof(T) >= 4) {
      using Word = std::conditional_t<alignof(T) == 4, int, long long>;
      for (int i = lane_index(); i < count * int(sizeof(T) / sizeof(Word)); i += warp_size) {
        __pipeline_memcpy_async(reinterpret_cast<Word*>(to) + i,
                                reinterpret_cast<Word const*>(from) + i, sizeof(Word));
      }
    } else {
      return false;
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    return true;
  }

  template <class Out>
  __device__ static void store_stretch(Out const& out, int64_t first, T const* from, int count) {
    int i = lane_index();
    if constexpr (std::is_same_v<Out, Contiguous<T>>) {
      T* const to = out.data + first;
      if (moves_in_packs(to, count)) {
#pragma unroll
        for (int p = 0; p < packs; ++p, i += warp_size) {
          // Streaming, so that the output does not evict the prefetched input.
          __stcs(reinterpret_cast<uint4*>(to) + i, reinterpret_cast<uint4 const*>(from)[i]);
        }
        return;
      }
      // After a short first round, each round writes whole cache lines.
      i -= int(reinterpret_cast<uintptr_t>(to) / sizeof(T) % warp_size);
      if (i >= 0 && i < count) to[i] = from[i];
      i += warp_size;
    }
#pragma unroll 4
    for (; i < count; i += warp_size) out(first + i, from[i]);
  }

  SharedArray<T, size> items_;
};

}  // namespace Upsweep::Impl
