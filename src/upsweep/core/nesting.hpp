// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/basics.hpp>

namespace Upsweep::Impl {

/// Host spaces that hold a lock while a kernel runs. A launch or a fence from inside that kernel
/// would wait for the lock forever.
template <class Exec>
concept LocksWhileRunning = OneOf<Exec
#ifdef KOKKOS_ENABLE_SERIAL
                                  ,
                                  Kokkos::Serial
#endif
#ifdef KOKKOS_ENABLE_OPENMP
                                  ,
                                  Kokkos::OpenMP
#endif
                                  >;

/// Whether the caller may be inside a kernel of `Exec`, and so does the work itself. Serial cannot
/// tell, and loses nothing by always doing so.
template <class Exec>
bool runs_on_caller() {
#ifdef KOKKOS_ENABLE_OPENMP
  if constexpr (std::is_same_v<Exec, Kokkos::OpenMP>) {
    return omp_get_level() > 0;
  } else
#endif
  {
    return LocksWhileRunning<Exec>;
  }
}

/// Runs `work()` on the calling thread, and shows it to Kokkos Tools as a kernel.
template <class Exec, class Work>
void run_on_caller(char const* label, Exec const& exec, Work const& work) {
  if (!Kokkos::Tools::profileLibraryLoaded()) return work();
  std::uint64_t id = 0;
  Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &id);
  work();
  Kokkos::Tools::endParallelFor(id);
}

/// Waits for the work on an instance. Kokkos Tools hears of it even if the caller did that work.
template <class Exec>
void fence(Exec const& exec, char const* reason) {
  if constexpr (LocksWhileRunning<Exec>) {
    if (runs_on_caller<Exec>()) {
      if (!Kokkos::Tools::profileLibraryLoaded()) return;
      std::uint64_t id = 0;
      Kokkos::Tools::beginFence(reason, Kokkos::Tools::Experimental::device_id(exec), &id);
      return Kokkos::Tools::endFence(id);
    }
  }
  exec.fence(reason);
}

}  // namespace Upsweep::Impl
