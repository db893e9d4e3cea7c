#include "cells.hpp"

#include <Upsweep_Sort.hpp>

namespace Md {

Grid::Grid(Domain const& domain, Settings const& settings) {
  // In a thin gas, the narrowest cells would far outnumber the atoms.
  double const least = std::max(domain.halo, settings.lattice_constant());
  for (int axis = 0; axis < 3; ++axis) {
    double const length = domain.high[axis] - domain.low[axis];
    int const inner = std::max(int(length / least), 1);
    double const width = std::max(length / inner, least);
    cells[axis] = inner + 2;
    origin[axis] = domain.low[axis] - width;
    cells_per_length[axis] = 1 / width;
  }
}

void CellList::sort_atoms(Process const& process, Atoms& atoms) {
  auto const keys = room_in(keys_, atoms.owned, "cell of each atom");
  auto const x = atoms.x;
  Grid const cells = grid;
  Kokkos::parallel_for(
      "find cells", atoms.owned, KOKKOS_LAMBDA(int i) { keys(i) = cells.cell_of(x(i), true); });
  Upsweep::group_by_key(process.local, keys, grid.size(), owned, Upsweep::deferred);

  spare_.resize(atoms.owned);
  Upsweep::gather(process.local, Upsweep::fields(atoms.x, atoms.v, atoms.id), owned.content(),
                  Upsweep::fields(spare_.x, spare_.v, spare_.id), Upsweep::deferred);
  std::swap(atoms, spare_);
}

}  // namespace Md
