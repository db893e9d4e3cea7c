#pragma once

#include <upsweep/backend/cuda/launch.hpp>

namespace Upsweep::Impl {

/// Stream-ordered where the GPU has memory pools, because a plain free waits for the whole device.
template <>
struct Memory<Kokkos::Cuda> {
  static bool has_pools(Kokkos::Cuda const& exec) {
    int supported = 0;
    (void)cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, exec.cuda_device());
    return supported != 0;
  }

  static void* allocate(Kokkos::Cuda const& exec, std::size_t bytes) {
    void* data = nullptr;
    cudaStream_t const stream = stream_of(exec);
    cudaError_t const status =
        has_pools(exec) ? cudaMallocAsync(&data, bytes, stream) : cudaMalloc(&data, bytes);
    if (status != cudaSuccess) {
      (void)cudaGetLastError();  // or the next Kokkos call would abort on it
      fail_to_allocate(bytes, cudaGetErrorString(status));
    }
    report_scratch<Kokkos::Cuda>(true, data, bytes);
    return data;
  }

  static void deallocate(Kokkos::Cuda const& exec, void* data, std::size_t bytes) {
    report_scratch<Kokkos::Cuda>(false, data, bytes);
    (void)cudaSetDevice(exec.cuda_device());
    if (has_pools(exec)) {
      (void)cudaFreeAsync(data, exec.cuda_stream());
    } else {
      exec.fence("Upsweep::wait before freeing scratch");
      (void)cudaFree(data);
    }
  }

  static void zero(Kokkos::Cuda const& exec, void* data, std::size_t bytes) {
    check_cuda(cudaMemsetAsync(data, 0, bytes, stream_of(exec)), "clearing scratch");
  }

  static void copy_to_host(Kokkos::Cuda const& exec, void* to, void const* from,
                           std::size_t bytes) {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_of(exec)),
               "copying a total");
  }
};

}  // namespace Upsweep::Impl
