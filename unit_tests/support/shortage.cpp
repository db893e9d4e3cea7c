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
cudaError_t __real_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);

cudaError_t __wrap_cudaMalloc(void** data, std::size_t bytes) {
  return __real_cudaMalloc(data, spoilt(bytes));
}

cudaError_t __wrap_cudaMallocAsync(void** data, std::size_t bytes, cudaStream_t stream) {
  if (!Shortage::has_pools) return cudaErrorNotSupported;
  return __real_cudaMallocAsync(data, spoilt(bytes), stream);
}

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  cudaError_t const status = __real_cudaDeviceGetAttribute(value, attribute, device);
  if (attribute == cudaDevAttrMemoryPoolsSupported && !Shortage::has_pools) *value = 0;
  return status;
}
}
#else
// Both Upsweep's scratch and Kokkos's HostSpace come from this form.
void* operator new(std::size_t bytes, std::align_val_t alignment, std::nothrow_t const&) noexcept {
  if (Shortage::strikes()) return nullptr;
  try {
    return operator new(bytes, alignment);
  } catch (std::bad_alloc const&) {
    return nullptr;
  }
}
#endif
