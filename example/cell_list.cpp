// SPDX-License-Identifier: BSD-3-Clause
// Bins particles into cells, stores them cell by cell, and lists each one's neighbours. Every run
// gives the same lists in the same order.

#include <Upsweep_OneToMany.hpp>
#include <Upsweep_Scan.hpp>
#include <Upsweep_Sort.hpp>
#include <cstdio>

using Exec = Kokkos::DefaultExecutionSpace;
using Positions = Kokkos::View<double* [2]>;

constexpr int particles = 3000;
constexpr int side = 20;  // of the square, in cells; the cutoff is one cell

KOKKOS_INLINE_FUNCTION bool are_neighbours(Positions const& x, std::int64_t i, std::int64_t j) {
  return i != j && Kokkos::hypot(x(i, 0) - x(j, 0), x(i, 1) - x(j, 1)) < 1;
}

bool run() {
  Positions const x("x", particles);
  Kokkos::parallel_for(
      particles, KOKKOS_LAMBDA(int i) {
        x(i, 0) = Kokkos::fmod(i * 7.548776662, side);
        x(i, 1) = Kokkos::fmod(i * 5.698402910, side);
      });

  Upsweep::Workspace const ws{Exec()};
  auto const cell_of = KOKKOS_LAMBDA(std::int64_t i) { return int(x(i, 1)) * side + int(x(i, 0)); };
  auto const cells = Upsweep::group_by_key(ws, Upsweep::generate(particles, cell_of), side * side);
  // Now cell c holds the particles from starts(c) up to starts(c + 1).
  Upsweep::gather(ws, x, cells.content(), x);
  auto const starts = cells.offsets();

  auto const find = KOKKOS_LAMBDA(std::int64_t i, Upsweep::RowWriter<int> & add) {
    int const left = Kokkos::max(int(x(i, 0)) - 1, 0);
    int const right = Kokkos::min(int(x(i, 0)) + 2, +side);
    for (int y = Kokkos::max(int(x(i, 1)) - 1, 0); y < Kokkos::min(int(x(i, 1)) + 2, +side); ++y) {
      for (auto j = starts(y * side + left); j < starts(y * side + right); ++j) {
        if (are_neighbours(x, i, j)) add(j);
      }
    }
  };
  Upsweep::OneToMany<int> neighbours;
  Upsweep::build_rows(ws, particles, find, neighbours);

  auto const is_pair = KOKKOS_LAMBDA(std::int64_t k) {
    return are_neighbours(x, k / particles, k % particles);
  };
  long long const expected = Upsweep::reduce(ws, Upsweep::generate(particles * particles, is_pair));
  long long const found = neighbours.content().size();
  std::printf("%lld neighbours by cells, %lld by testing all pairs\n", found, expected);
  return found == expected;
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return run() ? 0 : 1;
}
