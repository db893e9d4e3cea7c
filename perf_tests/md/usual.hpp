// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The phases of example/md as Kokkos codes usually write them: axis by axis, with `BinSort`, atomic
// appends and `parallel_scan`. The atoms and the bricks are the example's.

#include <md/simulation.hpp>

namespace Md {

/// The example's bricks, as a grid of ranks.
struct Bricks {
  explicit Bricks(Distribution const& distribution);

  int rank_of(int const (&brick)[3]) const {
    return brick[0] + bricks[0] * (brick[1] + bricks[1] * brick[2]);
  }

  double side, halo;
  int bricks[3] = {};
  int home[3] = {};
  Vec3 low = {};
  Vec3 high = {};
};

/// Cells that cover a rank's brick, and one more layer for its ghosts. They are so wide that an
/// atom's neighbours are all in the 27 around it.
struct Grid {
  Grid(Bricks const& domain, Settings const& settings);

  KOKKOS_FUNCTION int size() const { return int(cells[0] * cells[1] * cells[2]); }

  KOKKOS_FUNCTION int index(int const (&along)[3]) const {
    return along[0] + int(cells[0]) * (along[1] + int(cells[1]) * along[2]);
  }

  /// The nearest cell. The outer layer is for ghosts only.
  KOKKOS_FUNCTION int cell_of(Vec3 const& x, bool is_own) const {
    int along[3];
    for (int axis = 0; axis < 3; ++axis) {
      double const unbounded = (x[axis] - origin[axis]) * cells_per_length[axis];
      double const first = is_own;
      auto const last = double(cells[axis] - 1 - is_own);
      // In a run that has blown up, it may be NaN, or too large for an `int`.
      double const above = unbounded > first ? unbounded : first;
      along[axis] = int(above < last ? above : last);
    }
    return index(along);
  }

  int64_t cells[3] = {};
  Vec3 origin = {};
  Vec3 cells_per_length = {};
};

/// For `Kokkos::BinSort`.
struct CellOfAtom {
  Grid grid;

  template <class Positions>
  KOKKOS_FUNCTION int bin(Positions const& x, int i) const {
    return grid.cell_of(x(i), true);
  }
  KOKKOS_FUNCTION int max_bins() const { return grid.size(); }
  template <class Positions>
  KOKKOS_FUNCTION bool operator()(Positions const&, int a, int b) const {
    return a < b;
  }
};

struct Usual {
  /// Tuned, it gathers all arrays in one kernel without allocating, and appends ghosts atomically.
  Usual(Simulation const& md, bool is_tuned)
      : process(md.process), domain(md.distribution), grid(domain, md.settings), tuned(is_tuned) {}

  void redistribute(Atoms& atoms);

  void exchange(Atoms& atoms, int axis);
  void sort(Atoms& atoms);
  void borders(Atoms& atoms, int axis, int direction, int64_t candidates);
  void bin(Atoms const& atoms);

  /// Sends `items` to the next brick along an axis, and returns what comes from the other side.
  template <class T>
  Vector<T> pass_on(Vector<T> const& items, Vector<T>& inbox, int axis, int direction) const;

  struct Ghost {
    Vec3 x;
    int64_t id;
  };

  Process process;
  Bricks domain;
  Grid grid;
  bool tuned;

  Kokkos::View<int> counter{"counter"};
  Vector<int> list, holes;
  Vector<Atom> atoms_out, atoms_in;
  Vector<Ghost> ghosts_out, ghosts_in;
  Atoms spare;
  Vector<int> bin_sizes;
  Kokkos::View<int**, Kokkos::LayoutRight> bins;
};

/// Calls `add(j, is_neighbour)` for each atom in the padded bins around `i`. For a `Half` list it
/// takes the 13 bins above, as LAMMPS does, and the later atoms of its own, which has no ghosts.
template <bool Half>
struct UsualSearch {
  Grid grid;
  Vector<Vec3> x;
  Vector<int> bin_sizes;
  Kokkos::View<int**, Kokkos::LayoutRight> bins;
  double reach_squared;

  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, Add& add) const {
    Vec3 const here = x(i);
    int const home = grid.cell_of(here, true);
    for (int s = Half ? 13 : 0; s < 27; ++s) {
      int const cell = home + grid.index({s % 3 - 1, s / 3 % 3 - 1, s / 9 - 1});
      int const self_up_to = Half && s == 13 ? i : -1;
      for (int k = 0, size = bin_sizes(cell); k < size; ++k) {
        int const j = bins(cell, k);
        bool const is_other = Half ? j > self_up_to : j != i;
        bool const is_near = squared(x(j) - here) < reach_squared;
        add(j, is_other & is_near);
      }
    }
  }
};

/// Neighbours in a 2D View, in the layout that suits the device. It is widened until all fit.
struct PaddedList {
  template <class Search>
  void build(int64_t atoms, Search const& search) {
    auto const counts = room_in(sizes, atoms, "neighbour counts");
    auto const needed = longest;
    for (int width = items.extent_int(1);;) {
      if (int64_t(items.extent(0)) < atoms || items.extent_int(1) < width) {
        items = Kokkos::View<int**>("neighbours", atoms, width + width / 5);
      }
      auto const table = items;
      Kokkos::deep_copy(Exec(), needed, 0);
      Kokkos::parallel_for(
          atoms, KOKKOS_LAMBDA(int i) {
            // Locals that no store of an `int` can change stay in registers.
            int* const row = table.data() + i * table.stride(0);
            auto const stride = int64_t(table.stride(1));
            int64_t const room = table.extent_int(1);
            int64_t size = 0;
            auto add = [&](int j, bool is_kept) {
              // A CPU is faster without the branch, and a GPU without the stores.
              KOKKOS_IF_ON_DEVICE((if (!is_kept) return;))
              if (size < room) row[size * stride] = j;
              size += int(is_kept);
            };
            search(i, add);
            counts(i) = int(size);
            if (size > room) Kokkos::atomic_max(&needed(), int(size));
          });
      Kokkos::deep_copy(width, needed);
      if (width == 0) return;
    }
  }

  Kokkos::View<int**> items;
  Vector<int> sizes;
  Kokkos::View<int> longest{"longest row"};
};

}  // namespace Md
