// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The search for one query, which any thread makes by itself.

#include <upsweep/team/order.hpp>

namespace Upsweep::Impl {

template <bool Upper>
struct ThreadSearch {
  template <Input Keys, class Query, class... Options>
  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(Keys const& keys, Query const& query,
                                                 Options... options) const {
    if constexpr (passes<Accepts<Descending, Bits, CompareKind>::Given<Options...>>) {
      using Key = ValueOf<Keys>;
      int64_t const n = size_of(keys);
      if (!holds_or_abort(n >= 0, "Upsweep: the number of items is negative") ||
          !Collective::has_valid_bits<Key>(options...)) {
        return 0;
      }
      auto const order = unchecked_order<Key, Query>(options...);
      // A View is read as it is, so that Kokkos sees to it that this thread can reach its memory.
      return partition_point(0, n, [&](int64_t i) {
        if constexpr (Upper) {
          return !order(query, keys(i));
        } else {
          return order(keys(i), query);
        }
      });
    } else {
      return 0;
    }
  }
};

}  // namespace Upsweep::Impl
