// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A GPU on one CPU thread. Each lane is a fiber, which runs until it waits for other lanes. A
// seeded scheduler picks which blocks are resident, and which warp and lanes go next. So a kernel
// that relies on an order that the hardware does not promise fails, and fails again with the same
// seed.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace Fibers {

inline constexpr int max_lanes = 64;

/// What the lanes of a warp brought to their last meeting.
struct Meeting {
  std::uint64_t votes;
  unsigned words[max_lanes];
};

/// Of the running fiber.
inline unsigned thread = 0;
inline unsigned block = 0;

/// Starts the sequence of schedules again.
void reseed(std::uint64_t seed);

/// Runs `kernel()` in every thread of every block. It aborts if they wait for each other forever.
void run_grid(unsigned blocks, unsigned threads, int warp_size,
              std::function<void()> const& kernel);

/// Waits for the lanes of the warp that have not returned. They must all come for the same
/// `reason`.
Meeting const& meet_warp(int reason, unsigned word, bool vote);

/// Waits for the threads of the block that have not returned. Returns whether all voted true.
bool meet_block(bool vote);

/// Lets others run.
void pause();

/// The block's own memory under a `key`. It starts as rubbish, and is an allocation of its own, so
/// that AddressSanitizer guards it.
void* shared_memory(void const* key, std::size_t bytes, std::size_t alignment);

/// A copy that takes place only in `finish_copies`.
void start_copy(void* to, void const* from, std::size_t bytes);
void finish_copies();

/// For the copy of the kernels in which scripts/check-gpu-kernels plants faults.
bool has_fault(std::string_view name);

}  // namespace Fibers
