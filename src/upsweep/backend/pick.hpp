// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The one place that picks among the backends. A kernel is a function overloaded on the backend's
// tag; the portable overload takes any tag, so a backend inherits each kernel that it leaves out.

#include <upsweep/arch/memory.hpp>
#include <upsweep/arch/tuning.hpp>
#include <upsweep/backend/host/memory.hpp>
#include <upsweep/backend/portable/native.hpp>
#include <upsweep/core/options.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/launch.hpp>
#endif

namespace Upsweep::Impl {

struct PortableBackend {};

/// The backend for a call on `Exec` whose kernel holds `ItemBytes` for each item.
template <class Exec, std::size_t ItemBytes, class... Options>
constexpr auto pick_backend() {
  if constexpr (has<UsePortable, Options...>) {
    return PortableBackend{};
#ifdef UPSWEEP_IMPL_GPU
  } else if constexpr (std::is_same_v<Exec, GpuSpace> && ItemBytes <= GpuTuning::max_item_bytes) {
    return std::conditional_t<has_gpu_kernels, GpuBackend, VendorSortBackend>{};
#endif
  } else if constexpr (HostThreads<Exec>) {
    return HostBackend{};
  } else {
    return PortableBackend{};
  }
}

/// On a GPU where Upsweep's kernels have not been measured, the vendor's are the better guess.
/// Kokkos's are not: on SYCL they take scratch for every item, and fence every instance to grow it.
template <class Exec>
inline constexpr bool prefers_native =
    std::is_same_v<Exec, GpuSpace> && !tuning_row.is_measured && !gpu_kernels_requested;

/// The same for a scan or a selection. The option `native` holds if it `MayBeNative`, and is the
/// default if it also `SuitsNative`.
template <class Exec, std::size_t ItemBytes, bool MayBeNative, bool SuitsNative, class... Options>
constexpr auto pick_backend_or_native() {
  constexpr bool is_portable = has<UsePortable, Options...>;
  constexpr bool is_native =
      has<UseNative, Options...> || (SuitsNative && prefers_native<Exec> && !is_portable);
  if constexpr (!MayBeNative || !is_native) {
    return pick_backend<Exec, ItemBytes, Options...>();
#ifdef UPSWEEP_IMPL_VENDOR
  } else if constexpr (std::is_same_v<Exec, GpuSpace> && !is_portable) {
    return VendorNative{};
#endif
  } else {
    return KokkosNative{};
  }
}

template <class Exec, class Job, class... Options>
constexpr auto pick_for_scan() {
  using T = ValueOf<Job>;
  return pick_backend_or_native<Exec, sizeof(T), NativeFold<decltype(Job::op), T>, true,
                                Options...>();
}

template <class Exec, class Job, class... Options>
constexpr auto pick_for_selection() {
  return pick_backend_or_native<Exec, sizeof(ValueOf<Job>), true, NativeSelection<Job>,
                                Options...>();
}

}  // namespace Upsweep::Impl
