// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Whose GPU an execution space runs on, for libraries that must be asked about each by name.

#include <upsweep/core/basics.hpp>

namespace Upsweep::Impl {

enum class Vendor { none, nvidia, amd, intel };

template <class Exec>
inline constexpr Vendor vendor_of = Vendor::none;

#ifdef KOKKOS_ENABLE_CUDA
template <>
inline constexpr Vendor vendor_of<Kokkos::Cuda> = Vendor::nvidia;
#endif
#ifdef KOKKOS_ENABLE_HIP
template <>
inline constexpr Vendor vendor_of<Kokkos::HIP> = Vendor::amd;
#endif
#if defined(KOKKOS_ENABLE_SYCL) && defined(KOKKOS_ARCH_INTEL_GPU)
template <>
inline constexpr Vendor vendor_of<Kokkos::SYCL> = Vendor::intel;
#endif

}  // namespace Upsweep::Impl
