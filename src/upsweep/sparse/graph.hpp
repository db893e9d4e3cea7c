// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <limits>
#include <upsweep/container/rebuild.hpp>
#include <upsweep/sparse/arrays.hpp>

namespace Upsweep {
namespace Impl {

/// A copy of `view` that can be a `Target`.
template <class Target, class... Options, class Exec, class View>
Target copy_as(Call const& call, Context<Exec>& context, View const& view) {
  auto result = new_array<Target>(call, context.exec(), size_of(view), "Upsweep::graph");
  transform(pick_backend<Exec, 0, Options...>(), context, size_of(view), source_of(view),
            sink_of(result));
  return result;
}

/// The View itself if it can be a `Target`; otherwise, after a check that waits, a converted copy.
/// One that `is_lent` is copied too, since a rebuild cannot move away from it.
template <class Target, class... Options, class Exec, class View>
Target shared_or_converted(Call const& call, Context<Exec>& context, Argument<View> const& x,
                           [[maybe_unused]] bool is_lent = false) {
  (void)passes<NeedsInput<Exec, View>>;
  if constexpr (OneOf<typename Target::value_type, typename View::value_type,
                      ValueOf<View> const> &&
                std::is_same_v<typename Target::memory_space, typename View::memory_space>) {
    if constexpr (!Target::traits::memory_traits::is_unmanaged) {
      if (is_lent) return copy_as<Target, Options...>(call, context, x.value);
    }
    return x.value;
  } else {
    require_valid<Options...>(call, context, x,
                              Constraint{.highest = highest_count<ValueOf<Target>>()});
    return copy_as<Target, Options...>(call, context, x.value);
  }
}

struct ToGraph {
  template <FromHost Where, class... Types, CrsGraph Graph, class... Options>
  void operator()(Where const& where, OneToMany<Types...> const& rows, Graph& graph,
                  Options const&... options) const {
    if constexpr (passes<NeedsOneDevice<Where>,
                         Accepts<Unchecked, UsePortable, Label>::Given<Options...>>) {
      Call const call("to_graph", options...);
      auto&& context = context_of(where);
      graph = Graph(
          shared_or_converted<typename Graph::entries_type, Options...>(
              call, context, argument("content", rows.content(where)), Rebuild::is_lent(rows)),
          shared_or_converted<typename Graph::row_map_type, Options...>(
              call, context, argument("offsets", Rebuild::shared_offsets(rows)),
              Rebuild::is_lent(rows)));
    }
  }
};

struct FromGraph {
  template <FromHost Where, CrsGraph Graph, class Index, class Space, class Offset,
            class... Options>
  void operator()(Where const& where, Graph const& graph, OneToMany<Index, Space, Offset>& rows,
                  Options const&... options) const {
    if constexpr (passes<NeedsOneDevice<Where>,
                         Accepts<Unchecked, UsePortable, Label>::Given<Options...>>) {
      Call const call("from_graph", options...);
      auto&& context = context_of(where);
      rows = Rebuild::borrow<OneToMany<Index, Space, Offset>>(
          shared_or_converted<Kokkos::View<Offset const*, Space>, Options...>(
              call, context, argument("row_map", graph.row_map)),
          shared_or_converted<Kokkos::View<Index*, Space>, Options...>(
              call, context, argument("entries", graph.entries)));
    }
  }
};

}  // namespace Impl

/// `to_graph(where, rows, graph, options...)`: makes a Kokkos Kernels graph of a `OneToMany`. Each
/// of its two arrays is shared if the types agree, and otherwise checked, which waits, and
/// converted. Rebuilding `rows` leaves the graph.
UPSWEEP_IMPL_FUNCTION<Impl::ToGraph> to_graph{};

/// `from_graph(where, graph, rows, options...)`: the reverse. Rebuilding `rows` leaves the graph.
UPSWEEP_IMPL_FUNCTION<Impl::FromGraph> from_graph{};

}  // namespace Upsweep
