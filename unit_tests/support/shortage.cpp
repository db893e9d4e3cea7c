// SPDX-License-Identifier: BSD-3-Clause
#include <Kokkos_Core.hpp>
#include <new>
#include <support/shortage.hpp>

using Testing::Shortage;

#ifdef KOKKOS_ENABLE_CUDA
/// Too many bytes, if the shortage strikes. Kokkos asks for none at each launch of teams.
static std::size_t spoilt(std::size_t bytes) {
  return bytes > 0 && Shortage::strikes() ? std::size_t(1) << 46 : bytes;
}

// The linker sends the calls of Upsweep and of a static Kokkos here.
extern "C" {
cudaError_t __real_cudaMalloc(void** data, std::size_t bytes);
cudaError_t __real_cudaMallocAsync(void** data, std::size_t bytes, cudaStream_t stream);
cudaError_t __real_cudaMallocFromPoolAsync(void** data, std::size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream);
cudaError_t __real_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);

cudaError_t __wrap_cudaMalloc(void** data, std::size_t bytes) {
  return __real_cudaMalloc(data, spoilt(bytes));
}

cudaError_t __wrap_cudaMallocAsync(void** data, std::size_t bytes, cudaStream_t stream) {
  if (!Shortage::has_pools) return cudaErrorNotSupported;
  return __real_cudaMallocAsync(data, spoilt(bytes), stream);
}

cudaError_t __wrap_cudaMallocFromPoolAsync(void** data, std::size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream) {
  if (!Shortage::has_pools) return cudaErrorNotSupported;
  return __real_cudaMallocFromPoolAsync(data, spoilt(bytes), pool, stream);
}

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  cudaError_t const status = __real_cudaDeviceGetAttribute(value, attribute, device);
  if (attribute == cudaDevAttrMemoryPoolsSupported && !Shortage::has_pools) *value = 0;
  return status;
}
}
#elif defined(KOKKOS_ENABLE_SYCL)
// These stand in for the runtime's own. Upsweep calls the first, and Kokkos the second.
void* sycl::aligned_alloc(std::size_t alignment, std::size_t bytes, queue const& on,
                          usm::alloc kind, detail::code_location const&) {
  if (Shortage::strikes()) return nullptr;
  return aligned_alloc(alignment, bytes, on.get_device(), on.get_context(), kind);
}

void* sycl::malloc(std::size_t bytes, queue const& on, usm::alloc kind,
                   detail::code_location const&) {
  return aligned_alloc(0, bytes, on, kind);
}
#else
// Both Upsweep's scratch and Kokkos's HostSpace come from this form.
void* operator new(std::size_t bytes, std::align_val_t alignment, std::nothrow_t const&) noexcept {
  // AddressSanitizer would abort at a terabyte, where the system just refuses.
  if (Shortage::strikes() || bytes >= std::size_t(1) << 40) return nullptr;
  try {
    return operator new(bytes, alignment);
  } catch (std::bad_alloc const&) {
    return nullptr;
  }
}
#endif
