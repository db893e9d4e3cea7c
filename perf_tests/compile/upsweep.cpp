// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Scan.hpp>

void scan(Kokkos::View<int*> const& in, Kokkos::View<int*> const& out) {
  Upsweep::exclusive_scan(Kokkos::DefaultExecutionSpace(), in, out);
}
