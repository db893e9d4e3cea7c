// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A liquid of which each rank holds one cube. The cubes are stacked along z in a periodic box.

#include <Upsweep_Pairs.hpp>
#include <mpi/world.hpp>

namespace Bench {

using Triples = Kokkos::View<double* [3], Kokkos::LayoutRight, Exec::memory_space>;

template <class View>
auto rows_from(View const& view, int64_t first) {
  if constexpr (View::rank() == 1) {
    return View(view, std::pair<int64_t, int64_t>(first, view.extent(0)));
  } else {
    return View(view, std::pair<int64_t, int64_t>(first, view.extent(0)), Kokkos::ALL);
  }
}

/// The atoms have the density and the reach of LAMMPS's melt, and are in spatial order. Each View
/// has room for the ghosts after them.
struct Slab {
  static constexpr double width = 2.8;

  Slab(Race& race, int64_t atoms)
      : world(race),
        n(atoms),
        side(std::cbrt(double(atoms) / 0.8442)),
        box{.high = {side, side, side * world.size}, .periodic = {true, true, true}},
        parts(world.ranks, box, {0, 0, double(world.rank) / world.size},
              {1, 1, double(world.rank + 1) / world.size}) {
    place_atoms();
  }

  void place_atoms() const {
    auto const positions = x;
    auto const ids = id;
    double const length = side;
    int64_t const first = world.rank * n;
    int const rank = world.rank;
    Kokkos::parallel_for(
        Range(0, n), KOKKOS_LAMBDA(int64_t i) {
          ids(i) = first + i;
          for (int a = 0; a < 3; ++a) {
            positions(i, a) =
                length * ((scramble(3 * (first + i) + a) + 0.5) * 0x1p-32 + (a == 2 ? rank : 0));
          }
        });
    Vector<int> const order("order", n);
    Upsweep::sort_by_cell(world.local, own_x(), box, width, order);
    Upsweep::gather(world.local, own_x(), order, own_x());
  }

  Triples own_x() const { return {x, std::pair<int64_t, int64_t>(0, n), Kokkos::ALL}; }
  double low(int axis) const { return axis == 2 ? side * world.rank : 0; }

  /// The rank of the next cube along an axis.
  int next(int axis, int direction) const {
    return axis == 2 ? (world.rank + direction + world.size) % world.size : world.rank;
  }

  World world;
  int64_t n;
  double side;
  Upsweep::Box<3> box;
  Upsweep::Subdomains<3> parts;
  std::size_t room = 3 * n;
  Triples x{"x", room}, v{"v", room};
  Vector<int64_t> id{"id", room};
  Vector<int> type{"type", room};
  Vector<double> charge{"charge", room};
};

}  // namespace Bench
