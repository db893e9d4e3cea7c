// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The memory behind a workspace. Calls take temporary arrays from it as from a stack, and kernels
// take a region for the status of their tiles.
//
// A pool that grows by use has a block for each depth of the stack, since an array that is in use
// cannot move, and one for the tile status. `reserve` is told only a sum, and not how it divides
// among those. So it makes one arena, in which the tile status grows up from the start and the
// stack grows down from the end. Whatever does not fit there goes to the blocks.

#include <algorithm>
#include <upsweep/core/block.hpp>
#include <vector>

namespace Upsweep::Impl {

template <class Exec>
class ScratchPool {
 public:
  /// An array on the stack.
  struct Entry {
    void* data;
    bool is_in_arena;
    std::size_t arena_bytes;
  };

  /// The instance must outlive the pool.
  explicit ScratchPool(Exec const& exec) : exec_(exec), arena_(exec), status_block_(exec) {}

  /// The arena takes an array only if it also has all below it on the stack. So the same work on
  /// fewer items never needs a block that it did not need before.
  Entry push(std::size_t bytes) {
    if (entries_in_blocks_ == 0 && bytes <= arena_.bytes() - status_bytes_ - stack_bytes_) {
      stack_bytes_ += aligned(bytes);
      peak_stack_bytes_ = std::max(peak_stack_bytes_, stack_bytes_);
      ++depth_;
      return {static_cast<std::byte*>(arena_.data()) + (arena_.bytes() - stack_bytes_), true,
              aligned(bytes)};
    }
    while (blocks_.size() <= depth_) blocks_.emplace_back(exec_);
    grow(blocks_[depth_], bytes);
    ++entries_in_blocks_;
    return {blocks_[depth_++].data(), false, 0};
  }

  void pop(Entry const& entry) {
    --depth_;
    stack_bytes_ -= entry.arena_bytes;
    if (!entry.is_in_arena) --entries_in_blocks_;
  }

  /// Memory through which the tiles of one kernel talk. It starts as zeros and holds nothing else,
  /// so a kernel can tell its own messages from earlier ones by a 32-bit launch count, and no call
  /// has to clear it. It is cleared long before that count can wrap.
  void* tile_status(std::size_t bytes) {
    if (grow_status(bytes)) launches_ = max_launches;
    bool const is_in_block = status_block_.bytes() > 0;
    void* const data = is_in_block ? status_block_.data() : arena_.data();
    if (launches_ >= max_launches) {
      Memory<Exec>::zero(exec_, data, is_in_block ? status_block_.bytes() : status_bytes_);
      // A clearing that is captured has not happened.
      if (!is_captured_ || !is_capturing(exec_)) launches_ = 0;
    }
    ++launches_;
    return data;
  }

  /// All that the pool holds. An arena of this size has room for whatever the pool has served.
  std::size_t bytes() const {
    std::size_t sum = arena_.bytes() + aligned(status_block_.bytes());
    for (auto const& block : blocks_) sum += aligned(block.bytes());
    return sum;
  }

  /// If the arena is smaller than `at_least`, replaces all that the pool holds by one new arena,
  /// which is no smaller than what it replaces. The stack must be empty.
  void reserve(std::size_t at_least) {
    if (at_least <= arena_.bytes()) return;
    std::size_t const size = std::max(aligned(at_least), bytes());
    release();
    arena_.reserve(size);
  }

  /// Says that a graph now holds addresses in the pool. They then stay valid as long as it lives.
  void keep_for_graphs() { is_captured_ = true; }

  /// The stack must be empty.
  void release() {
    for (auto& block : blocks_) retire(block);
    blocks_.clear();
    retire(status_block_);
    retire(arena_);
    status_bytes_ = 0;
    peak_stack_bytes_ = 0;
  }

 private:
  static constexpr std::uint32_t max_launches = 1U << 20;

  static std::size_t aligned(std::size_t bytes) {
    return (bytes + scratch_alignment - 1) / scratch_alignment * scratch_alignment;
  }

  void retire(Block<Exec>& block) {
    if (is_captured_ && block.bytes() > 0) retired_.push_back(std::move(block));
    block.release();  // NOLINT(bugprone-use-after-move): a move leaves it empty
  }

  /// Returns whether the block has new memory.
  bool grow(Block<Exec>& block, std::size_t bytes) {
    if (is_captured_ && bytes > block.bytes()) {
      bytes = grown_size(block.bytes(), bytes);
      require_direct_to_allocate(exec_);
      retire(block);
    }
    return block.reserve(bytes);
  }

  /// Returns whether the tile status has new memory. It takes only a part of the arena that the
  /// stack has never used, so that an array which has fitted once always fits.
  bool grow_status(std::size_t bytes) {
    if (status_block_.bytes() > 0 || bytes > arena_.bytes() - peak_stack_bytes_) {
      if (!is_captured_) status_bytes_ = 0;
      return grow(status_block_, bytes);
    }
    if (bytes <= status_bytes_) return false;
    status_bytes_ = aligned(bytes);
    return true;
  }

  Exec const& exec_;

  Block<Exec> arena_;
  std::size_t status_bytes_ = 0;  // in use at its start
  std::size_t stack_bytes_ = 0;   // in use at its end
  std::size_t peak_stack_bytes_ = 0;

  std::vector<Block<Exec>> blocks_;  // by depth
  std::size_t depth_ = 0;
  std::size_t entries_in_blocks_ = 0;

  Block<Exec> status_block_;
  std::uint32_t launches_ = 0;
  bool is_captured_ = false;
  std::vector<Block<Exec>> retired_;
};

}  // namespace Upsweep::Impl
