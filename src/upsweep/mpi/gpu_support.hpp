// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Asking MPI whether it reads a GPU's memory. The standard has no such call, but Open MPI and the
// MPICH family have these. They are weak, so one that the library lacks is null.

#include <mpi.h>

#include <upsweep/arch/vendor.hpp>

extern "C" {
[[gnu::weak]] int MPIX_Query_cuda_support();
[[gnu::weak]] int MPIX_Query_hip_support();
[[gnu::weak]] int MPIX_Query_rocm_support();
[[gnu::weak]] int MPIX_Query_ze_support();
}

namespace Upsweep::Impl {

/// False also where MPI cannot be asked.
template <Vendor Of>
bool mpi_reads_gpu_memory() {
  [[maybe_unused]] auto const says_yes = [](int (*query)()) {
    return query != nullptr && query() != 0;
  };
  if constexpr (Of == Vendor::nvidia) {
    return says_yes(MPIX_Query_cuda_support);
  } else if constexpr (Of == Vendor::amd) {
    return says_yes(MPIX_Query_rocm_support) || says_yes(MPIX_Query_hip_support);
  } else if constexpr (Of == Vendor::intel) {
    return says_yes(MPIX_Query_ze_support);
  } else {
    return false;
  }
}

}  // namespace Upsweep::Impl
