// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A warp copies up to `Whole` consecutive items between global and shared memory. Neighbouring
// lanes take neighbouring items, so that their accesses coalesce.

#include <upsweep/backend/gpu/tuning.hpp>
#include <upsweep/backend/gpu/warp.hpp>
#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl {

/// The largest divisor of `n` that is not over `most`; at least 1.
__host__ __device__ constexpr int largest_divisor(int n, int most) {
  while (most > 1 && n % most != 0) --most;
  return most > 1 ? most : 1;
}

template <class T, int Whole>
class WarpCopy {
  struct alignas(16) Pack {
    unsigned char bytes[16];
  };

  static constexpr int rounds = Whole / warp_size;
  static constexpr int packs = Whole * sizeof(T) / 16;
  static constexpr int batch =
      largest_divisor(rounds, GpuTuning::load_batch_bytes / std::max<int>(sizeof(T), 4));

 public:
  /// The items may still be on their way: see `finish_loads`.
  template <class In>
  __device__ static void start_load(In const& in, int64_t first, T* to, int count) {
    if constexpr (std::is_same_v<In, Contiguous<T const>>) {
      if (copy_async(in.data + first, to, count)) return;
    }
#pragma unroll 1
    for (int i = lane_index(); i < count; i += batch * warp_size) {
      load_batch(in, first, to, i, count, std::make_integer_sequence<int, batch>());
    }
  }

  template <class Out>
  __device__ static void store(Out const& out, int64_t first, T const* from, int count) {
    int i = lane_index();
    if constexpr (std::is_same_v<Out, Contiguous<T>>) {
      T* const to = out.data + first;
      if (moves_in_packs(to, count) && moves_in_packs(from, count)) {
        // Streaming, so that the output does not evict the prefetched input.
        for_own_packs([&](int p) {
          store_streaming(reinterpret_cast<Pack*>(to) + p, reinterpret_cast<Pack const*>(from) + p);
        });
        return;
      }
      // After a short first round, each round writes whole cache lines.
      i -= int(reinterpret_cast<uintptr_t>(to) / sizeof(T) % warp_size);
      if (i >= 0 && i < count) to[i] = from[i];
      i += warp_size;
    } else if (count == Whole && rounds <= 36) {
#pragma unroll
      for (int k = 0; k < rounds; ++k) out(first + i + k * warp_size, from[i + k * warp_size]);
      return;
    }
#pragma unroll 1
    for (; i < count; i += 2 * warp_size) {
      out(first + i, from[i]);
      if (i + warp_size < count) out(first + i + warp_size, from[i + warp_size]);
    }
  }

  template <class Out>
  __device__ static void store(Capped<Out> const& out, int64_t first, T const* from, int count) {
    if (first < out.capacity) {
      store(out.sequence, first, from, int(min(out.capacity - first, int64_t(count))));
    }
  }

  template <class Out>
  __device__ static void store(After<Out> const& out, int64_t first, T const* from, int count) {
    store(out.out, *out.skipped + first, from, count);
  }

 private:
  __device__ static bool moves_in_packs(void const* data, int count) {
    return count == Whole && reinterpret_cast<uintptr_t>(data) % 16 == 0;
  }

  template <class Move>
  __device__ static void for_own_packs(Move const& move) {
#pragma unroll
    for (int p = 0; p < packs; p += warp_size) {
      if (p + warp_size <= packs || p + lane_index() < packs) move(p + lane_index());
    }
  }

  // All loads of a batch are issued before the first is needed. Lanes past the end read the last
  // item again, since a branch would keep the loads of a user's function apart.
  template <class In, int... K>
  __device__ static void load_batch(In const& in, int64_t first, T* to, int i, int count,
                                    std::integer_sequence<int, K...>) {
    if (i - lane_index() + int(sizeof...(K)) * warp_size <= count) {
      T const items[] = {in(first + i + K * warp_size)...};
      ((to[i + K * warp_size] = items[K]), ...);
    } else {
      T const items[] = {in(first + min(i + K * warp_size, count - 1))...};
      ((to[i + K * warp_size] = items[K]), ...);
    }
  }

  // Returns false if the items are too small and too badly aligned.
  __device__ static bool copy_async(T const* from, T* to, int count) {
    if (moves_in_packs(from, count)) {
      for_own_packs([&](int p) {
        start_copy_to_shared<16>(reinterpret_cast<Pack*>(to) + p,
                                 reinterpret_cast<Pack const*>(from) + p);
      });
    } else if constexpr (alignof(T) >= 4) {
      using Word = std::conditional_t<alignof(T) == 4, int, long long>;
      constexpr int words = int(sizeof(T)) / int(sizeof(Word));
      UPSWEEP_IMPL_UNROLL_COPIES
      for (int i = lane_index(); i < count * words; i += warp_size) {
        start_copy_to_shared<sizeof(Word)>(reinterpret_cast<Word*>(to) + i,
                                           reinterpret_cast<Word const*>(from) + i);
      }
    } else {
      return false;
    }
    return true;
  }
};

/// Each warp can then use the items that it has loaded.
__device__ inline void finish_loads() {
  finish_copies_to_shared();
  sync_warp();
}

}  // namespace Upsweep::Impl
