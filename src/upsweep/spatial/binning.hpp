// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sorting points into the slots of a grid.

#include <upsweep/algorithm/grouping.hpp>
#include <upsweep/backend/pairs.hpp>
#include <upsweep/spatial/positions.hpp>

namespace Upsweep::Impl {

/// A point that is bad, or past the count of `take`, gets the slot after the table's last.
template <class Points>
struct SlotOfPoint {
  using value_type = int;
  CellGrid grid;
  Points points;
  Length length;
  Image* wraps;  // or null
  FaultNote note;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int64_t i) const {
    if (i >= length()) return grid.slots;
    Point const x = points(i);
    Image image{0, 0, 0};
    bool const is_number = is_finite(x[0]) && is_finite(x[1]) && is_finite(x[2]);
    if (!is_number || !grid.find_wraps(x, image)) {
      note(is_number ? Fault::too_far : Fault::not_finite, i, 0);
      return grid.slots;
    }
    if (wraps != nullptr) wraps[i] = image;
    return grid.slot_of(x, image);
  }
};

template <class Points>
struct WriteSlot {
  SlotOfPoint<Points> slot_of;
  int* slots;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const { slots[i] = slot_of(i); }
};

/// The order of points by their slots, and then by their indices. Once its later kernels are
/// queued, the caller must `expect_fault`.
template <class Exec>
class Bins {
 public:
  template <class Points, class... Options>
  Bins(Context<Exec>& context, CellGrid const& grid, Points const& points, int64_t n,
       Options const&... options)
      : slots_(context, n),
        order_(context, n),
        starts_(context, int64_t(grid.slots) + 2),
        wraps_(context, grid.is_periodic() ? n : 0),
        is_periodic_(grid.is_periodic()) {
    FaultNote const note =
        has<Unchecked, Options...> ? FaultNote{} : context.fault_note("positions");
    for_each_index(
        "Upsweep::find cells", context.exec(), n,
        WriteSlot<Points>{{grid, points, length_with(n, options...), wraps(), note}, slots()});
    // If the grouping cannot allocate, the fault must not stay behind unseen.
    if (context.keeps_faults()) context.expect_fault();
    run_grouping<Options...>(
        context,
        group_job(n, Contiguous<int const>{slots()}, Multiples<int>{}, int64_t(grid.slots) + 1,
                  Contiguous<int>{starts()}, Contiguous<int>{order()}),
        Finding::unsorted);
  }

  int* slots() const { return slots_.data(); }
  int* order() const { return order_.data(); }
  int* starts() const { return starts_.data(); }
  Image* wraps() const { return is_periodic_ ? wraps_.data() : nullptr; }

 private:
  Scratch<int, Exec> slots_, order_, starts_;
  Scratch<Image, Exec> wraps_;
  bool is_periodic_;
};

/// Writes the candidates in their order, and replaces each point's slot by its place among them.
template <class Cells>
struct WriteCandidate {
  Cells cells;
  int64_t n;
  int const* order;
  int* places;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t k) const {
    CellGrid const& grid = cells.grid;
    if (k >= cells.starts[grid.slots]) {
      if (k < n) places[order[k]] = -1;
      return cells.candidates.set(k, {0, 0, 0, 0});
    }
    int const i = order[k];
    Image const wraps = cells.wraps_of(i);
    Point const x =
        grid.separation(grid.centre, cells.points(i), {-wraps[0], -wraps[1], -wraps[2]});
    cells.candidates.set(
        k, {clamped_to_float(x[0] * grid.per_cutoff), clamped_to_float(x[1] * grid.per_cutoff),
            clamped_to_float(x[2] * grid.per_cutoff), i});
    places[i] = int(k);
  }
};

/// Returns `work(CellList)` for `n` points.
template <class Backend, class Exec, class Points, class Work, class... Options>
auto with_cell_list(Backend, Context<Exec>& context, CellGrid const& grid, Points const& points,
                    int64_t n, Work const& work, Options const&... options) {
  using Candidates = typename CandidateLayout<Backend>::type;
  using Cells = CellList<Points, Candidates>;
  Scratch<Candidate, Exec> const room(context, Candidates::room_for(n));
  Bins<Exec> const bins(context, grid, points, n, options...);
  Cells const cells{grid,          float_box_of(grid), points,      Candidates::in(room.data(), n),
                    bins.starts(), bins.slots(),       bins.wraps()};
  for_each_index("Upsweep::copy candidates", context.exec(), Candidates::room_for(n),
                 WriteCandidate<Cells>{cells, n, bins.order(), bins.slots()});
  return work(cells);
}

}  // namespace Upsweep::Impl
