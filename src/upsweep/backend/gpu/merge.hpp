// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The merge by merge path (Odeh, Green, Mwassi, Shmueli and Birk, 2012). A binary search finds how
// many items of each input come before a given result. A first kernel does that for each tile. A
// block then takes its tile's keys into shared memory, where each thread searches again and merges
// a few. The vendors' merges are not used, because they are not stable.

#include <upsweep/backend/gpu/block.hpp>
#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/jobs/merge.hpp>
#include <upsweep/backend/portable/for_each.hpp>

namespace Upsweep::Impl {

/// Odd, to spread threads over the banks.
template <class T>
inline constexpr int merge_items = sizeof(T) <= 4 ? 15
                                                  : int(GpuTuning::merge_bytes / sizeof(T)) | 1;

template <class Job>
struct SplitTiles {
  Job job;
  int64_t tile_items;
  int64_t* splits;

  KOKKOS_FUNCTION void operator()(int64_t tile) const {
    splits[tile] = job.split(Kokkos::min(tile * tile_items, job.size()));
  }
};

template <class Job>
__global__ void __launch_bounds__(GpuTuning::threads)
    merge_tiles(Job const job, int64_t const* const splits) {
  using T = ValueOf<Job>;
  constexpr int items = merge_items<T>;
  constexpr int tile_items = items * GpuTuning::threads;
  UPSWEEP_IMPL_SHARED(keys, SharedArray<T, tile_items + 1>);
  UPSWEEP_IMPL_SHARED(origins, std::uint16_t[tile_items]);
  int const thread = int(thread_index());
  int64_t const first = int64_t(block_index()) * tile_items;
  int const count = int(min(job.size() - first, int64_t(tile_items)));
  int64_t const first_a = splits[block_index()];
  int64_t const first_b = first - first_a;
  // Splits of keys that are out of order may step back.
  int const na = int(Kokkos::clamp<int64_t>(splits[block_index() + 1] - first_a, 0, count));

  SharedArray<T, items> held;
#pragma unroll
  for (int k = 0; k < items; ++k) {
    int const j = min(k * GpuTuning::threads + thread, count - 1);
    held[k] = j < na ? job.a(first_a + j) : job.b(first_b + (j - na));
  }
#pragma unroll
  for (int k = 0; k < items; ++k) keys[k * GpuTuning::threads + thread] = held[k];
  sync_block();

  int const own = min(thread * items, count);
  int i = max(own - (count - na), 0);
  for (int end = min(own, na); i < end;) {
    int const middle = (i + end) / 2;
    if (job.order(keys[na + own - 1 - middle], keys[middle])) {
      end = middle;
    } else {
      i = middle + 1;
    }
  }
  int j = na + own - i;
  T x = keys[i];
  T y = keys[j];
#pragma unroll
  for (int k = 0; k < items; ++k) {
    bool const from_b = j < count && (i >= na || job.order(y, x));
    int const origin = from_b ? j++ : i++;
    origins[thread * items + k] = std::uint16_t(origin);
    T const next = keys[origin + 1];
    if (from_b) {
      y = next;
    } else {
      x = next;
    }
  }
  sync_block();

  // A store may not pass a load, so small values are fetched several at a time.
  using Value = decltype(job.out.fetch(0));
  constexpr int batch = sizeof(Value) <= 16 ? GpuTuning::merge_batch : 1;
#pragma unroll
  for (int k = 0; k < items; k += batch) {
    SharedArray<Value, batch> values;
    int from[batch];
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      from[b] = origins[min((k + b) * GpuTuning::threads + thread, count - 1)];
      values[b] = job.out.fetch(from[b] + (from[b] < na ? first_a : job.na + first_b - na));
    }
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      int const result = (k + b) * GpuTuning::threads + thread;
      if (result < count) job.out(first + result, keys[from[b]], values[b]);
    }
  }
}

template <class Job>
void merge_kernel(GpuBackend, Context<GpuSpace>& context, Job const& job) {
  constexpr int64_t tile_items = merge_items<ValueOf<Job>> * GpuTuning::threads;
  int64_t const tiles = ceil_div(job.size(), tile_items);
  Scratch<int64_t, GpuSpace> const splits(context, tiles + 1);
  if (context.is_dry()) return;
  for_each_index("Upsweep::gpu::split merge", context.exec(), tiles + 1,
                 SplitTiles<Job>{job, tile_items, splits.data()});
  launch("Upsweep::gpu::merge", context.exec(), merge_tiles<Job>, tiles, job, splits.data());
}

}  // namespace Upsweep::Impl
