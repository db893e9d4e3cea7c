#pragma once

#include <upsweep/core/basics.hpp>

namespace Upsweep::Impl {

/// Whether the caller is in an OpenMP region from which `Exec` cannot start threads. Kokkos would
/// abort a launch there, or wait for a lock that the enclosing kernel holds, so the calling thread
/// does the work alone.
template <class Exec>
bool is_nested() {
#ifdef KOKKOS_ENABLE_OPENMP
  if constexpr (std::is_same_v<Exec, Kokkos::OpenMP>) {
    int const level = omp_get_level();
    return level > 1 || (level == 1 && omp_get_max_active_levels() < 2);
  } else
#endif
  {
    return false;
  }
}

}  // namespace Upsweep::Impl
