// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The check of an order's options inside a kernel, which cannot throw.

#include <upsweep/core/order.hpp>

namespace Upsweep::Impl::Collective {

/// Aborts if `bits` names no range of a `Key`. An abort may return, and the call then does nothing.
template <class Key, class... Options>
KOKKOS_FORCEINLINE_FUNCTION bool has_valid_bits([[maybe_unused]] Options const&... options) {
  if constexpr (has<Bits, Options...>) {
    return holds_or_abort(is_range_of<Key>(Impl::get<Bits>(options...)),
                          "Upsweep: bits(begin, end) is no range of the key's bits");
  } else {
    return true;
  }
}

}  // namespace Upsweep::Impl::Collective
