// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The scans and the reduction of CUB and rocPRIM. They may apply the operator to padding, and in
// any order.

#include <upsweep/arch/runtime.hpp>

#ifdef KOKKOS_ENABLE_CUDA
// At -O1, g++ takes an empty member of CUB's for one that is not initialised.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>
#pragma GCC diagnostic pop
#else
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>
#endif

namespace Upsweep::Impl {

/// What holds the number of items in the vendor's scans and selections. rocPRIM takes more, but
/// then rereads items that a scan in place has overwritten.
#if defined(KOKKOS_ENABLE_HIP) || CUB_VERSION < 200800
using VendorCount = int;
#else
using VendorCount = int64_t;
#endif

template <class In, class Out, class Op>
GpuStatus vendor_inclusive_scan(VendorSpace at, In in, Out out, Op op, VendorCount n) {
#ifdef KOKKOS_ENABLE_CUDA
  return cub::DeviceScan::InclusiveScan(at.scratch, at.bytes, in, out, op, n, at.stream);
#else
  return rocprim::inclusive_scan(at.scratch, at.bytes, in, out, n, op, at.stream);
#endif
}

template <class In, class Out, class Op, class T>
GpuStatus vendor_exclusive_scan(VendorSpace at, In in, Out out, Op op, T first, VendorCount n) {
#ifdef KOKKOS_ENABLE_CUDA
  return cub::DeviceScan::ExclusiveScan(at.scratch, at.bytes, in, out, op, first, n, at.stream);
#else
  return rocprim::exclusive_scan(at.scratch, at.bytes, in, out, first, n, op, at.stream);
#endif
}

template <class In, class Out, class Op, class T>
GpuStatus vendor_reduce(VendorSpace at, In in, Out out, Op op, T first, VendorCount n) {
#ifdef KOKKOS_ENABLE_CUDA
  return cub::DeviceReduce::Reduce(at.scratch, at.bytes, in, out, n, op, first, at.stream);
#else
  return rocprim::reduce(at.scratch, at.bytes, in, out, first, n, op, at.stream);
#endif
}

}  // namespace Upsweep::Impl
