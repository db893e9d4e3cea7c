// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Runs the host kernels on std::thread. ThreadSanitizer cannot see how OpenMP's runtime joins its
// threads, and would report every use of their results. Must come before any other header.

#include <thread>
#include <upsweep/backend/host/threads.hpp>
#include <vector>

namespace Upsweep::Impl {

template <>
inline int workers_for(Kokkos::DefaultHostExecutionSpace const&, int64_t tiles) {
  return int(Kokkos::clamp<int64_t>(tiles, 1, 4));
}

template <>
inline void for_each_index(char const*, Kokkos::DefaultHostExecutionSpace const&, int64_t n,
                           ErasedWork const& body) {
  std::vector<std::jthread> threads;
  for (int64_t i = 0; i < n; ++i) threads.emplace_back(body, i);
}

}  // namespace Upsweep::Impl
