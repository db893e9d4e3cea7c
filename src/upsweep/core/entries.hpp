// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Keys that may each carry a value. Without values, their type is void and their sequence
// `Discard`.

#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl {

template <class Key, class Value>
struct Entry {
  Key key;
  Value value;
};

template <class Key>
struct Entry<Key, void> {
  Key key;
};

/// Keys and values as one source or sink.
template <class Keys, class Values>
struct Entries {
  using value_type = Entry<ValueOf<Keys>, ValueOf<Values>>;
  static constexpr bool has_values = is_wanted<Values>;
  Keys keys;
  Values values;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const {
    if constexpr (has_values) {
      return {keys(i), values(i)};
    } else {
      return {keys(i)};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, value_type const& entry) const {
    keys(i, entry.key);
    if constexpr (has_values) values(i, entry.value);
  }
};

}  // namespace Upsweep::Impl
