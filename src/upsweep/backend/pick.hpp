#pragma once

// The one place that picks among the backends. A kernel is a function overloaded on the backend's
// tag; the portable overload takes any tag, so a backend inherits each kernel that it leaves out.

#include <upsweep/backend/host/memory.hpp>
#include <upsweep/backend/portable/memory.hpp>
#include <upsweep/core/options.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <upsweep/backend/cuda/memory.hpp>
#endif

namespace Upsweep::Impl {

struct PortableBackend {};

/// The backend for a call on `Exec` whose kernel holds `ItemBytes` for each item.
template <class Exec, std::size_t ItemBytes, class... Options>
constexpr auto pick_backend() {
  if constexpr (has<UsePortable, Options...>) {
    return PortableBackend{};
  } else if constexpr (HostThreads<Exec>) {
    return HostBackend{};
#ifdef KOKKOS_ENABLE_CUDA
  } else if constexpr (std::is_same_v<Exec, Kokkos::Cuda> &&
                       ItemBytes <= CudaTuning::max_item_bytes) {
    return CudaBackend{};
#endif
  } else {
    return PortableBackend{};
  }
}

}  // namespace Upsweep::Impl
