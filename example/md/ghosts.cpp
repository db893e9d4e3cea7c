#include "ghosts.hpp"

#include <vector>

namespace Md {
namespace {

/// A route's part along one axis.
struct Leg {
  int cell;
  int brick;
  double shift;
  bool stays;
};

/// A brick may be thinner than the halo, so a layer of cells can have any number of legs.
std::vector<Leg> legs_along(int axis, Domain const& domain, Grid const& grid) {
  std::vector<Leg> legs;
  double const width = 1 / grid.cells_per_length[axis];
  for (int cell = 1; cell + 1 < grid.cells[axis]; ++cell) {
    double const low = grid.origin[axis] + cell * width;
    double const high = std::min(low + width, domain.high[axis]);
    int const last = domain.brick_along(axis, high + domain.halo);
    for (int brick = domain.brick_along(axis, low - domain.halo); brick <= last; ++brick) {
      auto const image = int(std::floor(double(brick) / domain.bricks[axis]));
      legs.push_back({cell, brick - image * domain.bricks[axis], -image * domain.side,
                      brick == domain.home[axis]});
    }
  }
  return legs;
}

}  // namespace

/// Sends `item(k)` for each of `count` copies. One rank needs no plan, since all are its own.
template <class Item, class T>
static void send(Process const& process, Upsweep::MigrationPlan<Exec::memory_space> const& plan,
                 Item const& item, int64_t count, Vector<T> const& arrived) {
  if (process.size > 1) {
    // This runs at every step. Unchecked, a rank talks only to those that it trades with.
    Upsweep::migrate(process.ranks, plan, Upsweep::generate(count, item), arrived,
                     Upsweep::unchecked);
  } else {
    Kokkos::parallel_for(
        "copy to ghosts", count, KOKKOS_LAMBDA(int k) { arrived(k) = item(k); });
  }
}

Ghosts::Ghosts(Domain const& domain, Grid const& grid) {
  std::vector<Route> routes;
  std::vector<Leg> const legs[] = {legs_along(0, domain, grid), legs_along(1, domain, grid),
                                   legs_along(2, domain, grid)};
  for (Leg const& z : legs[2]) {
    for (Leg const& y : legs[1]) {
      for (Leg const& x : legs[0]) {
        if (x.stays && y.stays && z.stays) continue;
        routes.push_back({grid.index({x.cell, y.cell, z.cell}),
                          domain.rank_of({x.brick, y.brick, z.brick}),
                          {x.shift, y.shift, z.shift}});
      }
    }
  }
  routes_ = to_device(routes, "routes");
}

void Ghosts::select(Process const& process, CellList const& cells, Atoms& atoms) {
  auto const routes = routes_;
  auto const start = cells.owned.offsets();
  auto const atoms_on = KOKKOS_LAMBDA(int64_t r) {
    return start(routes(r).cell + 1) - start(routes(r).cell);
  };
  auto const counts = Upsweep::generate(int64_t(routes.size()), atoms_on);
  // The host needs this number for the lengths of later kernels. The same wait brings the faults of
  // the deferred calls, and one rank waits nowhere else.
  Upsweep::reduce(process.local, counts, Upsweep::total(count_));
  process.local.check();
  sent_ = count_();

  auto const copies = room_in(copies_, sent_, "ghosts to send");
  auto const destinations = room_in(destinations_, sent_, "their ranks");
  auto const emit = KOKKOS_LAMBDA(int64_t r, int64_t k, int64_t place) {
    copies(place) = {int(start(routes(r).cell) + k), int(r)};
    destinations(place) = routes(r).rank;
  };
  Upsweep::expand(process.local, counts, emit, Upsweep::deferred);

  if (process.size > 1) plan_ = Upsweep::plan_migration(process.ranks, destinations);
  atoms.resize(atoms.owned, process.size > 1 ? plan_.size() : sent_);
  auto const id = KOKKOS_LAMBDA(int64_t k) { return atoms.id(copies(k).atom); };
  send(process, plan_, id, sent_, part(atoms.id, atoms.owned, atoms.ghosts));
  update(process, atoms);
}

void Ghosts::update(Process const& process, Atoms const& atoms) const {
  auto const routes = routes_;
  auto const copies = copies_;
  auto const position = KOKKOS_LAMBDA(int64_t k) {
    return atoms.x(copies(k).atom) + routes(copies(k).route).shift;
  };
  send(process, plan_, position, sent_, part(atoms.x, atoms.owned, atoms.ghosts));
}

}  // namespace Md
