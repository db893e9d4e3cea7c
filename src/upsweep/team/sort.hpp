// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/team/check.hpp>
#include <upsweep/team/merge_sort.hpp>
#include <upsweep/team/order.hpp>
#include <upsweep/team/where.hpp>

namespace Upsweep::Impl {
namespace Collective {

template <class Exec, class Items>
struct NeedsTeamSortable {
  static constexpr bool is_view = Vector<Items> && Output<Items>;
  static_assert(is_view, "Upsweep: inside a kernel, a sort needs rank-1 Views of non-const items");
  static constexpr bool value = is_view && NeedsWritable<Exec, Items>::value;
};

template <class... Options>
using TeamSortOptions = Accepts<Descending, Bits, CompareKind, UsePortable>::Given<Options...>;

template <class Where, class Keys, class Values, class... Options>
KOKKOS_FORCEINLINE_FUNCTION void sort_checked(Where const& where, Check const& check,
                                              Keys const& keys, Values const& values,
                                              Options const&... options) {
  require_small<ValueOf<Keys>>();
  int64_t const n = has_valid_bits<ValueOf<Keys>>(options...) ? check.items() : 0;
  sort_range(group_of<false, Options...>(where), n, Entries<Keys, Values>{keys, values},
             unchecked_order<ValueOf<Keys>>(options...));
}

}  // namespace Collective

struct TeamSort {
  template <InKernel Where, class Keys, class... Options>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Where const& where, Keys const& keys,
                                              Options... options) const {
    if constexpr (passes<Collective::NeedsTeamSortable<typename Where::execution_space, Keys>,
                         Collective::TeamSortOptions<Options...>>) {
      Collective::Check check("sort", size_of(keys));
      check.apart(keys);
      Collective::sort_checked(where, check, sink_of(keys), Discard{}, options...);
    }
  }
};

struct TeamSortByKey {
  template <InKernel Where, class Keys, class Values, class... Options>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Where const& where, Keys const& keys,
                                              Values const& values, Options... options) const {
    using Exec = typename Where::execution_space;
    if constexpr (passes<Collective::NeedsTeamSortable<Exec, Keys>,
                         Collective::NeedsTeamSortable<Exec, Values>,
                         Collective::TeamSortOptions<Options...>>) {
      Collective::require_small<ValueOf<Values>>();
      Collective::Check check("sort_by_key", size_of(keys));
      check.enough_values(values);
      check.apart(keys);
      check.apart(values, keys);
      Collective::sort_checked(where, check, sink_of(keys), sink_of(values), options...);
    }
  }
};

}  // namespace Upsweep::Impl
