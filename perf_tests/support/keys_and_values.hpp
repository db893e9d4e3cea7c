// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Pairs that every entrant of a race finds unsorted.

#include <support/by_hand.hpp>

namespace Bench {

/// `keys` and `values` start as `given` and `tags`, which are the indices.
template <class Key>
struct Pairs {
  Vector<Key> given, keys;
  Vector<int> tags, values;

  KOKKOS_FUNCTION bool goes_after_last(int64_t i) const {
    return keys(i - 1) < keys(i) || (keys(i - 1) == keys(i) && values(i - 1) < values(i));
  }
};

template <class Key>
Pairs<Key> pairs_of(Race& race, Vector<Key> const& given) {
  auto const tags = tabulate<int>(
      given.size(), KOKKOS_LAMBDA(int64_t i) { return i; });
  Pairs<Key> pairs{given, Vector<Key>("keys", given.size()), tags,
                   Vector<int>("values", given.size())};
  race.prepare = [=] {
    Kokkos::deep_copy(pairs.keys, pairs.given);
    Kokkos::deep_copy(pairs.values, pairs.tags);
  };
  return pairs;
}

template <class Key>
Pairs<Key> random_pairs(Race& race, int64_t n) {
  return pairs_of(race, tabulate<Key>(
                            n, KOKKOS_LAMBDA(int64_t i) {
                              return std::uint64_t(scramble(n + i)) << 32 | scramble(i);
                            }));
}

}  // namespace Bench
