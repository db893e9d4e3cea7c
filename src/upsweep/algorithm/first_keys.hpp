// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The first `k` keys of an order. Cut into chunks, the keys have them in the `k` chunks whose own
// first keys go first. So one reduction and two short sorts find them, whatever the keys are.

#include <bit>
#include <upsweep/algorithm/segmented_sort.hpp>
#include <upsweep/algorithm/segments.hpp>
#include <upsweep/algorithm/selection.hpp>
#include <upsweep/algorithm/sorted_batch.hpp>
#include <upsweep/backend/chunks.hpp>

namespace Upsweep::Impl {

template <class Order>
struct EarlierKey {
  Order order;

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION Key operator()(Key const& a, Key const& b) const {
    return order(b, a) ? b : a;
  }
};

/// The chunk whose first key is number `last` in the order of those.
template <class Key, class Order>
struct LastChunk {
  Key const* firsts;
  Permutation sorted;
  int64_t last;
  Order order;

  /// Keeps the chunks up to it.
  KOKKOS_FUNCTION bool operator()(int64_t, int64_t chunk) const {
    int64_t const limit = sorted(last);
    return chunk <= limit ? !order(firsts[limit], firsts[chunk])
                          : order(firsts[chunk], firsts[limit]);
  }

  /// Keeps the keys that do not go after its first.
  KOKKOS_FUNCTION bool operator()(Entry<Key, int64_t> const& entry, int64_t) const {
    return !order(firsts[sorted(last)], entry.key);
  }
};

/// The indices of the keys of some chunks, and then of those after the last whole chunk.
struct IndicesInChunks {
  using value_type = int64_t;
  int64_t const* chunks;
  int64_t count;
  int chunk_bits;
  int64_t tail;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t i) const {
    int64_t const chunk = i >> chunk_bits;
    if (chunk >= count) return tail + (i - (count << chunk_bits));
    return (chunks[chunk] << chunk_bits) + (i - (chunk << chunk_bits));
  }
};

/// The first `found` of some indices, and then -1. One past the count of `take` is -1 too.
template <class Indices>
struct IndicesOrNone {
  using value_type = int64_t;
  Indices indices;
  Length found;
  Length length;

  KOKKOS_FUNCTION int64_t operator()(int64_t j) const {
    int64_t const i = j < found() ? indices(j) : -1;
    return i < length() ? i : -1;
  }
};

/// Writes `k` indices, for keys that make at least `k` chunks of `1 << bits`.
template <class... Options, class Exec, class Keys, class Out, class Order>
void first_by_chunks(Context<Exec>& context, Length length, Keys const& keys, int64_t k, int bits,
                     Out const& out, Order const& order) {
  using Key = ValueOf<Keys>;
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  int64_t const chunks = length.most >> bits, tail = chunks << bits;
  int64_t const candidates = (k << bits) + (length.most - tail);
  Scratch<Key, Exec> const held(context, chunks + std::max(chunks, candidates));
  Scratch<std::uint32_t, Exec> const words(context, Permutation::words_for(chunks));
  Scratch<int64_t, Exec> const numbers(context, k + candidates);
  Scratch<TakenCounts, Exec> const counts(context, 1);
  Contiguous<Key> const firsts{held.data()}, sorted{held.data() + chunks};
  Contiguous<int64_t> const leading{numbers.data()}, origins{numbers.data() + k};

  EarlierKey<Order> const earlier{order};
  if (!first_of_chunks_kernel(pick_backend<Exec, sizeof(Key), Options...>(), context.exec(), keys,
                              chunks, int64_t(1) << bits, earlier, firsts.data)) {
    run_bounded<Options...>(
        context, segmented_job(tail, keys, Discard{}, firsts, earlier, Maybe<Key>{}, true),
        Bounds<Multiples<int64_t>>{chunks, {int64_t(1) << bits}});
  }
  LastChunk<Key, Order> const last{firsts.data, Permutation::of(chunks, words.data()), k - 1,
                                   order};
  sort_batch<Options...>(context, chunks, firsts, sorted, last.sorted, order);
  // With an order that is none, the selection may keep more or fewer.
  transform(backend, context, ByRadix<Order> ? 0 : k, Multiples<int64_t>{}, leading);
  run_selection<Options...>(context, plain_selection(chunks, Multiples<int64_t>{}, last,
                                                     Capped<Contiguous<int64_t>>{leading, k}));

  // Few more than `k` of their keys are left, as a rule. A sort of one segment follows that count.
  IndicesInChunks const indices{leading.data, k, bits, tail};
  Entries<Indexed<Keys, IndicesInChunks>, IndicesInChunks> const entries{{keys, indices}, indices};
  run_selection<Options...>(context,
                            counted_by(plain_selection(candidates, entries, last,
                                                       EntryArrays<Key, int64_t>{sorted, origins}),
                                       Store<int64_t>{&counts.data()->items}));
  Length const found{candidates, counts.data()};
  sort_arrays_in_bounds<Unchecked, Options...>(context, candidates, sorted, origins,
                                               SortBounds<TakenOffsets<false>, false>{{1, {found}}},
                                               order);
  transform_each(backend, context, k, IndicesOrNone<Contiguous<int64_t>>{origins, found, length},
                 out);
}

/// Writes `k > 0` indices, of which those past the keys are -1.
template <class... Options, class Exec, class Keys, class Out, class Order>
void first_in_order(Context<Exec>& context, Length length, Keys const& keys, int64_t k,
                    Out const& out, Order const& order) {
  int64_t const n = length.most;
  // The chunks and the keys of `k` of them are then about as many. Short chunks would not repay.
  int const bits = int(std::bit_width(std::uint64_t(n / k))) / 2;
  if (bits >= 2 && n > 4096)
    return first_by_chunks<Options...>(context, length, keys, k, bits, out, order);
  Scratch<ValueOf<Keys>, Exec> const sorted(context, n);
  Scratch<std::uint32_t, Exec> const words(context, Permutation::words_for(n));
  auto const origins = Permutation::of(n, words.data());
  sort_batch<Options...>(context, n, keys, Contiguous<ValueOf<Keys>>{sorted.data()}, origins,
                         order);
  transform(pick_backend<Exec, 0, Options...>(), context, k,
            IndicesOrNone<Permutation>{origins, {n}, length}, out);
}

}  // namespace Upsweep::Impl
