// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A fold of integers by key, with atomics. A warp first folds the lanes that have the same
// key. If the rows are few, a block folds into a copy of them in shared memory, and then into the
// output (Podlozhnyuk, "Histogram calculation in CUDA", 2007).

#include <upsweep/backend/gpu/block.hpp>
#include <upsweep/backend/gpu/keys.hpp>
#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/jobs/fold.hpp>

namespace Upsweep::Impl {

/// The lowest of some `lanes` gets the fold of their values. Each round doubles how far a lane
/// sees.
template <class T, class Op>
__device__ __forceinline__ T fold_lanes(T value, Op const& op, LaneMask lanes) {
  // A lane without a later one points past the warp.
  int next = lowest_lane(lanes & ~(lanes_below() << 1 | 1));
  while (ballot(next < warp_size) != 0) {
    T const later = shuffle_from(value, next % warp_size);
    int const after = shuffle_from(next, next % warp_size);
    if (next < warp_size) value = op(value, later), next = after;
  }
  return value;
}

/// Calls `fold(row, value)` for the block's `block_items`. Unless it `JoinsAll`, it joins only
/// runs, and only in a batch that starts with some.
template <bool JoinsAll, class Job, class Fold>
__device__ __forceinline__ void fold_own_items(Job const& job, int64_t block_items,
                                               Fold const& fold) {
  using T = ValueOf<decltype(job.out)>;
  using Row =
      std::conditional_t<highest_count<ValueOf<decltype(job.keys)>>() <= INT32_MAX, int, int64_t>;
  int64_t const end = min((block_index() + 1) * block_items, job.n);
  for (int64_t tile = block_index() * block_items; tile < end;
       tile += key_batch * GpuTuning::threads) {
    int64_t const first = tile + thread_index();
    Row rows[key_batch];
    load_rows(job.keys, first, end, job.rows, rows);
    T values[key_batch];
#pragma unroll
    for (int k = 0; k < key_batch; ++k) {
      values[k] = rows[k] >= 0 ? T(job.in(first + k * GpuTuning::threads)) : T(0);
    }
    if (!JoinsAll && !are_few(heads_of_runs(rows[0]))) {
#pragma unroll
      for (int k = 0; k < key_batch; ++k) {
        if (rows[k] >= 0) fold(rows[k], values[k]);
      }
      continue;
    }
#pragma unroll
    for (int k = 0; k < key_batch; ++k) {
      LaneMask const lanes = lanes_of_row(rows[k], JoinsAll ? bits_of_rows<Row>(job.rows) : 0);
      T const value = fold_lanes(values[k], job.op, lanes);
      if (rows[k] >= 0 && (lanes & lanes_below()) == 0) fold(rows[k], value);
    }
  }
}

template <class Job>
__global__ void __launch_bounds__(GpuTuning::threads)
    fold_directly(Job const job, int64_t const block_items) {
  fold_own_items<true>(job, block_items, [&](int64_t row, auto value) {
    fold_atomically(job.op, address_of(job.out, row), value);
  });
}

template <class Job, int Rows>
__global__ void __launch_bounds__(GpuTuning::threads)
    fold_through_copies(Job const job, int64_t const block_items) {
  using T = ValueOf<decltype(job.out)>;
  using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  UPSWEEP_IMPL_SHARED(copy, T[Rows]);
  T const nothing = identity<T>(job.op);
  for (int r = thread_index(); r < job.rows; r += GpuTuning::threads) copy[r] = nothing;
  sync_block();
  fold_own_items<false>(job, block_items, [&](int64_t row, T value) {
    if constexpr (std::is_same_v<decltype(Job::op), Sum>) {
      fetch_add_relaxed(reinterpret_cast<Word*>(&copy[row]), Word(value));
    } else {
      fold_atomically(job.op, &copy[row], value);
    }
  });
  sync_block();
  for (int r = thread_index(); r < job.rows; r += GpuTuning::threads) {
    if (copy[r] != nothing) fold_atomically(job.op, address_of(job.out, r), copy[r]);
  }
}

template <class Job>
void fold_kernel(GpuBackend, Context<GpuSpace>& context, Job const& job) {
  static_assert(Job::is_atomic);
  constexpr int tile = key_batch * GpuTuning::threads;
  constexpr int few_rows = GpuTuning::fold_copy_bytes / sizeof(ValueOf<decltype(job.out)>);
  char const* const label = "Upsweep::gpu::fold by key";
  if (job.rows > few_rows || job.n / job.rows < GpuTuning::fold_copy_items) {
    return launch(label, context.exec(), fold_directly<Job>, ceil_div(job.n, tile), job, tile);
  }
  // A block must fold more items than it has rows to write.
  int64_t const items =
      ceil_div(std::max(job.n / GpuTuning::resident_blocks, 4 * job.rows), tile) * tile;
  launch(label, context.exec(), fold_through_copies<Job, few_rows>, ceil_div(job.n, items), job,
         items);
}

}  // namespace Upsweep::Impl
