#include "neighbours.hpp"

#include <Upsweep_Sort.hpp>
#include <numbers>

namespace Md {

void NeighbourLists::build(Process const& process, Settings const& settings, CellList const& cells,
                           Atoms const& atoms) {
  // Only a guess: an atom with more neighbours is searched a second time.
  double const mean = settings.density * 4 / 3 * std::numbers::pi * std::pow(settings.reach(), 3);
  Upsweep::build_rows(process.local, atoms.owned, NeighbourSearch(cells, atoms, settings.reach()),
                      rows, Upsweep::padded_to(int64_t(1.25 * mean)));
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
