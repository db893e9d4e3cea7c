// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/sorting.hpp>

namespace Upsweep::Impl {

/// A source of indices that take one 32-bit word each or, if there are too many for that, two. Only
/// the sort that writes them is compiled for both.
struct Permutation {
  using value_type = int64_t;
  std::uint32_t* words;
  bool wide;

  static int64_t words_for(int64_t n) { return is_narrow(n) ? n : 2 * n; }
  static Permutation of(int64_t n, std::uint32_t* words) { return {words, !is_narrow(n)}; }

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t i) const {
    return wide ? int64_t(reinterpret_cast<std::uint64_t const*>(words)[i]) : int64_t(words[i]);
  }
};

/// Sorts a copy of `keys` in `sorted`, and writes each key's old index to `origins`. Values stay
/// where they are.
template <class... Options, class Exec, class Keys, class Key, class Order>
void sort_batch(Context<Exec>& context, int64_t n, Keys const& keys, Contiguous<Key> const& sorted,
                Permutation const& origins, Order const& order) {
  with_index_type(n, [&]<class Index>(Index) {
    Contiguous<Index> const indices{reinterpret_cast<Index*>(origins.words)};
    sort_copy<Options...>(context, n, keys, sorted, indices, order);
  });
}

}  // namespace Upsweep::Impl
