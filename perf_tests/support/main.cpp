// SPDX-License-Identifier: BSD-3-Clause
#include <support/race.hpp>

#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP)
#include <tbb/global_control.h>
#endif

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP)
  tbb::global_control const as_many_threads(tbb::global_control::max_allowed_parallelism,
                                            Bench::Exec().concurrency());
#endif
  Bench::add_cases();
  return Bench::run_cases(argc, argv);
}
