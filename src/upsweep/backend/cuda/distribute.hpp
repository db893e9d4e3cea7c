#pragma once

// A block takes a chunk, tile by tile. It sorts a tile by digit in shared memory, so that items
// with the same digit leave together.

#include <upsweep/backend/cuda/block.hpp>
#include <upsweep/backend/cuda/launch.hpp>
#include <upsweep/backend/jobs/distribute.hpp>

namespace Upsweep::Impl {

static_assert(CudaTuning::threads == 1 << max_digit_bits, "a thread looks after one digit");

constexpr int64_t digit_chunk_items(CudaBackend) { return CudaTuning::digit_chunk_items; }

template <class Job>
__global__ void __launch_bounds__(CudaTuning::threads)
    count_digits(Job const job, DigitTable const table) {
  constexpr int batch = 16;
  __shared__ int counts[CudaTuning::threads];
  int const thread = int(threadIdx.x);
  int64_t const first = blockIdx.x * table.chunk_items;
  int const count = int(max(min(job.size() - first, table.chunk_items), int64_t(0)));
  counts[thread] = 0;
  __syncthreads();
  for (int j = thread; j < count; j += batch * CudaTuning::threads) {
    int digits[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      // Rereading the last item, in place of a branch, lets the loads go out together.
      digits[k] = job.digit(job.in(first + min(j + k * CudaTuning::threads, count - 1)));
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      if (j + k * CudaTuning::threads < count && digits[k] >= 0) atomicAdd(&counts[digits[k]], 1);
    }
  }
  __syncthreads();
  if (thread < 1 << job.bits) table(thread, blockIdx.x) = counts[thread];
}

/// The lanes that have the same digit as this one, which is not negative.
__device__ inline unsigned lanes_with(int digit) {
  unsigned lanes = __ballot_sync(whole_warp, digit >= 0);
#pragma unroll
  for (int bit = 0; bit < max_digit_bits; ++bit) {
    // The compiler would test the bit twice.
    asm("{ .reg .pred set; .reg .b32 votes;"
        "and.b32 votes, %1, %2; setp.ne.u32 set, votes, 0;"
        "vote.sync.ballot.b32 votes, set, 0xffffffff;"
        "@!set not.b32 votes, votes; and.b32 %0, %0, votes; }"
        : "+r"(lanes)
        : "r"(digit), "r"(1 << bit));
  }
  return lanes;
}

template <class Job>
__global__ void __launch_bounds__(CudaTuning::threads, CudaTuning::digit_blocks)
    place_digits(Job const job, DigitTable const table) {
  using T = ValueOf<Job>;
  constexpr int items = sizeof(T) <= 8 ? 16 : sizeof(T) <= 16 ? 8 : 4;
  constexpr int tile_items = items * CudaTuning::threads;
  __shared__ SharedArray<T, tile_items> tile;
  __shared__ int starts[block_warps][CudaTuning::threads];  // in the tile, by warp and digit
  __shared__ int64_t shifts[CudaTuning::threads];           // from the tile to `out`, by digit
  __shared__ int warp_totals[block_warps];
  int const thread = int(threadIdx.x);
  int const lane = lane_index();
  int* const own_starts = starts[warp_index()];

  int64_t next = thread < 1 << job.bits ? table(thread, blockIdx.x) : 0;
  int64_t const end = min((blockIdx.x + 1) * table.chunk_items, job.size());
  for (int64_t first = blockIdx.x * table.chunk_items; first < end; first += tile_items) {
    int const count = int(min(end - first, int64_t(tile_items)));
    int const own = warp_index() * warp_size * items + lane;
    SharedArray<T, items> held;
#pragma unroll
    for (int k = 0; k < items; ++k) held[k] = job.in(first + min(own + k * warp_size, count - 1));
#pragma unroll
    for (int d = 0; d < CudaTuning::threads; d += warp_size) own_starts[d + lane] = 0;
    __syncwarp();

    int ranks[items];  // among the warp's items with that digit; -1 if dropped
#pragma unroll
    for (int k = 0; k < items; ++k) {
      int const digit = own + k * warp_size < count ? job.digit(held[k]) : -1;
      unsigned const peers = lanes_with(digit);
      int const before = __popc(peers & ((1U << lane) - 1));
      ranks[k] = digit >= 0 ? own_starts[digit] + before : -1;
      __syncwarp();
      if (digit >= 0 && peers >> lane == 1) own_starts[digit] = ranks[k] + 1;
      __syncwarp();
    }
    __syncthreads();

    int total = 0;
#pragma unroll
    for (int w = 0; w < block_warps; ++w) total += starts[w][thread];
    int const scanned = warp_scan(total, Sum{}, warp_size);
    if (lane == warp_size - 1) warp_totals[warp_index()] = scanned;
    __syncthreads();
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
    __syncthreads();

#pragma unroll
    for (int k = 0; k < items; ++k) {
      if (ranks[k] >= 0) tile[own_starts[job.digit(held[k])] + ranks[k]] = held[k];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < items; ++k) {
      int const j = k * CudaTuning::threads + thread;
      if (j >= kept) break;
      T const item = tile[j];
      job.out(shifts[job.digit(item)] + j, item);
    }
  }
}

template <bool Places, class Job>
void walk_chunks(CudaBackend, Kokkos::Cuda const& exec, Job const& job, DigitTable const& table) {
  if constexpr (Places) {
    launch("Upsweep::cuda::place digits", exec, place_digits<Job>, table.chunks, job, table);
  } else {
    launch("Upsweep::cuda::count digits", exec, count_digits<Job>, table.chunks, job, table);
  }
}

}  // namespace Upsweep::Impl
