#pragma once

#include <upsweep/backend/cuda/board.hpp>

namespace Upsweep::Impl {

/// An array for shared memory, where nothing may have a constructor.
template <class T, int N>
struct SharedArray {
  alignas(alignof(T) > 16 ? alignof(T) : 16) unsigned char bytes[N * sizeof(T)];

  __device__ T& operator[](int i) { return reinterpret_cast<T*>(bytes)[i]; }
};

/// Gives a block its tile, and each of its threads a prefix across the whole kernel. All threads
/// make each call, and each call is a barrier. A block takes one tile: persistent blocks are
/// slower, since every tile waits for the earlier tile that took longest from its ticket to its
/// aggregate.
template <class T>
class GridScan {
  static constexpr int warps = CudaTuning::threads / warp_size;

  struct Shared {
    Ticket ticket;
    SharedArray<T, warps> warp_sums;
    SharedArray<Maybe<T>, max_board_levels> level_sums;
  };

 public:
  __device__ explicit GridScan(Board<T> const& board) : board_(board) {
    if (threadIdx.x == 0) shared().ticket = board.draw_ticket();
    __syncthreads();
    ticket_ = shared().ticket;
  }

  __device__ int64_t tile() const { return ticket_.tile; }
  __device__ bool in_last_tile() const { return board_.is_last(ticket_); }

  /// The fold of `seed` and of the `value`s of all earlier threads, of which only the first
  /// `active` have one in this tile. With `wanted = false`, the tile only serves later ones.
  template <class Op>
  __device__ Maybe<T> prefix(T const& value, int active, Op const& op, Maybe<T> const& seed,
                             bool wanted = true) {
    int const lanes = min(active - warp_index() * warp_size, warp_size);
    T const scanned = warp_scan(value, op, lanes);
    if (lane_index() == lanes - 1) shared().warp_sums[warp_index()] = scanned;
    Maybe<T> result = warp_prefix((active + warp_size - 1) / warp_size, op, seed, wanted);
    T const earlier = shuffle_up(scanned, 1);
    if (wanted && lane_index() > 0 && lane_index() < lanes) append(op, result, earlier);
    return result;
  }

  /// The fold of `seed` and of the `value`s of all earlier warps, each of which has one.
  template <class Op>
  __device__ Maybe<T> prefix_of_warps(T const& value, Op const& op, Maybe<T> const& seed) {
    if (lane_index() == 0) shared().warp_sums[warp_index()] = value;
    return warp_prefix(warps, op, seed, true);
  }

 private:
  __device__ static Shared& shared() {
    __shared__ Shared storage;
    return storage;
  }

  template <class Op>
  __device__ Maybe<T> warp_prefix(int active_warps, Op const& op, Maybe<T> result, bool wanted) {
    auto& warp_sums = shared().warp_sums;
    auto& level_sums = shared().level_sums;
    __syncthreads();
    // The last warp posts while the others each read a level.
    if (warp_index() == warps - 1) {
      T aggregate = warp_sums[0];
      for (int w = 1; w < active_warps; ++w) aggregate = op(aggregate, warp_sums[w]);
      board_.post(ticket_, aggregate, op);
    }
    if (!wanted) return result;
    for (int level = warp_index(); level < board_.levels(); level += warps) {
      Maybe<T> const siblings = board_.siblings(ticket_, level, op);
      if (lane_index() == 0) level_sums[level] = siblings;
    }
    __syncthreads();
    if (warp_index() >= active_warps) return result;
    for (int level = board_.levels() - 1; level >= 0; --level)
      append(op, result, level_sums[level]);
    for (int w = 0; w < warp_index(); ++w) append(op, result, warp_sums[w]);
    return result;
  }

  Board<T> const& board_;
  Ticket ticket_{};
};

}  // namespace Upsweep::Impl
