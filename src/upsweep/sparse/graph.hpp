#pragma once

#include <limits>
#include <upsweep/container/one_to_many.hpp>
#include <upsweep/sparse/arrays.hpp>

namespace Upsweep {
namespace Impl {

/// `view` itself if it can be a `Target`; otherwise, after a check that waits, a converted copy.
template <class Target, class... Options, class Exec, class View>
Target shared_or_converted(Call const& call, Context<Exec>& context, Argument<View> const& x) {
  using T = ValueOf<Target>;
  require_input<Exec, View>();
  if constexpr (OneOf<typename Target::value_type, typename View::value_type,
                      ValueOf<View> const> &&
                std::is_same_v<typename Target::memory_space, typename View::memory_space>) {
    return x.value;
  } else {
    constexpr auto highest =
        int64_t(std::min<std::uint64_t>(std::numeric_limits<T>::max(), INT64_MAX));
    require_valid<Options...>(call, context, x, {.highest = highest});
    auto result = new_array<Target>(call, context.exec(), x.used, "Upsweep::graph");
    copy(pick_backend<Exec, 0, Options...>(), context, x.used, source_of(x.value), sink_of(result));
    return result;
  }
}

struct ToGraph {
  template <FromHost Where, class... Types, CrsGraph Graph, class... Options>
  void operator()(Where const& where, OneToMany<Types...> const& rows, Graph& graph,
                  Options const&... options) const {
    require_one_device<Where>();
    Accepts<Unchecked, UsePortable, Label>::check<Options...>();
    Call const call("to_graph", options...);
    auto&& context = context_of(where);
    graph = Graph(shared_or_converted<typename Graph::entries_type, Options...>(
                      call, context, argument("content", rows.content(where))),
                  shared_or_converted<typename Graph::row_map_type, Options...>(
                      call, context, argument("offsets", Rebuild::shared_offsets(rows))));
  }
};

struct FromGraph {
  template <FromHost Where, CrsGraph Graph, class Index, class Space, class Offset,
            class... Options>
  void operator()(Where const& where, Graph const& graph, OneToMany<Index, Space, Offset>& rows,
                  Options const&... options) const {
    require_one_device<Where>();
    Accepts<Unchecked, UsePortable, Label>::check<Options...>();
    Call const call("from_graph", options...);
    auto&& context = context_of(where);
    rows = Rebuild::borrow<OneToMany<Index, Space, Offset>>(
        shared_or_converted<Kokkos::View<Offset const*, Space>, Options...>(
            call, context, argument("row_map", graph.row_map)),
        shared_or_converted<Kokkos::View<Index*, Space>, Options...>(
            call, context, argument("entries", graph.entries)));
  }
};

}  // namespace Impl

/// `to_graph(where, rows, graph, options...)`: makes a Kokkos Kernels graph of a `OneToMany`. Each
/// of its two arrays is shared if the types agree, and otherwise checked, which waits, and
/// converted.
UPSWEEP_IMPL_FUNCTION<Impl::ToGraph> to_graph{};

/// `from_graph(where, graph, rows, options...)`: the reverse. Rebuilding `rows` leaves the graph.
UPSWEEP_IMPL_FUNCTION<Impl::FromGraph> from_graph{};

}  // namespace Upsweep
