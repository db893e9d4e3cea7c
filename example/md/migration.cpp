#include "migration.hpp"

#include <cmath>

namespace Md {

void Migration::run(Process const& process, Domain const& domain, Atoms& atoms) {
  Kokkos::parallel_for(
      "wrap around the box", atoms.owned, KOKKOS_LAMBDA(int i) {
        if (domain.contains(atoms.x(i))) return;
        atoms.x(i) = domain.wrapped(atoms.x(i));
        // One rank cannot drop a lost atom without a wait, so this spoils the next report instead.
        if (domain.owner(atoms.x(i)) < 0) atoms.v(i)[0] = NAN;
      });
  if (process.size == 1) return;

  auto const leavers = room_in(leavers_, atoms.owned, "leavers");
  auto const fillers = room_in(fillers_, atoms.owned, "fillers");
  auto const has_left = KOKKOS_LAMBDA(int64_t i) { return !domain.contains(atoms.x(i)); };
  int64_t const leaving = Upsweep::backfill(process.local, atoms.owned, leavers, fillers, has_left);

  auto const parcels = room_in(parcels_, leaving, "atoms that leave");
  auto const destinations = room_in(destinations_, leaving, "their new owners");
  Kokkos::parallel_for(
      "pack leavers, and fill their places", leaving, KOKKOS_LAMBDA(int k) {
        Atom const atom = atoms.get(leavers(k));
        parcels(k) = atom;
        destinations(k) = domain.owner(atom.x);
        if (fillers(k) >= 0) atoms.set(leavers(k), atoms.get(fillers(k)));
      });

  // An atom has no owner only in a run that has blown up. The next report misses it, and says so.
  auto const plan = Upsweep::plan_migration(process.ranks, destinations, Upsweep::drop_negative);
  int64_t const staying = atoms.owned - leaving;
  atoms.resize(staying + plan.size());
  auto const append = KOKKOS_LAMBDA(int64_t k, Atom const& atom) { atoms.set(staying + k, atom); };
  Upsweep::migrate(process.ranks, plan, parcels, Upsweep::sink(append));
}

}  // namespace Md
