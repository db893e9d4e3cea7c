// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A thread for each point, in two stages. It first searches, and holds the words of bits that have
// pairs. Then all lanes of a warp write their rows in step, so no lane idles while another has a
// fuller word. Where a row's entries lie side by side, they go through a tile in shared memory,
// which the warp writes out transposed.

#include <upsweep/backend/gpu/block.hpp>
#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/jobs/pairs.hpp>

namespace Upsweep::Impl {

/// The pairs that a thread has found and not yet written.
struct HeldPairs {
  struct alignas(8) Word {
    int first;
    std::uint32_t bits;
  };

  Word* words;
  Word open = {0, 0};

  /// The next candidate. There must be one.
  __device__ __forceinline__ int take() {
    if (open.bits == 0) open = *words++;
    int const candidate = open.first + lowest_bit(open.bits);
    open.bits &= open.bits - 1;
    return candidate;
  }
};

/// Each lane writes `count` entries from `next()` to consecutive places.
template <class Index, class Next>
__device__ __forceinline__ void write_transposed(Index* to, int count, Next const& next) {
  constexpr int width = GpuTuning::pair_tile_entries;
  // The spare column spreads the lanes over the banks.
  UPSWEEP_IMPL_SHARED(tile, Index[GpuTuning::threads][width + 1]);
  UPSWEEP_IMPL_SHARED(rows, Index * [GpuTuning::threads]);
  UPSWEEP_IMPL_SHARED(counts, int[GpuTuning::threads]);
  auto const thread = int(thread_index());
  rows[thread] = to;
  counts[thread] = count;
  int const longest = warp_max(count);
  int const column = lane_index() % width;
  int const first_row = warp_index() * warp_size + lane_index() / width;
  for (int done = 0; done < longest; done += width) {
    for (int k = 0; k < width && done + k < count; ++k) tile[thread][k] = next();
    sync_warp();
    for (int step = 0; step < width; ++step) {
      int const r = first_row + step * (warp_size / width);
      if (done + column < counts[r]) rows[r][done + column] = tile[r][column];
    }
    sync_warp();
  }
}

template <class Job>
__global__ __launch_bounds__(GpuTuning::threads) void write_pairs(Job const job) {
  using Index = typename Job::Index;
  int64_t const point = int64_t(block_index()) * GpuTuning::threads + thread_index();
  bool const has_row = point < job.rows;
  int const i = has_row ? int(point) : 0;
  HeldPairs::Word words[GpuTuning::held_pair_words];
  RowSpan<Index> row{};
  int64_t written = 0, found = 0;
  if (has_row) {
    row = job.out.row(i);
    int held = 0;
    job.search(i, [&](int first, std::uint32_t bits, Image const& image) {
      // In a crowd, a thread writes all but its last words alone.
      if (held == GpuTuning::held_pair_words) {
        for (int w = 0; w < held; written += bits_in(words[w++].bits)) {
          job.append(i, row, written, words[w].first, words[w].bits, image);
        }
        held = 0;
      }
      words[held++] = {first, bits};
      found += bits_in(bits);
    });
  }

  auto const count = int(Kokkos::max<int64_t>(Kokkos::min(found, row.room) - written, 0));
  Index* const to = count > 0 ? row.items + written * row.stride : nullptr;
  HeldPairs pairs{words};
  auto const next = [&] { return job.entry(i, job.search.cells.candidates.index(pairs.take())); };
  if (job.out.has_contiguous_rows()) {
    write_transposed(to, count, next);
  } else {
    for (int k = 0; k < count; ++k) to[k * row.stride] = next();
  }
  if (has_row) job.out.finish(i, found);
}

/// A held word has no room for its image, so a job with shifts takes the portable kernel.
template <class Search, class Out, class Stored>
void pairs_kernel(GpuBackend, GpuSpace const& exec,
                  PairJob<Search, Out, Stored, Absent> const& job) {
  if (job.rows == 0) return;
  launch("Upsweep::gpu::pairs", exec, write_pairs<PairJob<Search, Out, Stored, Absent>>,
         ceil_div(job.rows, GpuTuning::threads), job);
}

}  // namespace Upsweep::Impl
