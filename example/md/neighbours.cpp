// SPDX-License-Identifier: BSD-3-Clause
#include "neighbours.hpp"

#include <Upsweep_Sort.hpp>

namespace Md {

void Neighbours::find(Distribution const& distribution, Atoms const& atoms, double reach) {
  int64_t const n = atoms.owned;
  room_in(counts, n, "counts of neighbours");
  auto const search = [&](std::size_t width) {
    if (table.extent(0) < counts.size() || table.extent(1) < width) {
      Kokkos::realloc(Kokkos::WithoutInitializing, table, counts.size(), width);
    }
    // The halo has checked the positions.
    auto const with = [&](auto const&... options) {
      return Upsweep::find_pairs(distribution.process.local, part(atoms.x, 0, n + atoms.ghosts),
                                 distribution.parts.brick(), reach,
                                 Upsweep::padded_rows(counts, table), Upsweep::owned(n),
                                 Upsweep::what_fits, Upsweep::unchecked, options...);
    };
    return are_half ? with(Upsweep::half, Upsweep::newton) : with();
  };
  auto const needed = search(table.extent(1));
  // Rows get longer as a crystal melts.
  if (!needed.fits) search(needed.items + needed.items / 8 + 16);
}

void Neighbours::order_by_id(Process const& process, Atoms const& atoms) const {
  auto const goes_first = KOKKOS_LAMBDA(int a, int b) {
    if (atoms.id(a) != atoms.id(b)) return atoms.id(a) < atoms.id(b);
    // In a small box, a row can hold several images of one atom.
    int axis = 2;
    while (axis > 0 && atoms.x(a)[axis] == atoms.x(b)[axis]) --axis;
    return atoms.x(a)[axis] < atoms.x(b)[axis];
  };
  Upsweep::sort(process.local, Upsweep::padded_rows(part(counts, 0, atoms.owned), table),
                Upsweep::compare(goes_first));
}

}  // namespace Md
