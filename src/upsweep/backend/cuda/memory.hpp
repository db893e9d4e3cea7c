#pragma once

#include <upsweep/backend/cuda/launch.hpp>

namespace Upsweep::Impl {

/// Stream-ordered, because freeing through Kokkos waits for the whole device.
template <>
struct Memory<Kokkos::Cuda> {
  static void* allocate(Kokkos::Cuda const& exec, std::size_t bytes) {
    void* data = nullptr;
    check_cuda(cudaMallocAsync(&data, bytes, stream_of(exec)), "allocating scratch");
    report_scratch<Kokkos::Cuda>(true, data, bytes);
    return data;
  }

  static void deallocate(Kokkos::Cuda const& exec, void* data, std::size_t bytes) {
    report_scratch<Kokkos::Cuda>(false, data, bytes);
    (void)cudaFreeAsync(data, exec.cuda_stream());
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
