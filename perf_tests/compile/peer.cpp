// SPDX-License-Identifier: BSD-3-Clause
#include <Kokkos_Core.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_scan.cuh>
#endif

void scan(Kokkos::View<int*> const& in, Kokkos::View<int*> const& out) {
#ifdef KOKKOS_ENABLE_CUDA
  std::size_t bytes = 0;
  cub::DeviceScan::ExclusiveSum(nullptr, bytes, in.data(), out.data(), in.size());
  Kokkos::View<char*> const scratch("scratch", bytes);
  cub::DeviceScan::ExclusiveSum(scratch.data(), bytes, in.data(), out.data(), in.size());
#else
  Kokkos::parallel_scan(
      in.size(), KOKKOS_LAMBDA(std::int64_t i, int& sum, bool last_pass) {
        if (last_pass) out(i) = sum;
        sum += in(i);
      });
#endif
}
