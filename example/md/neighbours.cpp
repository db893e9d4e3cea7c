#include "neighbours.hpp"

#include <Upsweep_Sort.hpp>

namespace Md {

void NeighbourLists::build(Process const& process, Domain const& domain, Settings const& settings,
                           Atoms const& atoms) {
  // The halo has checked the positions.
  auto const find = [&](auto const&... options) {
    Upsweep::find_pairs(process.local, atoms.positions(0, atoms.owned + atoms.ghosts), domain.brick,
                        settings.reach(), rows, Upsweep::owned(atoms.owned), Upsweep::unchecked,
                        options...);
  };
  settings.half ? find(Upsweep::half, Upsweep::newton) : find();
}

void NeighbourLists::order_by_id(Process const& process, Domain const& domain, Atoms const& atoms) {
  auto const neighbours = rows.content();
  auto const keys = room_in(keys_, int64_t(neighbours.size()), "keys of neighbours");
  Kokkos::parallel_for(
      "look up IDs", keys.size(), KOKKOS_LAMBDA(int64_t k) {
        // In a small box, a row can hold several images of one atom.
        int64_t key = atoms.id(neighbours(k));
        for (double x : atoms.x(neighbours(k)).axes) key = 3 * key + (x >= 0) + (x >= domain.side);
        keys(k) = key;
      });
  Upsweep::sort_by_key(process.local, keys, neighbours, Upsweep::by_offsets(rows.offsets()));
}

}  // namespace Md
