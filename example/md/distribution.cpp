#include "distribution.hpp"

#include <Upsweep_Pairs.hpp>
#include <Upsweep_Sort.hpp>

namespace Md {

using Upsweep::deferred;
using Upsweep::fields;

void Distribution::migrate(Process const& process, Domain const& domain, Atoms& atoms) {
  double const side = domain.side;
  Kokkos::parallel_for(
      "wrap around the box", atoms.owned, KOKKOS_LAMBDA(int i) {
        for (double& x : atoms.x(i).axes) {
          if (x >= 0 && x < side) continue;
          if (x < 0) x += side;
          // Also for a tiny negative number, which has just been rounded to the side.
          if (x >= side) x -= side;
          // Only in a run that has blown up does an atom fly a whole box length.
          if (!(x >= 0 && x < side)) x = atoms.v(i)[0] = NAN;
        }
      });
  // A plan would wait for the device, only to learn that nobody leaves.
  if (process.size == 1) return;

  auto const parts = domain.parts;
  auto const owner = KOKKOS_LAMBDA(int64_t i) {
    return parts.owner({atoms.x(i)[0], atoms.x(i)[1], atoms.x(i)[2]});
  };
  Upsweep::plan_exchange(process.ranks, Upsweep::generate(atoms.owned, owner), leavers_);
  atoms.resize(std::max(atoms.owned, leavers_.size()));
  Upsweep::exchange(process.ranks, leavers_, fields(atoms.x, atoms.v, atoms.id), deferred);
  atoms.resize(leavers_.size());
}

void Distribution::sort(Process const& process, Domain const& domain, Atoms& atoms) {
  auto const order = room_in(order_, atoms.owned, "spatial order");
  // Unchecked, this leaves a position that is NaN to the halo.
  Upsweep::sort_by_cell(process.local, atoms.positions(0, atoms.owned), domain.brick, domain.halo,
                        order, Upsweep::unchecked);
  spare_.resize(atoms.owned);
  Upsweep::gather(process.local, fields(atoms.x, atoms.v, atoms.id), order,
                  fields(spare_.x, spare_.v, spare_.id), deferred);
  std::swap(atoms, spare_);
}

void Distribution::select_ghosts(Process const& process, Domain const& domain, Atoms& atoms) {
  int64_t const n = atoms.owned;
  // This waits for the number of ghosts. One rank waits nowhere else.
  Upsweep::plan_halo(process.ranks, domain.parts, atoms.positions(0, n), domain.halo, halo_);
  atoms.resize(n, halo_.size());
  Upsweep::migrate(process.ranks, halo_, fields(atoms.positions(0, n), atoms.id),
                   fields(atoms.positions(n, atoms.ghosts), part(atoms.id, n, atoms.ghosts)),
                   Upsweep::shifted(domain.parts.box()), deferred);
}

// These two run at every step. Deferred, a rank talks only to those that it trades with.

void Distribution::update_ghosts(Process const& process, Domain const& domain,
                                 Atoms const& atoms) const {
  Upsweep::migrate(process.ranks, halo_, atoms.positions(0, atoms.owned),
                   atoms.positions(atoms.owned, atoms.ghosts), Upsweep::shifted(domain.parts.box()),
                   deferred);
}

void Distribution::return_forces(Process const& process, Atoms const& atoms,
                                 Vector<Vec3> const& force) const {
  Upsweep::migrate_back(process.ranks, halo_, part(force, atoms.owned, atoms.ghosts), force,
                        Upsweep::Sum{}, deferred);
}

}  // namespace Md
