#pragma once

// A block takes the keys of one tile of results into shared memory, where each thread merges a few.
// CUB's merge is not stable.

#include <upsweep/backend/cuda/block.hpp>
#include <upsweep/backend/cuda/launch.hpp>
#include <upsweep/backend/jobs/merge.hpp>
#include <upsweep/backend/portable/for_each.hpp>

namespace Upsweep::Impl {

/// Odd, to spread threads over the banks.
template <class T>
inline constexpr int merge_items = sizeof(T) <= 4 ? 15
                                                  : int(CudaTuning::merge_bytes / sizeof(T)) | 1;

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
__global__ void __launch_bounds__(CudaTuning::threads)
    merge_tiles(Job const job, int64_t const* const splits) {
  using T = ValueOf<Job>;
  constexpr int items = merge_items<T>;
  constexpr int tile_items = items * CudaTuning::threads;
  __shared__ SharedArray<T, tile_items + 1> keys;
  __shared__ std::uint16_t origins[tile_items];
  int const thread = int(threadIdx.x);
  int64_t const first = int64_t(blockIdx.x) * tile_items;
  int const count = int(min(job.size() - first, int64_t(tile_items)));
  int64_t const first_a = splits[blockIdx.x];
  int64_t const first_b = first - first_a;
  // Splits of keys that are out of order may step back.
  int const na = int(Kokkos::clamp<int64_t>(splits[blockIdx.x + 1] - first_a, 0, count));

  SharedArray<T, items> held;
#pragma unroll
  for (int k = 0; k < items; ++k) {
    int const j = min(k * CudaTuning::threads + thread, count - 1);
    held[k] = j < na ? job.a(first_a + j) : job.b(first_b + (j - na));
  }
#pragma unroll
  for (int k = 0; k < items; ++k) keys[k * CudaTuning::threads + thread] = held[k];
  __syncthreads();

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
  __syncthreads();

  // A store may not pass a load, so small values are fetched several at a time.
  using Value = decltype(job.out.fetch(0));
  constexpr int batch = sizeof(Value) <= 16 ? CudaTuning::merge_batch : 1;
#pragma unroll
  for (int k = 0; k < items; k += batch) {
    SharedArray<Value, batch> values;
    int from[batch];
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      from[b] = origins[min((k + b) * CudaTuning::threads + thread, count - 1)];
      values[b] = job.out.fetch(from[b] + (from[b] < na ? first_a : job.na + first_b - na));
    }
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      int const result = (k + b) * CudaTuning::threads + thread;
      if (result < count) job.out(first + result, keys[from[b]], values[b]);
    }
  }
}

template <class Job>
void merge_kernel(CudaBackend, Context<Kokkos::Cuda>& context, Job const& job) {
  constexpr int64_t tile_items = merge_items<ValueOf<Job>> * CudaTuning::threads;
  int64_t const tiles = ceil_div(job.size(), tile_items);
  Scratch<int64_t, Kokkos::Cuda> const splits(context, tiles + 1);
  if (context.is_dry()) return;
  for_each_index("Upsweep::cuda::split merge", context.exec(), tiles + 1,
                 SplitTiles<Job>{job, tile_items, splits.data()});
  launch("Upsweep::cuda::merge", context.exec(), merge_tiles<Job>, tiles, job, splits.data());
}

}  // namespace Upsweep::Impl
