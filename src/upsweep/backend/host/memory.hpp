// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <new>
#include <upsweep/arch/memory.hpp>
#include <upsweep/backend/host/threads.hpp>

namespace Upsweep::Impl {

/// Plain `new`, because freeing through Kokkos fences every instance.
template <HostThreads Exec>
struct Memory<Exec> {
  static void* allocate(Exec const&, std::size_t bytes) {
    void* const data = operator new(bytes, std::align_val_t(scratch_alignment), std::nothrow);
    if (data == nullptr) fail_to_allocate(bytes, "out of memory");
    report_scratch<Exec>(true, data, bytes);
    return data;
  }

  static void deallocate(Exec const&, void* data, std::size_t bytes) {
    report_scratch<Exec>(false, data, bytes);
    operator delete(data, std::align_val_t(scratch_alignment));
  }

  static void zero(Exec const&, void* data, std::size_t bytes) { std::memset(data, 0, bytes); }

  static void copy_to_host(Exec const&, void* to, void const* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
  }
};

}  // namespace Upsweep::Impl
