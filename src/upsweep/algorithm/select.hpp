#pragma once

#include <upsweep/algorithm/selection.hpp>
#include <upsweep/team/select.hpp>

namespace Upsweep {
namespace Impl {

struct Select {
  template <FromHost Where, class In, class Out, class Predicate, class... Options>
  auto operator()(Where const& where, In const& in, Out const& out, Predicate const& predicate,
                  Options const&... options) const {
    Accepts<TotalKind, RankOffsetKind, UsePortable, Label>::check<Options...>();
    return select_items("select", where, in, out, KeepByValue<Predicate>{predicate}, options...);
  }
};

struct SelectIndices {
  template <FromHost Where, class Out, class Predicate, class... Options>
  auto operator()(Where const& where, int64_t n, Out const& out, Predicate const& predicate,
                  Options const&... options) const {
    require_output<ExecOf<Where>, Out>();
    Accepts<TotalKind, RankOffsetKind, UsePortable, Label>::check<Options...>();

    char const* const name = "select_indices";
    Call const call(name, options...);
    agree(where, call, terms_of<int64_t>(name), n, [&] {
      if (n < 0) call.fail("the number of indices is negative: ", n);
      auto const output = argument("output", out, n);
      call.require_range(output, n - 1);
      call.require_all_apart(std::tuple(), output, total_argument(options...),
                             offset_argument(options...));
    });
    return select_into(where, n, IndicesFor<Out>{}, KeepByIndex<Predicate>{predicate},
                       capped_sink_of(out), false, options...);
  }
};

}  // namespace Impl

/// `select(where, in, out, predicate, options...)`: copies, in order, the items for which
/// `predicate(item)` holds. Writes what fits, and returns how many there are.
///
/// `out` may be exactly `in`. The call waits, unless the count goes to a View by `total`.
// Functions, since an object would be ambiguous with POSIX's `select` after a using-directive.
template <Impl::FromHost Where, class... Arguments>
auto select(Where const& where, Arguments const&... arguments) {
  return Impl::Function<Impl::Select>{}(where, arguments...);
}

template <Impl::InKernel Where, class In, class Out, class Predicate, class... Options>
KOKKOS_FORCEINLINE_FUNCTION auto select(Where const& where, In const& in, Out const& out,
                                        Predicate const& predicate, Options... options) {
  return Impl::TeamSelect{}(where, in, out, predicate, options...);
}

/// `select_indices(where, n, out, predicate, options...)`: as `select`, for the indices below `n`.
UPSWEEP_IMPL_FUNCTION<Impl::SelectIndices, Impl::TeamSelectIndices> select_indices{};

}  // namespace Upsweep
