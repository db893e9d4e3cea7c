// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Scratch memory on any execution space that has no way of its own.

#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

/// Scratch from the execution space's own memory space. Kokkos cannot queue a free, so that waits.
template <class Exec>
struct KokkosMemory {
  using Space = typename Exec::memory_space;
  template <class Byte, class In>
  using Bytes = Kokkos::View<Byte*, In, Kokkos::MemoryUnmanaged>;

  // The instance names the device, where there are several.
  static void* allocate(Exec const& exec, std::size_t bytes) {
    try {
      return Space().allocate(exec, scratch_label, bytes);
    } catch (std::exception const& error) {
      fail_to_allocate(bytes, error.what());
    }
  }

  static void deallocate(Exec const& exec, void* data, std::size_t bytes) {
    exec.fence("Upsweep::wait before freeing scratch");
    Space().deallocate(scratch_label, data, bytes);
  }

  static void zero(Exec const& exec, void* data, std::size_t bytes) {
    Kokkos::deep_copy(exec, Bytes<char, Space>(static_cast<char*>(data), bytes), char(0));
  }

  static void copy_to_host(Exec const& exec, void* to, void const* from, std::size_t bytes) {
    Kokkos::deep_copy(exec, Bytes<char, Kokkos::HostSpace>(static_cast<char*>(to), bytes),
                      Bytes<char const, Space>(static_cast<char const*>(from), bytes));
  }
};

template <class Exec>
struct Memory : KokkosMemory<Exec> {};

#ifdef KOKKOS_ENABLE_SYCL
/// A free through Kokkos fences every instance. Here it is a task on the instance's queue, which
/// runs once the kernels before it are done.
template <>
struct Memory<Kokkos::SYCL> : KokkosMemory<Kokkos::SYCL> {
  static void* allocate(Kokkos::SYCL const& exec, std::size_t bytes) {
    void* const data =
        sycl::aligned_alloc(scratch_alignment, bytes, exec.sycl_queue(), sycl::usm::alloc::device);
    if (data == nullptr) fail_to_allocate(bytes, "out of memory");
    report_scratch<Kokkos::SYCL>(true, data, bytes);
    return data;
  }

  static void deallocate(Kokkos::SYCL const& exec, void* data, std::size_t bytes) {
    report_scratch<Kokkos::SYCL>(false, data, bytes);
    sycl::queue& queue = exec.sycl_queue();
    queue.submit([&](sycl::handler& handler) {
      handler.host_task([data, context = queue.get_context()] { sycl::free(data, context); });
    });
  }
};
#endif

}  // namespace Upsweep::Impl
