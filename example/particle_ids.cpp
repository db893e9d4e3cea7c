// SPDX-License-Identifier: BSD-3-Clause
// Numbers particles across MPI ranks. Each rank knows how many particles each of its cells holds,
// and needs the global ID of each cell's first particle.

#include <Upsweep_MPI.hpp>
#include <cstdio>

using Exec = Kokkos::DefaultExecutionSpace;
using Counts = Kokkos::View<int*>;
using Ids = Kokkos::View<int*>;

// The same without Upsweep.
void number_by_hand(Counts const& counts, Ids const& first_id, int rank) {
  int const cells = counts.extent_int(0);
  int local = 0;
  Kokkos::parallel_scan(
      "local IDs", cells + 1,
      KOKKOS_LAMBDA(int cell, int& sum, bool last_pass) {
        if (last_pass) first_id(cell) = sum;
        if (cell < cells) sum += counts(cell);
      },
      local);
  int before = 0;
  MPI_Exscan(&local, &before, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) return;
  Kokkos::parallel_for(
      "global IDs", cells + 1, KOKKOS_LAMBDA(int cell) { first_id(cell) += before; });
}

// The best of ten runs, each until the slowest rank is done.
template <class Work>
double milliseconds(Work const& work) {
  double best = 1e9;
  for (int run = 0; run < 10; ++run) {
    MPI_Barrier(MPI_COMM_WORLD);
    Kokkos::Timer const timer;
    work();
    Kokkos::fence();
    MPI_Barrier(MPI_COMM_WORLD);
    best = Kokkos::min(best, 1e3 * timer.seconds());
  }
  return best;
}

bool run() {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int const cells = (1 << 24) / size;
  Counts const counts("counts", cells);
  Kokkos::parallel_for(
      "fill cells", cells,
      KOKKOS_LAMBDA(int cell) { counts(cell) = int(unsigned(cell + rank) * 2654435761U >> 29); });

  Upsweep::Ranks const ranks(Exec(), MPI_COMM_WORLD);
  Ids const first_id("first ID", cells + 1);
  int particles = 0;
  double const ours = milliseconds(
      [&] { Upsweep::counts_to_offsets(ranks, counts, first_id, Upsweep::total(particles)); });

  Ids const expected("first ID by hand", cells + 1);
  double const by_hand = milliseconds([&] { number_by_hand(counts, expected, rank); });
  auto const differs = KOKKOS_LAMBDA(std::int64_t cell) {
    return first_id(cell) != expected(cell);
  };
  bool const agree = Upsweep::reduce(ranks, Upsweep::generate(cells + 1, differs)) == 0;

  if (rank == 0) {
    std::printf("%d particles in %d cells, on %d ranks (%s)\n", particles, cells * size, size,
                Exec::name());
    std::printf("  Upsweep::counts_to_offsets      %8.3f ms\n", ours);
    std::printf("  parallel_scan, MPI_Exscan, add  %8.3f ms (%.2f times as long)\n", by_hand,
                by_hand / ours);
    std::puts(agree ? "The IDs agree." : "The IDs DIFFER.");
  }
  return agree;
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Kokkos::initialize(argc, argv);
  bool const agree = run();
  Kokkos::finalize();
  MPI_Finalize();
  return agree ? 0 : 1;
}
