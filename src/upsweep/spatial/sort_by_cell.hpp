// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/taken.hpp>
#include <upsweep/spatial/binning.hpp>

namespace Upsweep {
namespace Impl {

struct SortByCell {
  template <FromHost Where, class In, class AnyBox, class Cutoff, class Out, class... Options>
  void operator()(Where const& where, In const& in, AnyBox const& box, Cutoff const& cutoff,
                  Out const& order, Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (is_taken<In>) {
      CallCounts<!waits_to_check<Options...>, Where, Options...> const counts("sort_by_cell", where,
                                                                              in, size_of(order));
      (*this)(where, counts.items(in), box, cutoff, order, options..., counts.option());
    } else if constexpr (passes<NeedsOneDevice<Where>,
                                NeedsPositionsInBox<Exec, In, AnyBox, Cutoff>,
                                NeedsOutput<Exec, Out>,
                                Accepts<CountKind, Unchecked, Deferred, UsePortable,
                                        Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call("sort_by_cell", options...);
      auto const positions = positions_argument(call, in, AnyBox::dimensions);
      int64_t const n = positions.used;
      CellGrid const grid = grid_of(call, box, double(cutoff), n, false);
      auto const output = argument("order", order, n);
      call.require_size(output, n);
      call.require_range(output, n - 1);
      call.require_apart(output, positions);

      auto&& context = context_of(where);
      if constexpr (waits_to_check<Options...>) context.throw_kept_fault();
      Bins<Exec> const bins(context, grid, points_of(in), n, options...);
      if constexpr (waits_to_check<Options...>) context.check();
      transform(pick_backend<Exec, 0, Options...>(), context, n,
                Contiguous<int const>{bins.order()}, head_of(sink_of(order), options...));
    }
  }
};

}  // namespace Impl

/// `sort_by_cell(where, positions, box, cutoff, order, options...)`: writes the points' indices in
/// the order of the cells that `find_pairs` uses, and within a cell in their own order.
///
/// After a `gather` by that order, near points are near in memory, which speeds up `find_pairs` and
/// any loop over its rows. Waits to check the positions, unless `deferred` or `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::SortByCell> sort_by_cell{};

}  // namespace Upsweep
