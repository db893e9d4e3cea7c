// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A sort whose count is on the device sorts the most keys that there can be. Those past the count
// are replaced by padding that goes after every key, so a stable sort leaves them where they are.

#include <upsweep/core/order.hpp>
#include <upsweep/core/take.hpp>

namespace Upsweep::Impl {

/// A key that no other goes after.
template <class Key, ByRadix Order>
Key last_key(Order const& order) {
  using Word = typename Order::Ordinal;
  constexpr Word sign = Word(1) << (Order::key_bits - 1);
  constexpr Word ones = std::is_same_v<Underlying<Key>, bool> ? 1 : Word(-1);
  auto last = from_bytes<Key>(Word(0));
  for (Word const bits : {sign, Word(sign - 1), ones}) {
    auto const key = from_bytes<Key>(Word(bits & ones));
    if (order.ordinal(key) > order.ordinal(last)) last = key;
  }
  return last;
}

/// Where no such key is known, padding is a key that is absent.
template <class Keys>
struct MaybeKeys {
  using value_type = Maybe<ValueOf<Keys>>;
  Keys keys;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const { return {keys(i), true}; }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, value_type const& key) const {
    keys(i, key.value);
  }
};

template <class Order>
struct AbsentLast {
  Order order;

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Maybe<Key> const& a, Maybe<Key> const& b) const {
    return a.present && (!b.present || order(a.value, b.value));
  }
};

/// Calls `work(keys, order)`, with padding if the call's count is on the device.
template <class... Options, class Keys, class Order, class Work>
void with_padded_keys([[maybe_unused]] Length length, Keys const& keys, Order const& order,
                      Work const& work) {
  if constexpr (!has<CountOnDevice, Options...>) {
    work(keys, order);
  } else if constexpr (ByRadix<Order>) {
    work(Head<Keys>{keys, length.counts, last_key<ValueOf<Keys>>(order)}, order);
  } else {
    work(Head<MaybeKeys<Keys>>{{keys}, length.counts, {}}, AbsentLast<Order>{order});
  }
}

}  // namespace Upsweep::Impl
