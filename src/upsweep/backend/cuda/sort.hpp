#pragma once

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <upsweep/backend/cuda/cub.hpp>
#include <upsweep/backend/cuda/distribute.hpp>
#include <upsweep/backend/portable/sort.hpp>

namespace Upsweep::Impl {

/// CUB does not know Kokkos's half types, and gives some bits of a zero other values.
template <class Job>
concept CubRadixJob =
    RadixJob<Job> && !Half<typename Job::Key> && !(Job::Order::floating && Job::Order::masked);

template <CubRadixJob Job>
void sort_kernel(CudaBackend backend, Context<Kokkos::Cuda>& context, Job const& job) {
  using Key = typename Job::Key;
  using CubKey =
      std::conditional_t<Job::Order::floating, Key,
                         std::conditional_t<std::is_signed_v<Underlying<Key>>,
                                            std::make_signed_t<BitsOf<Key>>, BitsOf<Key>>>;
  using Cub = cub::DeviceRadixSort;
  // CUB is tuned for 64-bit counts of keys alone, but for 32-bit counts of pairs. Compiling both
  // would take long, so more pairs than that take Upsweep's own passes.
  using Count = std::conditional_t<Job::Arrays::has_values, std::uint32_t, int64_t>;
  if constexpr (Job::Arrays::has_values) {
    if (job.n > INT32_MAX) return sort_by_passes(backend, context, job);
  }
  auto const n = Count(job.n);
  SpareEntries<Key, typename Job::Value, Kokkos::Cuda> const spare(context, job.n);
  cub::DoubleBuffer keys(reinterpret_cast<CubKey*>(job.entries.keys.data),
                         reinterpret_cast<CubKey*>(spare.arrays().keys.data));
  Bits const bits = job.order.bits;
  char const* const label = "Upsweep::cuda::radix sort";
  // Inside a generic lambda, CUDA 12.2 would compile parts of the branch that is not taken.
  if constexpr (Job::Arrays::has_values) {
    cub::DoubleBuffer values(opaque(job.entries.values), opaque(spare.arrays().values));
    run_cub(label, context, [&](void* scratch, auto& bytes, auto stream) {
      if constexpr (Job::Order::descends) {
        return Cub::SortPairsDescending(scratch, bytes, keys, values, n, bits.begin, bits.end,
                                        stream);
      } else {
        return Cub::SortPairs(scratch, bytes, keys, values, n, bits.begin, bits.end, stream);
      }
    });
  } else {
    run_cub(label, context, [&](void* scratch, auto& bytes, auto stream) {
      if constexpr (Job::Order::descends) {
        return Cub::SortKeysDescending(scratch, bytes, keys, n, bits.begin, bits.end, stream);
      } else {
        return Cub::SortKeys(scratch, bytes, keys, n, bits.begin, bits.end, stream);
      }
    });
  }
  if (keys.selector != 0) copy_back(backend, context, job, spare.arrays());
}

template <class Key, class Order>
struct OpaqueOrder {
  Order order;

  __device__ bool operator()(OpaqueOf<Key> const& a, OpaqueOf<Key> const& b) const {
    return order(from_bytes<Key>(a), from_bytes<Key>(b));
  }
};

template <class Job>
requires(!RadixJob<Job>) void sort_kernel(CudaBackend, Context<Kokkos::Cuda>& context,
                                          Job const& job) {
  OpaqueOrder<typename Job::Key, typename Job::Order> const order{job.order};
  auto* const keys = opaque(job.entries.keys);
  run_cub("Upsweep::cuda::merge sort", context, [&](void* scratch, auto& bytes, auto stream) {
    if constexpr (Job::Arrays::has_values) {
      return cub::DeviceMergeSort::StableSortPairs(scratch, bytes, keys, opaque(job.entries.values),
                                                   job.n, order, stream);
    } else {
      return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, keys, job.n, order, stream);
    }
  });
}

}  // namespace Upsweep::Impl
