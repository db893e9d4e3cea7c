// SPDX-License-Identifier: BSD-3-Clause
// Scans across all ranks if Upsweep has MPI, and else across one device.

#include <Upsweep_Scan.hpp>
#include <Upsweep_Version.hpp>
#include <cstdio>
#ifdef WITH_MPI
#include <Upsweep_MPI.hpp>
#endif

using Exec = Kokkos::DefaultExecutionSpace;

template <class Where>
bool scan_is_right(Where const& where, int rank) {
  int const n = 1000;
  Kokkos::View<int*> const items("items", n);
  Kokkos::deep_copy(items, 3);
  Upsweep::inclusive_scan(where, items, items);
  int last = 0;
  Kokkos::deep_copy(last, Kokkos::subview(items, n - 1));
  std::printf("Upsweep %d.%d.%d: rank %d ends with %d\n", UPSWEEP_VERSION_MAJOR,
              UPSWEEP_VERSION_MINOR, UPSWEEP_VERSION_PATCH, rank, last);
  return last == 3 * n * (rank + 1);
}

int main(int argc, char** argv) {
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Kokkos::initialize(argc, argv);
  bool const right = scan_is_right(Upsweep::Ranks(Exec(), MPI_COMM_WORLD), rank);
  Kokkos::finalize();
  MPI_Finalize();
#else
  Kokkos::ScopeGuard const kokkos(argc, argv);
  bool const right = scan_is_right(Exec(), 0);
#endif
  return right ? 0 : 1;
}
