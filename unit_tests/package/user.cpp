// The README's example.

#include <Upsweep.hpp>
#ifdef WITH_MPI
#include <Upsweep_MPI.hpp>
#endif

bool run(int n) {
  Kokkos::View<int*> counts("counts", n), occupied("occupied", n);
  Kokkos::View<std::int64_t*> offsets("offsets", n + 1);
  Kokkos::deep_copy(counts, 3);

  Upsweep::Workspace ws{Kokkos::DefaultExecutionSpace()};
  std::int64_t particles = 0;
  Upsweep::counts_to_offsets(ws, counts, offsets, Upsweep::total(particles));
  std::int64_t cells = Upsweep::select_indices(
      ws, n, occupied, KOKKOS_LAMBDA(std::int64_t i) { return counts(i) > 0; });
  return particles == 3 * cells && cells == n;
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return run(1000) ? 0 : 1;
}
