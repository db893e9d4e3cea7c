// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The search for one point's pairs, which every backend runs. It walks the lines of cells around
// the point, and tests their candidates a word at a time, with a bit for each.

#include <Kokkos_BitManipulation.hpp>
#include <upsweep/backend/jobs/candidates.hpp>
#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl {

template <class Bits>
KOKKOS_FORCEINLINE_FUNCTION int lowest_bit(Bits bits) {
  return Kokkos::Experimental::countr_zero_builtin(bits);
}

template <class Bits>
KOKKOS_FORCEINLINE_FUNCTION int bits_in(Bits bits) {
  return Kokkos::Experimental::popcount_builtin(bits);
}

/// Points that have been sorted into the slots of a grid.
template <class Points, class Candidates>
struct CellList {
  CellGrid grid;
  FloatBox box;
  Points points;
  Candidates candidates;
  /// Where each slot's candidates start.
  int const* starts;
  /// Each point's place among the candidates, or -1 if it has no pairs.
  int const* places;
  /// The image of the box that holds each point. Null if no axis is periodic.
  Image const* wraps;

  KOKKOS_FORCEINLINE_FUNCTION Image wraps_of(int i) const {
    return wraps != nullptr ? wraps[i] : Image{0, 0, 0};
  }

  /// The image of point `j` that pairs with `i`, given the one for both brought into the box.
  KOKKOS_FORCEINLINE_FUNCTION Image true_image(int i, int j, Image image) const {
    Image const from = wraps_of(i), to = wraps_of(j);
    for (int a = 0; a < 3; ++a) image[a] += from[a] - to[a];
    return image;
  }
};

/// `Keep` is the user's test of a pair, or `Absent`.
template <Sides Which, class Cells, class Keep>
struct PairSearch {
  using Bits = typename decltype(Cells::candidates)::Bits;
  static constexpr int word = 8 * sizeof(Bits);
  static constexpr bool has_keep = !std::is_same_v<Keep, Absent>;
  Cells cells;
  int first_ghost;
  Keep keep;

  /// How many words of a point are worth keeping: enough for nearly all, unless the cells are so
  /// empty that the words would outweigh the rows, or so full that they would be many.
  int usual_words() const {
    int const lines = (Which == Sides::upper ? 2 : 3) * (cells.grid.reach[1] > 0 ? 3 : 1);
    double const in_line = 3 * cells.grid.occupancy;
    return in_line < 27 || in_line > 128 ? 0 : lines * (int(in_line) / word + 1);
  }

  /// Calls `visit(first, bits, image)` for each word that has pairs: bit `k` is candidate
  /// `first + k`.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, Visit const& visit) const {
    int const place = cells.places[i];
    if (place < 0) return;
    CellGrid const& grid = cells.grid;
    PairQuery const unmoved = cells.box.query(cells.candidates.get(place), first_ghost);
    Point const here = cells.points(i);
    Image const wraps = cells.wraps_of(i);
    double const below =
        Which == Sides::upper ? grid.tie * grid.to_cells[2][2] + CellGrid::margin : grid.reach[2];
    CellRange const xs = grid.range_of(here, wraps, 0, grid.reach[0]);
    CellRange const ys = grid.range_of(here, wraps, 1, grid.reach[1]);
    for (CellRange z = grid.range_of(here, wraps, 2, below); z.count > 0;
         z.advance(1, grid.periods[2])) {
      for (CellRange y = ys; y.count > 0; y.advance(1, grid.periods[1])) {
        std::uint32_t const line = z.cell * grid.strides[2] + y.cell * grid.strides[1];
        for (CellRange x = xs; x.count > 0;) {
          auto const slot = int((line + x.cell) & std::uint32_t(grid.slots - 1));
          int run = Kokkos::min(x.count, grid.slots - slot);
          if (grid.periods[0] > 0) run = Kokkos::min(run, grid.periods[0] - int(x.cell));
          Image const image{x.image, y.image, z.image};
          bool const is_moved = (x.image | y.image | z.image) != 0;
          search_run(i, is_moved ? -1 : place,
                     is_moved ? cells.box.against(unmoved, image) : unmoved, image,
                     cells.starts[slot], cells.starts[slot + run], visit);
          x.advance(run, grid.periods[0]);
        }
      }
    }
  }

 private:
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void search_run(int i, int self, PairQuery const& query,
                                              Image const& image, int begin, int end,
                                              Visit const& visit) const {
    for (int first = begin; first < end; first += word) {
      auto const tested =
          cells.candidates.template test<Which>(query, first, Kokkos::min(end - first, int(word)));
      Bits bits = tested.near;
      if (unsigned(self - first) < unsigned(word)) bits &= ~(Bits(1) << (self - first));
      for (Bits left = has_keep ? bits : bits & tested.unsure; left != 0; left &= left - 1) {
        int const k = lowest_bit(left);
        if (!is_pair(i, cells.candidates.index(first + k), image)) bits ^= Bits(1) << k;
      }
      if (bits != 0) visit(first, bits, image);
    }
  }

  KOKKOS_FUNCTION bool is_pair(int i, int j, Image const& image) const {
    Point const d =
        cells.grid.separation(cells.points(i), cells.points(j), cells.true_image(i, j, image));
    double const r2 = Kokkos::fma(d[2], d[2], Kokkos::fma(d[1], d[1], d[0] * d[0]));
    if (r2 >= cells.grid.cutoff_squared) return false;
    if (Which == Sides::upper || (Which != Sides::both && j < first_ghost)) {
      int const side = cells.grid.side_of(d);
      if (side < 0 || (side == 0 && j < i)) return false;
    }
    if constexpr (has_keep) {
      return keep(i, j, r2);
    } else {
      return true;
    }
  }
};

}  // namespace Upsweep::Impl
