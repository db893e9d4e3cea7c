// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// One pass of a radix sort, in two kernels with a scan between them. The first counts the digits of
// each block's chunk. The second takes the chunk tile by tile, and sorts a tile by digit in shared
// memory, so that items with the same digit leave together. A warp ranks its items with ballots, as
// in Onesweep (Adinets and Merrill, 2022), which keeps them in order.

#include <upsweep/backend/gpu/block.hpp>
#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/jobs/distribute.hpp>

namespace Upsweep::Impl {

static_assert(GpuTuning::threads == 1 << max_digit_bits, "a thread looks after one digit");

constexpr int64_t digit_chunk_items(GpuBackend) { return GpuTuning::digit_chunk_items; }

template <class Job>
__global__ void __launch_bounds__(GpuTuning::threads)
    count_digits(Job const job, DigitTable const table) {
  constexpr int batch = 16;
  UPSWEEP_IMPL_SHARED(counts, int[GpuTuning::threads]);
  int const thread = int(thread_index());
  int64_t const first = block_index() * table.chunk_items;
  int const count = int(max(min(job.size() - first, table.chunk_items), int64_t(0)));
  counts[thread] = 0;
  sync_block();
  for (int j = thread; j < count; j += batch * GpuTuning::threads) {
    int digits[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      // Rereading the last item, in place of a branch, lets the loads go out together.
      digits[k] = job.digit(job.in(first + min(j + k * GpuTuning::threads, count - 1)));
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      if (j + k * GpuTuning::threads < count && digits[k] >= 0)
        fetch_add_relaxed(&counts[digits[k]], 1);
    }
  }
  sync_block();
  if (thread < 1 << job.bits) table(thread, block_index()) = counts[thread];
}

/// The lanes that have the same digit as this one, which is not negative.
__device__ inline LaneMask lanes_with(int digit) {
  LaneMask lanes = ballot(digit >= 0);
#pragma unroll
  for (int bit = 0; bit < max_digit_bits; ++bit) lanes = lanes_that_agree(lanes, digit, bit);
  return lanes;
}

template <class Job>
__global__ void UPSWEEP_IMPL_LAUNCH_BOUNDS(GpuTuning::threads, GpuTuning::digit_blocks)
    place_digits(Job const job, DigitTable const table) {
  using T = ValueOf<Job>;
  constexpr int items = sizeof(T) <= 8 ? 16 : sizeof(T) <= 16 ? 8 : 4;
  constexpr int tile_items = items * GpuTuning::threads;
  UPSWEEP_IMPL_SHARED(tile, SharedArray<T, tile_items>);
  UPSWEEP_IMPL_SHARED(starts,
                      int[block_warps][GpuTuning::threads]);  // in the tile, by warp and digit
  UPSWEEP_IMPL_SHARED(shifts, int64_t[GpuTuning::threads]);   // from the tile to `out`, by digit
  UPSWEEP_IMPL_SHARED(warp_totals, int[block_warps]);
  int const thread = int(thread_index());
  int const lane = lane_index();
  int* const own_starts = starts[warp_index()];

  int64_t next = thread < 1 << job.bits ? table(thread, block_index()) : 0;
  int64_t const end = min((block_index() + 1) * table.chunk_items, job.size());
  for (int64_t first = block_index() * table.chunk_items; first < end; first += tile_items) {
    int const count = int(min(end - first, int64_t(tile_items)));
    int const own = warp_index() * warp_size * items + lane;
    SharedArray<T, items> held;
#pragma unroll
    for (int k = 0; k < items; ++k) held[k] = job.in(first + min(own + k * warp_size, count - 1));
#pragma unroll
    for (int d = 0; d < GpuTuning::threads; d += warp_size) own_starts[d + lane] = 0;
    sync_warp();

    int ranks[items];  // among the warp's items with that digit; -1 if dropped
#pragma unroll
    for (int k = 0; k < items; ++k) {
      int const digit = own + k * warp_size < count ? job.digit(held[k]) : -1;
      LaneMask const peers = lanes_with(digit);
      int const before = count_bits(peers & lanes_below());
      ranks[k] = digit >= 0 ? own_starts[digit] + before : -1;
      sync_warp();
      if (digit >= 0 && peers >> lane == 1) own_starts[digit] = ranks[k] + 1;
      sync_warp();
    }
    sync_block();

    int total = 0;
#pragma unroll
    for (int w = 0; w < block_warps; ++w) total += starts[w][thread];
    int const scanned = warp_scan(total, Sum{}, warp_size);
    if (lane == warp_size - 1) warp_totals[warp_index()] = scanned;
    sync_block();
    int start = scanned - total;
    int kept = 0;
#pragma unroll
    for (int w = 0; w < block_warps; ++w) {
      if (w < warp_index()) start += warp_totals[w];
      kept += warp_totals[w];
    }
    shifts[thread] = next - start;
    next += total;
#pragma unroll
    for (int w = 0; w < block_warps; ++w) {
      int const size = starts[w][thread];
      starts[w][thread] = start;
      start += size;
    }
    sync_block();

#pragma unroll
    for (int k = 0; k < items; ++k) {
      if (ranks[k] >= 0) tile[own_starts[job.digit(held[k])] + ranks[k]] = held[k];
    }
    sync_block();
#pragma unroll
    for (int k = 0; k < items; ++k) {
      int const j = k * GpuTuning::threads + thread;
      if (j >= kept) break;
      T const item = tile[j];
      job.out(shifts[job.digit(item)] + j, item);
    }
  }
}

template <bool Places, class Job>
void walk_chunks(GpuBackend, GpuSpace const& exec, Job const& job, DigitTable const& table) {
  if constexpr (Places) {
    launch("Upsweep::gpu::place digits", exec, place_digits<Job>, table.chunks, job, table);
  } else {
    launch("Upsweep::gpu::count digits", exec, count_digits<Job>, table.chunks, job, table);
  }
}

}  // namespace Upsweep::Impl
