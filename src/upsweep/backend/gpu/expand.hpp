// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns counts into results, evenly spread over the warps, as in Baxter's load-balancing search
// (moderngpu, 2013). A warp holds a group of counts, and emits their results in rounds of one for
// each lane, so that neighbouring lanes emit neighbouring positions.

#include <upsweep/backend/gpu/block.hpp>
#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/gpu/prefetch.hpp>
#include <upsweep/backend/jobs/expand.hpp>
#include <upsweep/backend/portable/for_each.hpp>

namespace Upsweep::Impl {

inline constexpr int lane_counts = expand_group / warp_size;

/// Reads the counts `first`, `first + step`, ..., as 0 past the end.
template <class Job>
__device__ void load_counts(Job const& job, int64_t first, int step, int64_t (&to)[lane_counts]) {
#pragma unroll
  for (int c = 0; c < lane_counts; ++c) {
    int64_t const count = job.counts(min(first + c * step, job.n - 1));
    to[c] = first + c * step < job.n ? count : 0;
  }
}

template <class Counts>
__global__ void __launch_bounds__(GpuTuning::threads) add_counts(GroupSums<Counts> const job) {
  int64_t const group = warp_in_grid();
  if (group * expand_group >= job.n) return;
  int64_t counts[lane_counts];
  load_counts(job, group * expand_group + lane_index(), warp_size, counts);
  unsigned long long sum = 0;
  int64_t bits = 0;
  for (int64_t count : counts) {
    sum += count;
    bits |= count;
  }
  bool const bad = ballot(!job.are_sound(bits)) != 0;
  sum = warp_sum(sum);
  if (lane_index() == 0) job.sums[group] = bad ? -1 : int64_t(sum);
}

template <class Counts>
void sum_groups(GpuBackend, GpuSpace const& exec, GroupSums<Counts> const& job) {
  launch("Upsweep::gpu::sum counts", exec, add_counts<Counts>,
         ceil_div(job.n, expand_group * block_warps), job);
}

/// Emits the results of an item for each lane, from `first` on: each lane searches the others for
/// its result's owner. `start` is their first position; returns the one after them.
template <class Job>
__device__ int64_t emit_by_search(Job const& job, Share const& share, int64_t first,
                                  int64_t start) {
  constexpr int64_t span = 1 << 30;  // positions relative to `base` fit 32 bits
  int64_t const count = first + lane_index() < job.n ? job.counts(first + lane_index()) : 0;
  int64_t const end = start + warp_scan(count, Sum{}, warp_size);
  int64_t const after = shuffle_from(end, warp_size - 1);
  int64_t const stop = min(after, share.end);
  for (int64_t base = max(start, share.begin); base < stop; base += span) {
    int const results = int(min(stop - base, span));
    int const own_end = int(Kokkos::clamp<int64_t>(end - base, 0, +span));
    int64_t const own_start = end - count - base;
    for (int round = 0; round < results; round += warp_size) {
      int const p = round + lane_index();
      int owner = 0;
#pragma unroll
      for (int step = warp_size / 2; step > 0; step /= 2) {
        if (shuffle_from(own_end, owner + step - 1) <= p) owner += step;
      }
      int64_t const k = p - shuffle_from(own_start, owner);
      if (p < results) job.emit(first + owner, k, base + p);
    }
  }
  return after;
}

/// Emits the results of a group, if its counts are small: each lane notes the owner of its items'
/// results in shared memory, which is cheaper than a search. Returns whether it did.
template <class Job>
__device__ bool emit_from_notes(Job const& job, Share const& share, int64_t first, int64_t start,
                                int64_t end) {
  constexpr int most = 8 * expand_group;
  UPSWEEP_IMPL_SHARED(all_notes, unsigned short[block_warps][most]);  // k * expand_group + owner
  unsigned short* const notes = all_notes[warp_index()];
  if (end - start > most) return false;
  int64_t counts[lane_counts];
  load_counts(job, first + lane_index() * lane_counts, 1, counts);
  int own = 0;
  for (int64_t count : counts) own += int(count);
  if (ballot(own > 255) != 0) return false;

  unsigned short* to = notes + warp_scan(own, Sum{}, warp_size) - own;
#pragma unroll
  for (int c = 0; c < lane_counts; ++c) {
    int const note = lane_index() * lane_counts + c;
    int const count = int(counts[c]);
#pragma unroll 1
    for (int k = 0; k < count; k += 4) {
#pragma unroll
      for (int u = 0; u < 4; ++u) {
        if (k + u < count) to[k + u] = note + (k + u) * int(expand_group);
      }
    }
    to += count;
  }
  sync_warp();
  auto const emit = [&](int p) {
    unsigned const note = notes[p];
    job.emit(first + note % expand_group, note / expand_group, start + p);
  };
  // After a short first round, rounds start on a multiple of the warp's size.
  int const begin = int(max(share.begin - start, int64_t(0)));
  int const stop = int(min(end, share.end) - start);
  int p = begin + lane_index() - int((start + begin) & (warp_size - 1));
  if (p >= begin && p < stop) emit(p);
#pragma unroll 4
  for (p += warp_size; p < stop; p += warp_size) emit(p);
  sync_warp();
  return true;
}

template <class Job>
__global__ void __launch_bounds__(GpuTuning::threads)
    expand_groups(Job const job, Share const* const shares) {
  Share const share = shares[warp_in_grid()];
  for (int64_t group = share.group; group < share.last; ++group) {
    int64_t const first = group * expand_group;
    if (lane_index() == 0 && first + 2 * expand_group <= job.n) {
      prefetch_items(job.counts, first + expand_group, expand_group);
    }
    int64_t start = job.starts[group];
    int64_t const end = job.starts[group + 1];
    if (max(start, share.begin) >= min(end, share.end)) continue;
    if (emit_from_notes(job, share, first, start, end)) continue;
#pragma unroll 1
    for (int j = 0; j < expand_group && start < share.end; j += warp_size) {
      start = emit_by_search(job, share, first + j, start);
    }
  }
}

/// A kernel of its own, where the searches' latencies overlap.
template <class Job>
struct FindShares {
  Job job;
  int64_t workers;
  Share* shares;

  KOKKOS_FUNCTION void operator()(int64_t w) const { shares[w] = job.share(w, workers); }
};

template <class Job>
void expand_kernel(GpuBackend, Context<GpuSpace>& context, Job const& job) {
  int64_t const blocks =
      Kokkos::max<int64_t>(job.n / GpuTuning::expand_items, +GpuTuning::expand_min_warps) /
      block_warps;
  int64_t const warps = blocks * block_warps;
  Scratch<Share, GpuSpace> const shares(context, warps);
  if (context.is_dry()) return;
  for_each_index("Upsweep::gpu::share results", context.exec(), warps,
                 FindShares<Job>{job, warps, shares.data()});
  launch("Upsweep::gpu::expand", context.exec(), expand_groups<Job>, blocks, job, shares.data());
}

}  // namespace Upsweep::Impl
