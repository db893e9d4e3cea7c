// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Launches and scratch memory. HIP's runtime has CUDA's names under another prefix.

#include <map>
#include <mutex>
#include <upsweep/arch/intrinsics.hpp>
#include <upsweep/core/scratch.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#define UPSWEEP_IMPL_API(name) cuda##name
#else
#define UPSWEEP_IMPL_API(name) hip##name
#endif

namespace Upsweep::Impl {

using GpuStatus = UPSWEEP_IMPL_API(Error_t);
using GpuStream = UPSWEEP_IMPL_API(Stream_t);

#ifdef KOKKOS_ENABLE_CUDA
inline int device_of(GpuSpace const& exec) { return exec.cuda_device(); }
inline GpuStream bare_stream_of(GpuSpace const& exec) { return exec.cuda_stream(); }
inline constexpr auto pools_attribute = cudaDevAttrMemoryPoolsSupported;
#else
inline int device_of(GpuSpace const& exec) { return exec.hip_device(); }
inline GpuStream bare_stream_of(GpuSpace const& exec) { return exec.hip_stream(); }
inline constexpr auto pools_attribute = hipDeviceAttributeMemoryPoolsSupported;
#endif

/// The text of an error, or null. The runtime then forgets it, or the next Kokkos call would abort.
inline char const* take_error(GpuStatus status) {
  if (status == UPSWEEP_IMPL_API(Success)) return nullptr;
  (void)UPSWEEP_IMPL_API(GetLastError)();
  return UPSWEEP_IMPL_API(GetErrorString)(status);
}

inline void check_status(GpuStatus status, char const* what) {
  if (char const* const error = take_error(status)) fail(current_call(), what, " failed: ", error);
}

/// The stream of an instance, with its GPU made current, as Kokkos does before its own calls.
inline GpuStream stream_of(GpuSpace const& exec) {
  check_status(UPSWEEP_IMPL_API(SetDevice)(device_of(exec)), "choosing the GPU");
  return bare_stream_of(exec);
}

/// Shows Kokkos Tools the work that `queue()` queues, and checks the status that it returns.
template <class Queue>
void run_labelled(char const* label, GpuSpace const& exec, Queue const& queue) {
  bool const profiled = Kokkos::Tools::profileLibraryLoaded();
  std::uint64_t id = 0;
  if (profiled) {
    Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &id);
  }
  GpuStatus const status = queue();
  if (profiled) Kokkos::Tools::endParallelFor(id);
  check_status(status, label);
}

template <class... Parameters>
void launch_blocks(char const* label, GpuSpace const& exec, void (*kernel)(Parameters...),
                   unsigned blocks, unsigned threads, Parameters const&... arguments) {
  void* pointers[] = {const_cast<void*>(static_cast<void const*>(&arguments))...};
  run_labelled(label, exec, [&] {
    return UPSWEEP_IMPL_API(LaunchKernel)(reinterpret_cast<void const*>(kernel), blocks, threads,
                                          pointers, 0, stream_of(exec));
  });
}

/// Upsweep's memory pool on the GPU of an instance. The default pool gives all its free memory back
/// at each synchronisation, so the next allocation takes 100 us, and it is the application's to
/// configure. This one keeps a little, until the process ends.
inline UPSWEEP_IMPL_API(MemPool_t) scratch_pool_of(GpuSpace const& exec) {
  static std::mutex mutex;
  static std::map<int, UPSWEEP_IMPL_API(MemPool_t)> pools;
  std::lock_guard const lock(mutex);
  auto& pool = pools[device_of(exec)];
  if (pool != nullptr) return pool;
  UPSWEEP_IMPL_API(MemPoolProps) properties{};
  properties.allocType = UPSWEEP_IMPL_API(MemAllocationTypePinned);
  properties.location.type = UPSWEEP_IMPL_API(MemLocationTypeDevice);
  properties.location.id = device_of(exec);
  check_status(UPSWEEP_IMPL_API(MemPoolCreate)(&pool, &properties), "making a memory pool");
  std::uint64_t kept_bytes = 64 << 20;
  check_status(UPSWEEP_IMPL_API(MemPoolSetAttribute)(
                   pool, UPSWEEP_IMPL_API(MemPoolAttrReleaseThreshold), &kept_bytes),
               "making a memory pool");
  return pool;
}

/// Stream-ordered where the GPU has memory pools, because a plain free waits for the whole device.
template <>
struct Memory<GpuSpace> {
  static bool has_pools(GpuSpace const& exec) {
    int supported = 0;
    (void)UPSWEEP_IMPL_API(DeviceGetAttribute)(&supported, pools_attribute, device_of(exec));
    return supported != 0;
  }

  static bool is_capturing(GpuSpace const& exec) {
    auto status = UPSWEEP_IMPL_API(StreamCaptureStatusNone);
    (void)take_error(UPSWEEP_IMPL_API(StreamIsCapturing)(bare_stream_of(exec), &status));
    return status != UPSWEEP_IMPL_API(StreamCaptureStatusNone);
  }

  static void* allocate(GpuSpace const& exec, std::size_t bytes) {
    void* data = nullptr;
    GpuStream const stream = stream_of(exec);
    GpuStatus const status = has_pools(exec) ? UPSWEEP_IMPL_API(MallocFromPoolAsync)(
                                                   &data, bytes, scratch_pool_of(exec), stream)
                                             : UPSWEEP_IMPL_API(Malloc)(&data, bytes);
    if (char const* const error = take_error(status)) fail_to_allocate(bytes, error);
    report_scratch<GpuSpace>(true, data, bytes);
    return data;
  }

  static void deallocate(GpuSpace const& exec, void* data, std::size_t bytes) {
    report_scratch<GpuSpace>(false, data, bytes);
    (void)UPSWEEP_IMPL_API(SetDevice)(device_of(exec));
    if (has_pools(exec)) {
      (void)UPSWEEP_IMPL_API(FreeAsync)(data, bare_stream_of(exec));
    } else {
      exec.fence("Upsweep::wait before freeing scratch");
      (void)UPSWEEP_IMPL_API(Free)(data);
    }
  }

  /// Memory of the host that the kernels of every GPU can write.
  static void* allocate_pinned(GpuSpace const& exec, std::size_t bytes) {
    void* data = nullptr;
    stream_of(exec);
#ifdef KOKKOS_ENABLE_CUDA
    GpuStatus const status = cudaHostAlloc(&data, bytes, cudaHostAllocPortable);
#else
    GpuStatus const status = hipHostMalloc(&data, bytes, hipHostMallocPortable);
#endif
    if (char const* const error = take_error(status)) fail_to_allocate(bytes, error);
    return data;
  }

  static void zero(GpuSpace const& exec, void* data, std::size_t bytes) {
    check_status(UPSWEEP_IMPL_API(MemsetAsync)(data, 0, bytes, stream_of(exec)),
                 "clearing scratch");
  }

  static void copy_to_host(GpuSpace const& exec, void* to, void const* from, std::size_t bytes) {
    check_status(UPSWEEP_IMPL_API(MemcpyAsync)(
                     to, from, bytes, UPSWEEP_IMPL_API(MemcpyDeviceToHost), stream_of(exec)),
                 "copying a total");
  }
};

/// What every device-wide call of CUB or rocPRIM takes.
struct VendorSpace {
  void* scratch;
  std::size_t& bytes;
  GpuStream stream;
};

/// Runs `call(VendorSpace)` twice: first only to learn how much scratch it needs.
template <class VendorCall>
void run_vendor(char const* label, Context<GpuSpace>& context, VendorCall const& call) {
  GpuStream const stream = stream_of(context.exec());
  std::size_t bytes = 0;
  check_status(call(VendorSpace{nullptr, bytes, stream}), label);
  Scratch<std::byte, GpuSpace> const scratch(context, bytes + 1);  // null would mean "ask"
  if (context.is_dry()) return;
  run_labelled(label, context.exec(), [&] {
    return call(VendorSpace{scratch.data(), bytes, stream});
  });
}

}  // namespace Upsweep::Impl
