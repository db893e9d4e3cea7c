#pragma once

#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

template <class Exec>
struct Memory {
  using Space = typename Exec::memory_space;
  template <class Byte, class In>
  using Bytes = Kokkos::View<Byte*, In, Kokkos::MemoryUnmanaged>;

  static void* allocate(Exec const&, std::size_t bytes) {
    return Kokkos::kokkos_malloc<Space>(scratch_label, bytes);
  }

  static void deallocate(Exec const& exec, void* data, std::size_t) {
    exec.fence("Upsweep::wait before freeing scratch");
    Kokkos::kokkos_free<Space>(data);
  }

  static void copy_to_host(Exec const& exec, void* to, void const* from, std::size_t bytes) {
    Kokkos::deep_copy(exec, Bytes<char, Kokkos::HostSpace>(static_cast<char*>(to), bytes),
                      Bytes<char const, Space>(static_cast<char const*>(from), bytes));
  }
};

}  // namespace Upsweep::Impl
