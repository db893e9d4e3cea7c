// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The memory from which MPI sends, and into which it receives.

#include <cstring>
#include <upsweep/backend/host/threads.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

/// Queues a copy between two memory spaces.
template <class To, class From, class Exec>
void copy_bytes(Exec const& exec, void* to, void const* from, int64_t bytes) {
  auto* const target = static_cast<char*>(to);
  auto const* const source = static_cast<char const*>(from);
  if constexpr (HostThreads<Exec>) {
    run_ranges("Upsweep::host::copy", exec, bytes, 1 << 20, [&](int64_t begin, int64_t end) {
      std::memcpy(target + begin, source + begin, end - begin);
    });
  } else if (bytes > 0) {
    Kokkos::deep_copy(exec, Kokkos::View<char*, To, Kokkos::MemoryUnmanaged>(target, bytes),
                      Kokkos::View<char const*, From, Kokkos::MemoryUnmanaged>(source, bytes));
  }
}

/// Memory for messages, which only grows. Scratch will not do: a GPU-aware MPI cannot share
/// stream-ordered allocations among processes.
template <class Space>
class MessageBuffer {
 public:
  /// The instance names the device, where there are several.
  template <class Exec>
  void reserve(Exec const& exec, int64_t bytes) {
    if (bytes <= bytes_) return;
    bytes = grown_size(bytes_, bytes);
    bytes_ = 0;
    memory_ = {};
    try {
      memory_ = Bytes(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "Upsweep::messages"),
                      bytes + scratch_alignment);
    } catch (std::exception const& error) {
      fail(current_call(), "cannot allocate ", bytes, " bytes for messages: ", error.what());
    }
    bytes_ = bytes;
  }

  /// Aligned for any item.
  std::byte* data() const {
    auto const address = reinterpret_cast<std::uintptr_t>(memory_.data());
    return reinterpret_cast<std::byte*>(memory_.data()) + -address % scratch_alignment;
  }

 private:
  using Bytes = Kokkos::View<char*, Space>;
  Bytes memory_;
  int64_t bytes_ = 0;
};

/// Whether messages go through pinned host memory. That depends on where kernels run, and not on
/// whether the host can reach their memory: where a GPU's memory is unified, an MPI that does not
/// know of GPUs may still be unable to send from it.
template <class Exec>
constexpr bool must_stage(bool is_gpu_aware) {
  return !is_gpu_aware && !RunsOnHost<Exec>;
}

}  // namespace Upsweep::Impl
