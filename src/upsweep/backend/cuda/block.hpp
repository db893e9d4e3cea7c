#pragma once

#include <upsweep/backend/cuda/board.hpp>

namespace Upsweep::Impl {

inline constexpr int block_warps = CudaTuning::threads / warp_size;

__device__ inline int64_t warp_in_grid() {
  return int64_t(blockIdx.x) * block_warps + warp_index();
}

/// An array for shared memory, where nothing may have a constructor.
template <class T, int N>
struct SharedArray {
  alignas(alignof(T) > 16 ? alignof(T) : 16) unsigned char bytes[N * sizeof(T)];

  __device__ T& operator[](int i) { return reinterpret_cast<T*>(bytes)[i]; }
};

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
    SharedArray<T, max_board_levels*(Nested ? board_level_bits : 1)> level_sums;
  };

 public:
  __device__ explicit GridScan(Board<T> const& board) : board_(board) {
    if (threadIdx.x == 0) shared().ticket = board.draw_ticket();
    __syncthreads();
    ticket_ = shared().ticket;
  }

  __device__ int64_t tile() const { return ticket_.tile; }
  __device__ bool in_last_tile() const { return board_.is_last(ticket_); }

  /// Leaves earlier tiles out of this tile's prefixes, so that it does not wait for them.
  __device__ void stay_in_tile() { looks_back_ = false; }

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
    for (int level = looks_back_ ? board_.levels() - 1 : -1; level >= 0; --level) {
      if (board_.has_siblings(ticket_, level)) append(op, result, shared().level_sums[level]);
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
    for (int level = 0; level < board_.levels(); ++level) {
      if (!board_.has_siblings(ticket_, level)) continue;
#pragma unroll
      for (int bit = 0; bit < board_level_bits; ++bit) {
        prepend(shared().level_sums[level * board_level_bits + bit]);
      }
    }
  }

 private:
  /// Scans the warps' values, posts the tile's, and if they are `wanted` reads the earlier tiles'.
  template <class Op, class Work>
  __device__ __forceinline__ void exchange(T const& value, int active, Op const& op, bool wanted,
                                           Work const& meanwhile) {
    auto& warp_sums = shared().warp_sums;
    auto& level_sums = shared().level_sums;
    int const active_warps = (active + warp_size - 1) / warp_size;
    if (lane_index() == min(active - warp_index() * warp_size, warp_size) - 1) {
      warp_sums[warp_index()] = value;
    }
    __syncthreads();
    // The last warp posts while the others each read a level.
    static_assert(max_board_levels < warps);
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
      __syncwarp();
      if (lane_index() < warps) warp_sums[lane_index()] = scanned;
      board_.template post<Nested>(ticket_, shuffle_from(scanned, active_warps - 1), op);
    }
    meanwhile();
    if (wanted && looks_back_ && warp_index() < board_.levels() &&
        board_.has_siblings(ticket_, warp_index())) {
      if (std::is_same_v<Work, Idle> && board_.levels() > 2) __nanosleep(CudaTuning::first_poll_ns);
      if constexpr (Nested) {
        bool const keeps = lane_index() == board_.place_among_siblings(ticket_, warp_index());
        board_.nest_siblings(ticket_, warp_index(), op, [&](int bit, T const& sum) {
          if (keeps) level_sums[warp_index() * board_level_bits + bit] = sum;
        });
      } else {
        T const siblings = board_.siblings(ticket_, warp_index(), op);
        if (lane_index() == 0) level_sums[warp_index()] = siblings;
      }
    }
    if (wanted) __syncthreads();
  }
  __device__ static Shared& shared() {
    __shared__ Shared storage;
    return storage;
  }

  Board<T> const& board_;
  Ticket ticket_{};
  bool looks_back_ = true;
};

}  // namespace Upsweep::Impl
