// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The stable sorts of CUB and rocPRIM. Without values, `Value` is void.

#include <upsweep/arch/runtime.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_radix_sort.cuh>
#else
#include <rocprim/device/device_merge_sort.hpp>
#include <rocprim/device/device_radix_sort.hpp>
#endif

namespace Upsweep::Impl {

/// Whether the radix sort is right for a key's highest bits without its lowest. For short inputs,
/// rocPRIM 6.4 builds their mask with a shift that overflows.
#ifdef KOKKOS_ENABLE_CUDA
inline constexpr bool vendor_sorts_top_bits = true;
#else
inline constexpr bool vendor_sorts_top_bits = false;
#endif

/// Sorts on the bits from `begin` up to `end`, back and forth between the arrays and their spares.
/// `in_spare` says where the result ends.
template <bool Descending, class Key, class Value, class Count>
GpuStatus vendor_radix_sort(VendorSpace at, Key* keys, Key* spare_keys,
                            [[maybe_unused]] Value* values, [[maybe_unused]] Value* spare_values,
                            Count n, int begin, int end, bool& in_spare) {
  GpuStatus status{};
#ifdef KOKKOS_ENABLE_CUDA
  using Sort = cub::DeviceRadixSort;
  cub::DoubleBuffer<Key> k(keys, spare_keys);
  if constexpr (std::is_void_v<Value> && Descending) {
    status = Sort::SortKeysDescending(at.scratch, at.bytes, k, n, begin, end, at.stream);
  } else if constexpr (std::is_void_v<Value>) {
    status = Sort::SortKeys(at.scratch, at.bytes, k, n, begin, end, at.stream);
  } else if constexpr (cub::DoubleBuffer<Value> v(values, spare_values); Descending) {
    status = Sort::SortPairsDescending(at.scratch, at.bytes, k, v, n, begin, end, at.stream);
  } else {
    status = Sort::SortPairs(at.scratch, at.bytes, k, v, n, begin, end, at.stream);
  }
  in_spare = k.Current() != keys;
#else
  rocprim::double_buffer<Key> k(keys, spare_keys);
  if constexpr (std::is_void_v<Value> && Descending) {
    status = rocprim::radix_sort_keys_desc(at.scratch, at.bytes, k, n, begin, end, at.stream);
  } else if constexpr (std::is_void_v<Value>) {
    status = rocprim::radix_sort_keys(at.scratch, at.bytes, k, n, begin, end, at.stream);
  } else if constexpr (rocprim::double_buffer<Value> v(values, spare_values); Descending) {
    status = rocprim::radix_sort_pairs_desc(at.scratch, at.bytes, k, v, n, begin, end, at.stream);
  } else {
    status = rocprim::radix_sort_pairs(at.scratch, at.bytes, k, v, n, begin, end, at.stream);
  }
  in_spare = k.current() != keys;
#endif
  return status;
}

/// Sorts on the lowest `bits`, and leaves the input as it is.
template <class Key, class Value, class Count>
GpuStatus vendor_radix_sort_copy(VendorSpace at, Key const* keys, Key* keys_out,
                                 [[maybe_unused]] Value* values, [[maybe_unused]] Value* values_out,
                                 Count n, int bits) {
#ifdef KOKKOS_ENABLE_CUDA
  using Sort = cub::DeviceRadixSort;
  if constexpr (std::is_void_v<Value>) {
    return Sort::SortKeys(at.scratch, at.bytes, keys, keys_out, n, 0, bits, at.stream);
  } else {
    return Sort::SortPairs(at.scratch, at.bytes, keys, keys_out, values, values_out, n, 0, bits,
                           at.stream);
  }
#else
  if constexpr (std::is_void_v<Value>) {
    return rocprim::radix_sort_keys(at.scratch, at.bytes, keys, keys_out, n, 0, bits, at.stream);
  } else {
    return rocprim::radix_sort_pairs(at.scratch, at.bytes, keys, keys_out, values, values_out, n, 0,
                                     bits, at.stream);
  }
#endif
}

#ifndef KOKKOS_ENABLE_CUDA
/// Sorts in place. On CUDA, Upsweep's own kernels do this.
template <class Key, class Value, class Order>
GpuStatus vendor_merge_sort(VendorSpace at, Key* keys, [[maybe_unused]] Value* values, int64_t n,
                            Order const& order) {
  if constexpr (std::is_void_v<Value>) {
    return rocprim::merge_sort(at.scratch, at.bytes, keys, keys, n, order, at.stream);
  } else {
    return rocprim::merge_sort(at.scratch, at.bytes, keys, keys, values, values, n, order,
                               at.stream);
  }
}
#endif

}  // namespace Upsweep::Impl
