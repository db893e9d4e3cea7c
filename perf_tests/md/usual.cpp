// SPDX-License-Identifier: BSD-3-Clause
#include "usual.hpp"

#include <Kokkos_Sort.hpp>

namespace Md {

Bricks::Bricks(Distribution const& distribution)
    : side(distribution.parts.box().high[0]),
      halo(distribution.width),
      low(distribution.parts.brick().low),
      high(distribution.parts.brick().high) {
  for (int axis = 0; axis < 3; ++axis) {
    bricks[axis] = int(std::lround(side / (high[axis] - low[axis])));
    home[axis] = int(std::lround(low[axis] / (high[axis] - low[axis])));
  }
}

Grid::Grid(Bricks const& domain, Settings const& settings) {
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

/// Runs `body(i)` for each `i` below `n`, and returns what it has counted.
template <class Body>
int counting(Kokkos::View<int> const& counter, int64_t n, Body const& body) {
  Kokkos::deep_copy(Exec(), counter, 0);
  Kokkos::parallel_for(n, body);
  int count = 0;
  Kokkos::deep_copy(count, counter);
  return count;
}

template <class T>
Vector<T> Usual::pass_on(Vector<T> const& items, Vector<T>& inbox, int axis, int direction) const {
  if (domain.bricks[axis] == 1) return items;
  auto const rank_at = [&](int offset) {
    int brick[] = {domain.home[0], domain.home[1], domain.home[2]};
    brick[axis] = (brick[axis] + offset + domain.bricks[axis]) % domain.bricks[axis];
    return domain.rank_of(brick);
  };
  auto const swap = [&](void const* out, int out_bytes, void* in, int in_bytes) {
    MPI_Sendrecv(out, out_bytes, MPI_BYTE, rank_at(direction), 0, in, in_bytes, MPI_BYTE,
                 rank_at(-direction), 0, process.ranks.comm(), MPI_STATUS_IGNORE);
  };
  int const sent = items.extent_int(0);
  int received = 0;
  swap(&sent, sizeof sent, &received, sizeof received);
  auto arrived = room_in(inbox, received, "inbox");
  auto const out = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), items);
  auto const in = Kokkos::create_mirror_view(Kokkos::WithoutInitializing, arrived);
  swap(out.data(), sent * int(sizeof(T)), in.data(), received * int(sizeof(T)));
  Kokkos::deep_copy(arrived, in);
  return arrived;
}

void Usual::redistribute(Atoms& atoms) {
  double const side = domain.side;
  Kokkos::parallel_for(
      atoms.owned, KOKKOS_LAMBDA(int i) {
        for (int axis = 0; axis < 3; ++axis) {
          double& x = atoms.x(i)[axis];
          if (x < 0) x += side;
          if (x >= side) x -= side;
        }
      });
  for (int axis = 0; axis < 3; ++axis) {
    if (domain.bricks[axis] > 1) exchange(atoms, axis);
  }
  sort(atoms);
  for (int axis = 0; axis < 3; ++axis) {
    // The ghosts of earlier axes are passed on too, which fills the edges and corners.
    int64_t const candidates = atoms.owned + atoms.ghosts;
    for (int direction : {-1, 1}) borders(atoms, axis, direction, candidates);
  }
}

void Usual::exchange(Atoms& atoms, int axis) {
  double const low = domain.low[axis];
  double const high = domain.high[axis];
  auto const next = counter;
  auto const leavers = room_in(list, atoms.owned, "list");
  int const leaving = counting(
      next, atoms.owned, KOKKOS_LAMBDA(int i) {
        double const x = atoms.x(i)[axis];
        if (x < low || x >= high) leavers(Kokkos::atomic_fetch_inc(&next())) = i;
      });

  int64_t const staying = atoms.owned - leaving;
  auto const out = room_in(atoms_out, leaving, "atoms out");
  auto const gaps = room_in(holes, leaving, "holes");
  counting(
      next, leaving, KOKKOS_LAMBDA(int k) {
        out(k) = atoms.get(leavers(k));
        if (leavers(k) < staying) gaps(Kokkos::atomic_fetch_inc(&next())) = leavers(k);
      });
  counting(
      next, leaving, KOKKOS_LAMBDA(int k) {
        Atom const atom = atoms.get(staying + k);
        if (atom.x[axis] < low || atom.x[axis] >= high) return;
        atoms.set(gaps(Kokkos::atomic_fetch_inc(&next())), atom);
      });
  atoms.resize(staying);

  // Both neighbours get all leavers, and keep their own.
  for (int direction = 1; direction >= (domain.bricks[axis] > 2 ? -1 : 1); direction -= 2) {
    auto const in = pass_on(out, atoms_in, axis, direction);
    int64_t const first = atoms.owned;
    atoms.resize(first + in.extent_int(0));
    int const kept = counting(
        next, in.extent_int(0), KOKKOS_LAMBDA(int k) {
          double const x = in(k).x[axis];
          if (x >= low && x < high) atoms.set(first + Kokkos::atomic_fetch_inc(&next()), in(k));
        });
    atoms.resize(first + kept);
  }
}

void Usual::sort(Atoms& atoms) {
  Exec const exec;
  atoms.resize(atoms.owned);
  Kokkos::BinSort<Vector<Vec3>, CellOfAtom, Exec::device_type, int> sorter(
      exec, atoms.x, 0, int(atoms.owned), CellOfAtom{grid});
  sorter.create_permute_vector(exec);
  if (!tuned) {
    sorter.sort(exec, atoms.x);
    sorter.sort(exec, atoms.v);
    sorter.sort(exec, atoms.id);
    sorter.sort(exec, atoms.type);
    return;
  }
  spare.resize(atoms.owned);
  Atoms const sorted = spare;
  auto const order = sorter.get_permute_vector();
  Kokkos::parallel_for(
      atoms.owned, KOKKOS_LAMBDA(int i) { sorted.set(i, atoms.get(order(i))); });
  std::swap(atoms, spare);
}

void Usual::borders(Atoms& atoms, int axis, int direction, int64_t candidates) {
  double const from = direction < 0 ? -INFINITY : domain.high[axis] - domain.halo;
  double const to = direction < 0 ? domain.low[axis] + domain.halo : INFINITY;
  auto const x = atoms.x;
  auto const next = counter;
  auto const chosen = room_in(list, candidates, "list");
  int count = 0;
  if (tuned) {
    count = counting(
        next, candidates, KOKKOS_LAMBDA(int i) {
          if (x(i)[axis] >= from && x(i)[axis] < to) chosen(Kokkos::atomic_fetch_inc(&next())) = i;
        });
  } else {
    Kokkos::parallel_scan(
        candidates,
        KOKKOS_LAMBDA(int i, int& place, bool last_pass) {
          if (x(i)[axis] < from || x(i)[axis] >= to) return;
          if (last_pass) chosen(place) = i;
          ++place;
        },
        count);
  }

  Vec3 shift = {};
  int const target = domain.home[axis] + direction;
  if (target < 0 || target == domain.bricks[axis]) shift[axis] = -direction * domain.side;
  auto const out = room_in(ghosts_out, count, "ghosts out");
  Kokkos::parallel_for(
      count, KOKKOS_LAMBDA(int k) {
        out(k) = {x(chosen(k)) + shift, atoms.id(chosen(k))};
      });
  auto const in = pass_on(out, ghosts_in, axis, direction);

  // Counting the ghosts so far as own atoms keeps them, should the arrays grow.
  int64_t const owned = atoms.owned;
  int64_t const first = atoms.owned += atoms.ghosts;
  atoms.resize(first, in.extent_int(0));
  atoms.resize(owned, first - owned + in.extent_int(0));
  Kokkos::parallel_for(
      in.size(), KOKKOS_LAMBDA(int k) {
        atoms.x(first + k) = in(k).x;
        atoms.id(first + k) = in(k).id;
      });
}

void Usual::bin(Atoms const& atoms) {
  auto const sizes = room_in(bin_sizes, grid.size(), "bin sizes");
  auto const overflows = counter;
  Grid const cells = grid;
  for (int room = bins.extent_int(1);; room += 16) {
    if (room > bins.extent_int(1)) bins = decltype(bins)("bins", grid.size(), room);
    auto const table = bins;
    Kokkos::deep_copy(Exec(), sizes, 0);
    auto const add = KOKKOS_LAMBDA(int i) {
      int const cell = cells.cell_of(atoms.x(i), i < atoms.owned);
      int const k = Kokkos::atomic_fetch_inc(&sizes(cell));
      if (k < room) table(cell, k) = i;
      if (k == room) Kokkos::atomic_inc(&overflows());
    };
    if (counting(overflows, atoms.owned + atoms.ghosts, add) == 0) return;
  }
}

}  // namespace Md
