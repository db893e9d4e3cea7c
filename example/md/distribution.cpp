// SPDX-License-Identifier: BSD-3-Clause
#include "distribution.hpp"

#include <Upsweep_Sort.hpp>

namespace Md {

using Upsweep::deferred;

void Distribution::exchange(Atoms& atoms) {
  auto const bricks = parts;
  auto const x = atoms.x;
  Kokkos::parallel_for(
      "wrap around the box", atoms.owned, KOKKOS_LAMBDA(int i) { x(i) = bricks.wrapped(x(i)); });
  // A plan would wait for the device, only to learn that nobody leaves.
  if (process.ranks.size() == 1) return;

  auto const owner = KOKKOS_LAMBDA(int64_t i) { return bricks.owner(x(i)); };
  Upsweep::plan_exchange(process.ranks, Upsweep::generate(atoms.owned, owner), leavers_);
  atoms.resize(leavers_.size());
  Upsweep::exchange(process.ranks, leavers_, atoms.fields(), deferred);
}

void Distribution::sort(Atoms& atoms) {
  auto const x = part(atoms.x, 0, atoms.owned);
  auto const order = room_in(order_, atoms.owned, "spatial order");
  // Unchecked, this leaves a position that is NaN to the halo.
  Upsweep::sort_by_cell(process.local, x, parts.brick(), width, order, Upsweep::unchecked);
  // A single rank has no messages that inner atoms could hide.
  if (process.ranks.size() > 1) {
    auto const bricks = parts;
    double const depth = width;
    inner = Upsweep::partition(
        process.local, order, order, KOKKOS_LAMBDA(int i) { return bricks.is_inner(x(i), depth); });
  }
  spare_.resize(atoms.owned);
  Upsweep::gather(process.local, atoms.fields(), order, spare_.fields(), deferred);
  std::swap(atoms, spare_);
}

void Distribution::select_ghosts(Atoms& atoms) {
  int64_t const n = atoms.owned;
  // This waits for the number of ghosts.
  Upsweep::plan_halo(process.ranks, parts, part(atoms.x, 0, n), width, halo_);
  atoms.resize(n, halo_.size());
  auto const of = [&](int64_t first, int64_t count) {
    return Upsweep::fields(part(atoms.x, first, count), part(atoms.id, first, count));
  };
  Upsweep::migrate(process.ranks, halo_, of(0, n), of(n, atoms.ghosts),
                   Upsweep::shifted(parts.box()), deferred);
}

Upsweep::Pending Distribution::update_ghosts(Atoms const& atoms) const {
  // Deferred, a rank talks only to those that it trades with.
  return Upsweep::migrate(process.ranks, halo_, part(atoms.x, 0, atoms.owned),
                          part(atoms.x, atoms.owned, atoms.ghosts), Upsweep::shifted(parts.box()),
                          deferred, Upsweep::nonblocking);
}

void Distribution::return_from_ghosts(Atoms const& atoms, Vector<Vec3> const& forces) const {
  Upsweep::migrate_back(process.ranks, halo_, part(forces, atoms.owned, atoms.ghosts),
                        part(forces, 0, atoms.owned), deferred);
}

}  // namespace Md
