#include "atoms.hpp"

namespace Md {

void Atoms::resize(int64_t new_owned, int64_t new_ghosts) {
  Atoms const before = *this;
  owned = new_owned;
  ghosts = new_ghosts;
  room_in(x, owned + ghosts, "positions");
  room_in(v, owned + ghosts, "velocities");
  room_in(id, owned + ghosts, "IDs");
  if (x.size() == before.x.size()) return;
  Atoms const after = *this;
  Kokkos::parallel_for(
      "keep atoms", std::min(before.owned, owned),
      KOKKOS_LAMBDA(int i) { after.set(i, before.get(i)); });
}

}  // namespace Md
