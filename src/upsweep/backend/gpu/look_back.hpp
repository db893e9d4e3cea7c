// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How the tiles of a single-pass kernel learn the fold of all earlier tiles. It is Merrill and
// Garland's decoupled look-back ("Single-pass Parallel Prefix Scan with Decoupled Look-back",
// 2016), over a tree in place of a list.
//
// Each tile posts its aggregate in a status array, as a leaf of a tree whose nodes have a child for
// each lane of a warp. The last tile under a node posts that node. A tile's prefix is then the fold
// of the left siblings of its ancestors, which takes one warp-wide read for each level.
//
// The paper's look-back stops at whichever prefix happens to be ready. Here the grouping is fixed,
// so floating-point results repeat, and errors grow only as log n. No tile waits for another's
// prefix, so there is no chain of waits along the array.

#include <bit>
#include <upsweep/backend/gpu/tuning.hpp>
#include <upsweep/backend/gpu/warp.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

/// Each level of the tree takes so many bits of a tile's index, of which there are 31.
inline constexpr int level_bits = std::countr_zero(unsigned(warp_size));
inline constexpr int max_look_back_levels = (31 + level_bits - 1) / level_bits;

/// A block's place in its kernel.
struct Ticket {
  unsigned tile;
  unsigned launch;  // marks this kernel's posts; never 0
};

template <class T>
class LookBack {
  // Each word carries 32 bits of the value and the launch, so it is valid alone and needs no fence.
  using Word = unsigned long long;
  static constexpr int words = Words<T>::count;
  static constexpr int step = words % 2 == 0 ? 2 : 1;
  /// The tile status starts with a cache line that is only for the tickets.
  static constexpr int header = 16;

 public:
  LookBack(Context<GpuSpace>& context, int64_t tiles) : tiles_(static_cast<unsigned>(tiles)) {
    for (int64_t last = tiles - 1; last > 0; last >>= level_bits) ++levels_;
    if (levels_ == 0) return;
    status_ = static_cast<Word*>(
        context.tile_status((header + first_node(levels_) * words) * sizeof(Word)));
  }

  __device__ int levels() const { return levels_; }
  __device__ bool is_last(Ticket ticket) const { return ticket.tile == tiles_ - 1; }

  /// No vendor promises to start blocks in order. Tiles go to blocks in the order in which they do
  /// start, so a block only ever waits for blocks that are running. Launches are counted on the
  /// device, so that a captured graph can be replayed.
  __device__ Ticket draw_ticket() const {
    if (levels_ == 0) return {0, 1};
    Word const drawn = fetch_add_relaxed(status_, Word(1));
    Ticket const ticket{unsigned(drawn), unsigned(drawn >> 32) + 1};
    Word const next_launch = Word(ticket.launch) << 32;
    if (is_last(ticket)) store_relaxed<1>(status_, &next_launch);
    return ticket;
  }

  /// Posts the tile's aggregate, and the nodes that it completes. Called by a whole warp.
  template <bool Nested, class Op>
  __device__ void post(Ticket ticket, T aggregate, Op const& op) const {
    if (is_last(ticket)) return;
#pragma unroll 1
    for (int level = 0;; ++level) {
      if (lane_index() == 0) write(ticket, level, ancestor(ticket, level), aggregate);
      if (ancestor(ticket, level) % warp_size != warp_size - 1) return;
      if constexpr (Nested) {
        nest_siblings(ticket, level, op,
                      [&](int, T const& sum) { aggregate = op(sum, aggregate); });
        aggregate = shuffle_from(aggregate, warp_size - 1);
      } else {
        aggregate = op(siblings(ticket, level, op), aggregate);
      }
    }
  }

  __device__ static bool has_siblings(Ticket ticket, int level) {
    return ancestor(ticket, level) % warp_size > 0;
  }

  /// Waits for the left siblings of the tile's ancestor at `level`, which has some, and folds them.
  /// Called by a whole warp.
  template <class Op>
  __device__ T siblings(Ticket ticket, int level, Op const& op) const {
    int const count = place_among_siblings(ticket, level);
    return shuffle_from(warp_scan(await_siblings(ticket, level, blank<T>()), op, count), count - 1);
  }

  /// The same for a `RealSum`, whose siblings must nest. They fall into an aligned group for each
  /// bit of their count. The lane with that count as its index gets `take(bit, sum of the group)`,
  /// from the lowest bit up, and a neutral sum for a bit that is not set.
  template <class Op, class Take>
  __device__ void nest_siblings(Ticket ticket, int level, Op const& op, Take const& take) const {
    T sum = await_siblings(ticket, level, neutral<T>());
#pragma unroll
    for (int bit = 0; bit < level_bits; ++bit) {
      T const other = shuffle_xor(sum, 1 << bit);
      bool const is_upper = (lane_index() >> bit & 1) != 0;
      take(bit, is_upper ? other : neutral<T>());
      sum = is_upper ? op(other, sum) : op(sum, other);
    }
  }

  __device__ static int place_among_siblings(Ticket ticket, int level) {
    return int(ancestor(ticket, level) % warp_size);
  }

  /// For the kernel after the one that posted: the fold of all tiles before `tile > 0`. Called by a
  /// whole warp.
  template <class Op>
  __device__ T fold_before(int64_t tile, Op const& op) const {
    Ticket const ticket{unsigned(tile), unsigned(*status_ >> 32)};
    Maybe<T> fold;
#pragma unroll 1
    for (int level = levels_ - 1; level >= 0; --level) {
      if (has_siblings(ticket, level)) append(op, fold, siblings(ticket, level, op));
    }
    return fold.value;
  }

 private:
  __device__ static unsigned ancestor(Ticket ticket, int level) {
    return ticket.tile >> (level * level_bits);
  }

  /// The lane's left sibling of the tile's ancestor; `none` in the other lanes.
  __device__ T await_siblings(Ticket ticket, int level, T const& none) const {
    int const count = place_among_siblings(ticket, level);
    if (lane_index() >= count) return none;
    return await(ticket, level, ancestor(ticket, level) - count + lane_index());
  }

  // Each level starts on a multiple of the fan-out, so that siblings share cache lines. All above
  // the leaves have the same room.
  __host__ __device__ std::size_t first_node(int level) const {
    unsigned const leaves = (tiles_ | (warp_size - 1)) + 1;
    unsigned const nodes = (tiles_ / warp_size | (warp_size - 1)) + 1;
    return level == 0 ? 0 : leaves + (level - 1) * nodes;
  }

  __device__ Word* slot(int level, unsigned node) const {
    return status_ + header + (first_node(level) + node) * words;
  }

  // Every running block polls the same few lines, so words move in pairs where they can.
  __device__ void write(Ticket ticket, int level, unsigned node, T const& value) const {
    Word* const to = slot(level, node);
    Words<T> const parts(value);
    Word word[words];
#pragma unroll
    for (int k = 0; k < words; ++k) word[k] = Word(ticket.launch) << 32 | parts.word[k];
#pragma unroll
    for (int k = 0; k < words; k += step) store_relaxed<step>(to + k, word + k);
  }

  __device__ T await(Ticket ticket, int level, unsigned node) const {
    Word const* const from = slot(level, node);
    for (;;) {
      Word word[words];
#pragma unroll
      for (int k = 0; k < words; k += step) load_relaxed<step>(from + k, word + k);
      Words<T> parts;
      bool posted = true;
#pragma unroll
      for (int k = 0; k < words; ++k) {
        parts.word[k] = unsigned(word[k]);
        posted &= unsigned(word[k] >> 32) == ticket.launch;
      }
      if (posted) return parts.value();
      pause_lane<GpuTuning::poll_interval_ns>();
    }
  }

  Word* status_ = nullptr;
  unsigned tiles_;
  int levels_ = 0;
};

}  // namespace Upsweep::Impl
