// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Radix sorts go to the vendor's library, whose radix sort is Onesweep (Adinets and Merrill, 2022).
// What the library would order differently takes Upsweep's own passes.

#include <upsweep/arch/vendor_sort.hpp>
#include <upsweep/backend/gpu/vendor.hpp>
#include <upsweep/backend/portable/sort.hpp>

namespace Upsweep::Impl {

/// The libraries do not know Kokkos's half types, and give some bits of a zero other values.
template <class Job>
concept VendorRadixJob =
    RadixJob<Job> && !Half<typename Job::Key> && !(Job::Order::floating && Job::Order::masked);

template <SortsByVendor Backend, VendorRadixJob Job>
void sort_kernel(Backend backend, Context<GpuSpace>& context, Job const& job) {
  using Key = typename Job::Key;
  using Order = typename Job::Order;
  using PlainKey =
      std::conditional_t<Order::floating, Key,
                         std::conditional_t<std::is_signed_v<Underlying<Key>>,
                                            std::make_signed_t<BitsOf<Key>>, BitsOf<Key>>>;
  // CUB is tuned for 64-bit counts of keys alone, but for 32-bit counts of pairs. Compiling both
  // would take long, so more pairs than that take Upsweep's own passes.
  using Count = std::conditional_t<Job::Arrays::has_values, std::uint32_t, int64_t>;
  Bits const bits = job.order.bits;
  if constexpr (Job::Arrays::has_values || !vendor_sorts_top_bits) {
    bool const is_too_long = Job::Arrays::has_values && job.n > INT32_MAX;
    bool const takes_top_bits = bits.begin > 0 && bits.end == Order::key_bits;
    if (is_too_long || (takes_top_bits && !vendor_sorts_top_bits)) {
      return sort_by_passes(backend, context, job);
    }
  }
  SpareEntries<Key, typename Job::Value, GpuSpace> const scratch(context, job.n);
  auto const spare = scratch.arrays();
  bool in_spare = false;
  run_vendor("Upsweep::vendor::radix sort", context, [&](VendorSpace at) {
    return vendor_radix_sort<Order::descends>(
        at, reinterpret_cast<PlainKey*>(job.entries.keys.data),
        reinterpret_cast<PlainKey*>(spare.keys.data), as_bytes(job.entries.values),
        as_bytes(spare.values), Count(job.n), bits.begin, bits.end, in_spare);
  });
  if (in_spare) copy_back(backend, context, job, spare);
}

template <class Key, class Order>
struct OrderOfBytes {
  Order order;

  __device__ bool operator()(BytesOf<Key> const& a, BytesOf<Key> const& b) const {
    return order(from_bytes<Key>(a), from_bytes<Key>(b));
  }
};

template <class Job>
requires(!RadixJob<Job>) void sort_kernel(VendorSortBackend, Context<GpuSpace>& context,
                                          Job const& job) {
  OrderOfBytes<typename Job::Key, typename Job::Order> const order{job.order};
  run_vendor("Upsweep::vendor::merge sort", context, [&](VendorSpace at) {
    return vendor_merge_sort(at, as_bytes(job.entries.keys), as_bytes(job.entries.values), job.n,
                             order);
  });
}

}  // namespace Upsweep::Impl
