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

/// Groups positions by their cells, each in the order given.
static void bin(Process const& process, Grid const& grid, Vector<Vec3> const& x, bool are_own,
                Vector<int>& buffer, Rows& rows) {
  auto const keys = room_in(buffer, int64_t(x.size()), "cell of each atom");
  Kokkos::parallel_for(
      "find cells", x.size(), KOKKOS_LAMBDA(int i) { keys(i) = grid.cell_of(x(i), are_own); });
  Upsweep::group_by_key(process.local, keys, grid.size(), rows, Upsweep::deferred);
}

void CellList::sort_atoms(Process const& process, Atoms& atoms) {
  bin(process, grid, part(atoms.x, 0, atoms.owned), true, keys_, owned);

  spare_.resize(atoms.owned);
  Upsweep::gather(process.local, Upsweep::fields(atoms.x, atoms.v, atoms.id), owned.content(),
                  Upsweep::fields(spare_.x, spare_.v, spare_.id), Upsweep::deferred);
  std::swap(atoms, spare_);
}

void CellList::bin_ghosts(Process const& process, Atoms const& atoms) {
  bin(process, grid, part(atoms.x, atoms.owned, atoms.ghosts), false, keys_, ghosts);
}

}  // namespace Md
