// The README's example.

#include <Upsweep.hpp>
#ifdef WITH_MPI
#include <Upsweep_MPI.hpp>
#endif

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Kokkos::View<int*> const counts("counts", 1000);
  Kokkos::View<std::int64_t*> const offsets("offsets", 1001);
  Kokkos::deep_copy(counts, 3);

  Upsweep::Workspace const ws{Kokkos::DefaultExecutionSpace()};
  std::int64_t sum = 0;
  Upsweep::counts_to_offsets(ws, counts, offsets, Upsweep::total(sum));
  return sum == 3000 ? 0 : 1;
}
