// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Which GPU this build is for. Without one, nothing else in this folder is compiled.

#include <upsweep/core/basics.hpp>

// A test may name a header that stands in for the vendor.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define UPSWEEP_IMPL_VENDOR
#define UPSWEEP_IMPL_GPU
#elif defined(UPSWEEP_IMPL_EMULATED_GPU)
#define UPSWEEP_IMPL_GPU
#endif

// A GPU compiler reads each file twice: once for the host, and once for the device.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define UPSWEEP_IMPL_DEVICE_PASS
#endif

// Arrays stay in registers only if every loop over them is unrolled.
#ifdef UPSWEEP_IMPL_DEVICE_PASS
#define UPSWEEP_IMPL_UNROLL _Pragma("unroll")
#define UPSWEEP_IMPL_NO_UNROLL _Pragma("unroll 1")
#define UPSWEEP_IMPL_UNROLL_LOADS _Pragma("unroll 4")  // so that several are in flight
#else
#define UPSWEEP_IMPL_UNROLL
#define UPSWEEP_IMPL_NO_UNROLL
#define UPSWEEP_IMPL_UNROLL_LOADS
#endif

// Clang cannot unroll a loop of copies to shared memory, and would warn.
#ifdef __NVCC__
#define UPSWEEP_IMPL_UNROLL_COPIES _Pragma("unroll 4")
#else
#define UPSWEEP_IMPL_UNROLL_COPIES
#endif

// Before 12.4, nvcc garbles comparisons of the host's floating-point vectors.
#if defined(KOKKOS_COMPILER_NVCC) && KOKKOS_COMPILER_NVCC < 1240
#define UPSWEEP_IMPL_GARBLES_VECTORS
#endif

// Declares a constant that kernels use too. Under nvcc they cannot refer to a variable of the host,
// so the device pass gets a copy of its own.
#ifdef __CUDA_ARCH__
#define UPSWEEP_IMPL_CONSTANT [[maybe_unused]] __device__ constexpr
#else
#define UPSWEEP_IMPL_CONSTANT inline constexpr
#endif

namespace Upsweep::Impl {

/// The execution space of the GPU, or void.
#if defined(KOKKOS_ENABLE_CUDA)
using GpuSpace = Kokkos::Cuda;
#elif defined(KOKKOS_ENABLE_HIP)
using GpuSpace = Kokkos::HIP;
#elif defined(UPSWEEP_IMPL_EMULATED_GPU)
using GpuSpace = Kokkos::DefaultExecutionSpace;
#else
using GpuSpace = void;
#endif

/// Whether the user asks for Upsweep's own kernels on a GPU where they have not been measured.
#ifdef UPSWEEP_ENABLE_GPU_KERNELS
inline constexpr bool gpu_kernels_requested = true;
#else
inline constexpr bool gpu_kernels_requested = false;
#endif

/// Whether calls use those kernels at all. Nobody has run them on an AMD GPU.
#ifdef KOKKOS_ENABLE_HIP
inline constexpr bool has_gpu_kernels = gpu_kernels_requested;
#else
inline constexpr bool has_gpu_kernels = true;
#endif

}  // namespace Upsweep::Impl
