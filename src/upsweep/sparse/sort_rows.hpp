// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/sort.hpp>
#include <upsweep/sparse/arrays.hpp>

namespace Upsweep {
namespace Impl {

template <class Matrix>
struct NeedsSortableRows : std::bool_constant<CrsMatrix<Matrix> || CrsGraph<Matrix>> {
  static_assert(CrsMatrix<Matrix> || CrsGraph<Matrix>,
                "Upsweep: sort_rows needs a CrsMatrix or a graph of Kokkos Kernels");
};

struct SortRows {
  template <FromHost Where, class Matrix, class... Options>
  void operator()(Where const& where, Matrix const& matrix, Options const&... options) const {
    if constexpr (passes<NeedsOneDevice<Where>, NeedsSortableRows<Matrix>,
                         Accepts<Descending, Unchecked, Deferred, UsePortable,
                                 Label>::Given<Options...>>) {
      if constexpr (CrsMatrix<Matrix>) {
        run(where, matrix.graph, argument("values", matrix.values), options...);
      } else {
        run(where, matrix, absent_argument(), options...);
      }
    }
  }

 private:
  template <class Where, class Graph, class Values, class... Options>
  static void run(Where const& where, Graph const& graph, Argument<Values> const& values,
                  Options const&... options) {
    using Segments = ByOffsets<decltype(graph.row_map)>;
    if constexpr (passes<NeedsSortableKeys<ExecOf<Where>, decltype(graph.entries)>,
                         std::conditional_t<AnyView<Values>, NeedsOutput<ExecOf<Where>, Values>,
                                            std::true_type>,
                         NeedsSortOptions<Where, Segments, Options...>>) {
      Call const call("sort_rows", options...);
      // A matrix that was never given rows has no offset at all.
      if (graph.row_map.size() == 0) return;
      sort_in_place(call, where, argument("entries", graph.entries), values,
                    by_offsets(graph.row_map), options...);
    }
  }
};

}  // namespace Impl

/// `sort_rows(where, matrix, options...)`: puts the entries of each row of a `CrsMatrix` or a graph
/// in the order of their columns, in place. Entries of one column keep their order. Waits to check
/// the row map, unless `deferred` or `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::SortRows> sort_rows{};

}  // namespace Upsweep
