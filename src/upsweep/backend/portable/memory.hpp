#pragma once

#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

template <class Exec>
struct Memory {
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

}  // namespace Upsweep::Impl
