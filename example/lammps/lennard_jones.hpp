// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Upsweep_Pairs.hpp>

namespace Melt {

using std::int64_t;
using Exec = Kokkos::DefaultExecutionSpace;
using Rows = Upsweep::OneToMany<int>;
/// Three coordinates for each atom, laid out as in LAMMPS.
using Vectors = Kokkos::View<double* [3], Kokkos::LayoutRight>;

KOKKOS_INLINE_FUNCTION double distance_squared(Vectors const& x, int64_t i, int64_t j) {
  double sum = 0;
  for (int d = 0; d < 3; ++d) sum += (x(i, d) - x(j, d)) * (x(i, d) - x(j, d));
  return sum;
}

inline constexpr double cutoff = 2.5;

/// Each atom's share of the energy, and then of the virial: xx, yy, zz, xy, xz, yz.
using Shares = Kokkos::View<double* [7]>;

/// Each pair is in two rows, so an atom writes only its own results and needs no atomics.
inline void lennard_jones(Vectors const& x, Rows const& neighbours, Vectors const& forces,
                          Shares const& shares) {
  auto const of_atom = KOKKOS_LAMBDA(int64_t i) {
    double force[3] = {};
    double sums[7] = {};
    for (int const j : neighbours.row(i)) {
      double const r2 = distance_squared(x, i, j);
      if (r2 >= cutoff * cutoff) continue;
      double const inverse_r2 = 1 / r2;
      double const inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
      double const strength = 24 * inverse_r6 * (2 * inverse_r6 - 1) * inverse_r2;
      double const r[3] = {x(i, 0) - x(j, 0), x(i, 1) - x(j, 1), x(i, 2) - x(j, 2)};
      sums[0] += 4 * inverse_r6 * (inverse_r6 - 1);
      for (int d = 0; d < 3; ++d) {
        force[d] += strength * r[d];
        sums[1 + d] += strength * r[d] * r[d];
      }
      sums[4] += strength * r[0] * r[1];
      sums[5] += strength * r[0] * r[2];
      sums[6] += strength * r[1] * r[2];
    }
    for (int d = 0; d < 3; ++d) forces(i, d) = force[d];
    for (int k = 0; k < 7; ++k) shares(i, k) = sums[k] / 2;
  };
  Kokkos::parallel_for("Lennard-Jones", neighbours.num_rows(), of_atom);
}

}  // namespace Melt
