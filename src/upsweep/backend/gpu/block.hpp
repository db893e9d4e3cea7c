// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The scan over the threads of a block, which the look-back extends over all blocks.

#include <upsweep/backend/gpu/look_back.hpp>

namespace Upsweep::Impl {

inline constexpr int block_warps = GpuTuning::threads / warp_size;

__device__ inline int64_t warp_in_grid() {
  return int64_t(block_index()) * block_warps + warp_index();
}

/// An array for shared memory, where nothing may have a constructor.
template <class T, int N>
struct SharedArray {
  alignas(alignof(T) > 16 ? alignof(T) : 16) unsigned char bytes[N * sizeof(T)];

  __device__ T& operator[](int i) { return reinterpret_cast<T*>(bytes)[i]; }
};

/// The sum of the `value`s of the earlier threads of the block, and that of all.
struct BlockSum {
  int before, all;
};

/// All threads make the call, which is a barrier.
__device__ inline BlockSum block_sum(int value) {
  UPSWEEP_IMPL_SHARED(warp_sums, int[block_warps]);
  int const scanned = warp_scan(value, Sum{}, warp_size);
  sync_block();  // the last call's sums have been read
  if (lane_index() == warp_size - 1) warp_sums[warp_index()] = scanned;
  sync_block();
  BlockSum sum{scanned - value, 0};
#pragma unroll
  for (int w = 0; w < block_warps; ++w) {
    if (w < warp_index()) sum.before += warp_sums[w];
    sum.all += warp_sums[w];
  }
  return sum;
}

struct Idle {
  __device__ void operator()() const {}
};

/// Gives a block its tile, and each of its threads a prefix across the whole kernel. All threads
/// make each call, and each call is a barrier. A block takes one tile: persistent blocks are
/// slower, since every tile waits for the earlier tile that took longest from its ticket to its
/// aggregate. For a `RealSum` that must not step down, the sums of all levels are `Nested`.
template <class T, bool Nested = false>
class GridScan {
  static constexpr int warps = block_warps;

  struct Shared {
    Ticket ticket;
    SharedArray<T, warps> warp_sums;
    SharedArray<T, max_look_back_levels*(Nested ? level_bits : 1)> level_sums;
  };

 public:
  __device__ explicit GridScan(LookBack<T> const& look_back) : look_back_(look_back) {
    if (thread_index() == 0) shared().ticket = look_back.draw_ticket();
    sync_block();
    ticket_ = shared().ticket;
  }

  __device__ int64_t tile() const { return ticket_.tile; }
  __device__ bool in_last_tile() const { return look_back_.is_last(ticket_); }

  /// Leaves earlier tiles out of this tile's prefixes, so that it does not wait for them.
  __device__ void stay_in_tile() { looks_back_ = false; }

  /// For a tile that needs no prefix, in place of the calls below: one warp posts `aggregate()`.
  /// This is no barrier.
  template <class Op, class Aggregate>
  __device__ void post_alone(Op const& op, Aggregate const& aggregate) const {
    if (warp_index() == warps - 1) look_back_.template post<Nested>(ticket_, aggregate(), op);
  }

  /// The fold of `seed` and of the `value`s of all earlier threads, of which only the first
  /// `active` have one in this tile. With `wanted = false`, the tile only serves later ones.
  template <class Op>
  __device__ Maybe<T> prefix(T const& value, int active, Op const& op, Maybe<T> const& seed,
                             bool wanted = true) {
    int const lanes = min(active - warp_index() * warp_size, warp_size);
    T const scanned = warp_scan(value, op, lanes);
    Maybe<T> result = prefix_of_warps(scanned, active, op, seed, wanted);
    T const earlier = shuffle_up(scanned, 1);
    if (wanted && lane_index() > 0 && lane_index() < lanes) append(op, result, earlier);
    return result;
  }

  /// The same for one `value` from each warp, which its last active thread holds. Each warp
  /// calls `meanwhile()` while the posts of earlier tiles are on their way.
  template <class Op, class Work = Idle>
  __device__ Maybe<T> prefix_of_warps(T const& value, int active, Op const& op, Maybe<T> result,
                                      bool wanted = true, Work const& meanwhile = {}) {
    exchange(value, active, op, wanted, meanwhile);
    if (!wanted || warp_index() * warp_size >= active) return result;
#pragma unroll 1
    for (int level = looks_back_ ? look_back_.levels() - 1 : -1; level >= 0; --level) {
      if (look_back_.has_siblings(ticket_, level)) append(op, result, shared().level_sums[level]);
    }
    if (warp_index() > 0) append(op, result, shared().warp_sums[warp_index() - 1]);
    return result;
  }

  /// For nested sums. Turns the sums within the warp, `before` a thread and `through` it, into
  /// those across the kernel.
  template <class Op>
  __device__ void nest(T& before, T& through, int active, Op const& op, bool wanted = true) {
    exchange(through, active, op, wanted, Idle{});
    if (!wanted || warp_index() * warp_size >= active) return;
    auto const prepend = [&](T const earlier) {
      before = op(earlier, before);
      through = op(earlier, through);
    };
    if (warp_index() > 0) prepend(shared().warp_sums[warp_index() - 1]);
#pragma unroll 1
    for (int level = 0; level < look_back_.levels(); ++level) {
      if (!look_back_.has_siblings(ticket_, level)) continue;
#pragma unroll
      for (int bit = 0; bit < level_bits; ++bit) {
        prepend(shared().level_sums[level * level_bits + bit]);
      }
    }
  }

 private:
  /// Scans the warps' values, posts the tile's, and if they are `wanted` reads the earlier tiles'.
  template <class Op, class Work>
  __device__ __forceinline__ void exchange(T const& value, int active, Op const& op, bool wanted,
                                           Work const& meanwhile) {
    auto& warp_sums = shared().warp_sums;
    int const active_warps = (active + warp_size - 1) / warp_size;
    if (lane_index() == min(active - warp_index() * warp_size, warp_size) - 1) {
      warp_sums[warp_index()] = value;
    }
    sync_block();
    // The last warp posts while the others read the levels, which they share out.
    if (warp_index() == warps - 1) {
      T scanned = warp_sums[Nested ? 0 : lane_index() % warps];
      if constexpr (Nested) {
#pragma unroll
        for (int w = 1; w < warps; ++w) {
          T const next = warp_sums[w];
          if (w <= lane_index() && w < active_warps) scanned = op(scanned, next);
        }
      } else {
        scanned = warp_scan<warps>(scanned, op, active_warps);
      }
      sync_warp();
      if (lane_index() < warps) warp_sums[lane_index()] = scanned;
      look_back_.template post<Nested>(ticket_, shuffle_from(scanned, active_warps - 1), op);
    }
    meanwhile();
    constexpr int readers = warps - 1;
#pragma unroll
    for (int first = 0; first < max_look_back_levels; first += readers) {
      int const level = first + warp_index();
      bool const reads = readers >= max_look_back_levels || warp_index() < readers;
      if (wanted && looks_back_ && reads && level < look_back_.levels() &&
          look_back_.has_siblings(ticket_, level)) {
        if (std::is_same_v<Work, Idle> && first == 0 && look_back_.levels() > 2) {
          pause_lane<GpuTuning::first_poll_ns>();
        }
        read_level(level, op);
      }
    }
    if (wanted) sync_block();
  }

  /// Waits for the earlier tiles' posts at one level, and shares their fold with the block.
  template <class Op>
  __device__ __forceinline__ void read_level(int level, Op const& op) {
    auto& level_sums = shared().level_sums;
    if constexpr (Nested) {
      bool const keeps = lane_index() == look_back_.place_among_siblings(ticket_, level);
      look_back_.nest_siblings(ticket_, level, op, [&](int bit, T const& sum) {
        if (keeps) level_sums[level * level_bits + bit] = sum;
      });
    } else {
      T const siblings = look_back_.siblings(ticket_, level, op);
      if (lane_index() == 0) level_sums[level] = siblings;
    }
  }

  __device__ static Shared& shared() {
    UPSWEEP_IMPL_SHARED(storage, Shared);
    return storage;
  }

  LookBack<T> const& look_back_;
  Ticket ticket_{};
  bool looks_back_ = true;
};

}  // namespace Upsweep::Impl
