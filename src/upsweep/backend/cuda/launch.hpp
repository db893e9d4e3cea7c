#pragma once

#include <upsweep/backend/cuda/tuning.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

struct CudaBackend {};

inline void check_cuda(cudaError_t status, char const* what) {
  if (status == cudaSuccess) return;
  (void)cudaGetLastError();  // or the next Kokkos call would abort on it
  fail(current_call(), what, " failed: ", cudaGetErrorString(status));
}

/// The stream of an instance, with its GPU made current, as Kokkos does before its own calls.
inline cudaStream_t stream_of(Kokkos::Cuda const& exec) {
  check_cuda(cudaSetDevice(exec.cuda_device()), "cudaSetDevice");
  return exec.cuda_stream();
}

/// Shows Kokkos Tools the work that `queue()` queues, and checks the status that it returns.
template <class Queue>
void run_labelled(char const* label, Kokkos::Cuda const& exec, Queue const& queue) {
  bool const profiled = Kokkos::Tools::profileLibraryLoaded();
  std::uint64_t id = 0;
  if (profiled) {
    Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &id);
  }
  cudaError_t const status = queue();
  if (profiled) Kokkos::Tools::endParallelFor(id);
  check_cuda(status, label);
}

template <class... Parameters>
void launch(char const* label, Kokkos::Cuda const& exec, void (*kernel)(Parameters...),
            int64_t blocks, std::type_identity_t<Parameters> const&... arguments) {
  if (blocks > INT32_MAX) fail(current_call(), label, " needs too many blocks: ", blocks);
  void* pointers[] = {const_cast<void*>(static_cast<void const*>(&arguments))...};
  run_labelled(label, exec, [&] {
    return cudaLaunchKernel(reinterpret_cast<void const*>(kernel), static_cast<unsigned>(blocks),
                            CudaTuning::threads, pointers, 0, stream_of(exec));
  });
}

}  // namespace Upsweep::Impl
