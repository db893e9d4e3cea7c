#pragma once

#include <Upsweep_OneToMany.hpp>
#include <Upsweep_Scan.hpp>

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

/// Cubic cells around all atoms, with an empty layer outside so that no search leaves the grid.
struct Grid {
  double width;
  Kokkos::Array<double, 3> origin{};
  Kokkos::Array<int, 3> cells{};

  Grid(Upsweep::Workspace<> const& ws, Vectors const& x, double cell_width) : width(cell_width) {
    for (int d = 0; d < 3; ++d) {
      auto const coordinates = Kokkos::subview(x, Kokkos::ALL, d);
      origin[d] = Upsweep::reduce(ws, coordinates, Upsweep::Min{});
      cells[d] = along(d, Upsweep::reduce(ws, coordinates, Upsweep::Max{})) + 2;
    }
  }

  KOKKOS_FUNCTION int along(int d, double coordinate) const {
    return int((coordinate - origin[d]) / width) + 1;
  }

  KOKKOS_FUNCTION int index(int a, int b, int c) const { return a + cells[0] * (b + cells[1] * c); }

  KOKKOS_FUNCTION int cell_of(Vectors const& x, int64_t i) const {
    return index(along(0, x(i, 0)), along(1, x(i, 1)), along(2, x(i, 2)));
  }

  int size() const { return cells[0] * cells[1] * cells[2]; }
};

/// Row `i` of `neighbours` gets the atoms within `range` of atom `i`, for the first `owned` atoms.
/// The others in `x` are ghosts.
inline void find_neighbours(Upsweep::Workspace<> const& ws, Vectors const& x, int owned,
                            double range, Rows& neighbours) {
  Grid const grid(ws, x, range);
  auto const cell_of = KOKKOS_LAMBDA(int64_t i) { return grid.cell_of(x, i); };
  Rows const cells =
      Upsweep::group_by_key(ws, Upsweep::generate(x.extent_int(0), cell_of), grid.size());

  auto const search = KOKKOS_LAMBDA(int64_t i, Upsweep::RowWriter<int> & add) {
    int const home = grid.cell_of(x, i);
    for (int k = 0; k < 27; ++k) {
      for (int const j : cells.row(home + grid.index(k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1))) {
        if (j != i && distance_squared(x, i, j) < range * range) add(j);
      }
    }
  };
  Upsweep::build_rows(ws, owned, search, neighbours);
}

}  // namespace Melt
