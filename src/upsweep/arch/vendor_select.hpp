// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The stable selection of CUB and rocPRIM.

#include <upsweep/arch/vendor_scan.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_select.cuh>
#else
#include <rocprim/device/device_select.hpp>
#endif

namespace Upsweep::Impl {

template <class In, class Flags, class Out>
GpuStatus vendor_select(VendorSpace at, In in, Flags flags, Out out, int64_t* count,
                        VendorCount n) {
#ifdef KOKKOS_ENABLE_CUDA
  return cub::DeviceSelect::Flagged(at.scratch, at.bytes, in, flags, out, count, n, at.stream);
#else
  return rocprim::select(at.scratch, at.bytes, in, flags, out, count, n, at.stream);
#endif
}

}  // namespace Upsweep::Impl
