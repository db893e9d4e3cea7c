#pragma once

// The first `k` keys of an order. Cut into chunks, the keys have them in the `k` chunks whose own
// first keys go first. So one reduction and two short sorts find them, whatever the keys are.

#include <bit>
#include <upsweep/algorithm/selection.hpp>
#include <upsweep/algorithm/sort.hpp>
#include <upsweep/algorithm/sorted_batch.hpp>
#include <upsweep/backend/chunks.hpp>

namespace Upsweep {
namespace Impl {

template <class Order>
struct EarlierKey {
  Order order;

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION Key operator()(Key const& a, Key const& b) const {
    return order(b, a) ? b : a;
  }
};

/// Keeps the chunks up to the one that is `last` in the order of their first keys.
template <class Key, class Order>
struct KeepLeadingChunk {
  Key const* firsts;
  Permutation sorted;
  int64_t last;
  Order order;

  KOKKOS_FUNCTION bool operator()(int64_t, int64_t chunk) const {
    int64_t const limit = sorted(last);
    return chunk <= limit ? !order(firsts[limit], firsts[chunk])
                          : order(firsts[chunk], firsts[limit]);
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
  int64_t found;
  Length length;

  KOKKOS_FUNCTION int64_t operator()(int64_t j) const {
    int64_t const i = j < found ? indices(j) : -1;
    return i < length() ? i : -1;
  }
};

/// Writes `k` indices, of which those past the keys are -1.
template <class... Options, class Exec, class Keys, class Out, class Order>
void first_in_order(Context<Exec>& context, Length length, Keys const& keys, int64_t k,
                    Out const& out, Order const& order) {
  using Key = ValueOf<Keys>;
  int64_t const n = length.most;
  // Both sorts are then about as long. Short chunks would not repay the reduction.
  int const bits = int(std::bit_width(std::uint64_t(n / k))) / 2;
  bool const is_chunked = bits >= 2 && n > 4096;
  int64_t const chunks = is_chunked ? n >> bits : 0, chosen = is_chunked ? k : 0;
  int64_t const tail = chunks << bits, candidates = (chosen << bits) + (n - tail);
  Scratch<Key, Exec> const held(context, chunks + std::max(chunks, candidates));
  Scratch<std::uint32_t, Exec> const words(context,
                                           Permutation::words_for(std::max(chunks, candidates)));
  Scratch<int64_t, Exec> const leading(context, chosen);
  Contiguous<Key> const firsts{held.data()}, sorted{held.data() + chunks};
  if (is_chunked) {
    EarlierKey<Order> const earlier{order};
    if (!first_of_chunks_kernel(pick_backend<Exec, sizeof(Key), Options...>(), context.exec(), keys,
                                chunks, int64_t(1) << bits, earlier, firsts.data)) {
      run_bounded<Options...>(
          context, segmented_job(tail, keys, Discard{}, firsts, earlier, Maybe<Key>{}, true),
          Bounds<Multiples<int64_t>>{chunks, {int64_t(1) << bits}});
    }
    auto const by_first = Permutation::of(chunks, words.data());
    sort_batch<Options...>(context, chunks, firsts, sorted, by_first, order);
    // With an order that is none, these may be more or fewer.
    transform(pick_backend<Exec, 0, Options...>(), context, ByRadix<Order> ? 0 : k,
              Multiples<int64_t>{}, Contiguous<int64_t>{leading.data()});
    run_selection<Options...>(
        context, plain_selection(chunks, Multiples<int64_t>{},
                                 KeepLeadingChunk<Key, Order>{firsts.data, by_first, k - 1, order},
                                 Capped<Contiguous<int64_t>>{{leading.data()}, k}));
  }
  IndicesInChunks const indices{leading.data(), chosen, bits, tail};
  auto const by_key = Permutation::of(candidates, words.data());
  sort_batch<Options...>(context, candidates, indexed(keys, indices), sorted, by_key, order);
  transform_each(
      pick_backend<Exec, 0, Options...>(), context, k,
      IndicesOrNone<Indexed<IndicesInChunks, Permutation>>{{indices, by_key}, candidates, length},
      out);
}

/// One thread keeps the first keys of a short segment in order, in registers.
template <class Keys, class Offsets, class Out, class Order>
struct FirstInSegment {
  static constexpr int most = 16;
  static constexpr int64_t longest = 1024;
  Keys keys;
  Bounds<Offsets> bounds;
  int k;
  Out out;
  Order order;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    int64_t const first = bounds(s);
    auto const n = int(bounds(s + 1) - first);
    typename Order::Ordinal best[most];
    int places[most];
    UPSWEEP_IMPL_UNROLL
    for (int j = 0; j < most; ++j) best[j] = decltype(order.mask)(-1), places[j] = -1;
    for (int i = 0; i < n; ++i) {
      auto const key = order.ordinal(keys(first + i));
      // A key may equal the padding, so the empty places are told by their number.
      bool goes_before = i < most || key < best[most - 1];
      if (!goes_before) continue;
      UPSWEEP_IMPL_UNROLL
      for (int j = most - 1; j > 0; --j) {
        bool const goes_on = i < j || key < best[j - 1];
        best[j] = goes_on ? best[j - 1] : goes_before ? key : best[j];
        places[j] = goes_on ? places[j - 1] : goes_before ? i : places[j];
        goes_before = goes_on;
      }
      if (goes_before) best[0] = key, places[0] = i;
    }
    UPSWEEP_IMPL_UNROLL
    for (int j = 0; j < most; ++j) {
      if (j < k) out(s * k + j, j < n ? first + places[j] : -1);
    }
  }
};

template <class Offsets, class Index>
struct HeadsOfSegments {
  using value_type = int64_t;
  Bounds<Offsets> bounds;
  int64_t k;
  Index const* permutation;

  KOKKOS_FUNCTION int64_t operator()(int64_t j) const {
    int64_t const place = bounds(j / k) + j % k;
    return place < bounds(j / k + 1) ? int64_t(permutation[place]) : -1;
  }
};

template <class... Options, class Exec, class Keys, class Offsets, class Out, class Order>
void first_in_segments(Context<Exec>& context, int64_t n, Keys const& keys,
                       Bounds<Offsets> const& bounds, int64_t k, Out const& out,
                       Order const& order) {
  if (bounds.count == 0 || k == 0) return;
  with_index_type(n, [&]<class Index>(Index) {
    Scratch<Index, Exec> const permutation(context, n);
    auto const sort = [&] {
      sort_indices_in_bounds<Options...>(context, n, keys, SortBounds<Offsets, false>{bounds},
                                         Contiguous<Index>{permutation.data()}, order);
    };
    if constexpr (ByRadix<Order> && waits_to_check<Options...> && !RunsOnHost<Exec>) {
      using First = FirstInSegment<Keys, Offsets, Out, Order>;
      Lengths<Offsets> const lengths{bounds.offsets};
      if (k <= First::most &&
          await_fold<Options...>(context, bounds.count, lengths, Max{}) <= First::longest) {
        // The workspace must be warm for longer segments too.
        if constexpr (HasSegmentedSort<Exec, ValueOf<Keys>, Index, Order,
                                       SortBounds<Offsets, false>, Options...>) {
          context.reserve_for(sort);
        }
        return for_each_index("Upsweep::first in segments", context.exec(), bounds.count,
                              First{keys, bounds, int(k), out, order});
      }
    }
    sort();
    transform(pick_backend<Exec, 0, Options...>(), context, bounds.count * k,
              HeadsOfSegments<Offsets, Index>{bounds, k, permutation.data()}, out);
  });
}

template <class Count, class... Options>
struct NeedsTopOptions {
  static constexpr bool has_offsets =
      !has<SegmentsKind, Options...> || SegmentedByOffsets<Options...>;
  static_assert(Integer<Count>, "Upsweep: top_k(where, keys, k, indices) needs an integer k");
  static_assert(!Integer<Count> || has_offsets,
                "Upsweep: top_k takes its segments from by_offsets(v)");
  static constexpr bool value = Integer<Count> && has_offsets;
};

struct TopK {
  template <FromHost Where, class Keys, class Count, class Out, class... Options>
  void operator()(Where const& where, Keys const& keys, Count const& count, Out const& indices,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    constexpr bool is_segmented = has<SegmentsKind, Options...>;
    if constexpr (is_taken<Keys> && !is_segmented) {
      CallCounts<true, Where, Options...> const counts("top_k", where, keys);
      (*this)(where, counts.items(keys), count, indices, options..., counts.option());
    } else if constexpr (any_takes<Keys, Options...>) {
      call_on_counts("top_k", *this, where, keys, count, indices, options...);
    } else if constexpr (passes<NeedsOneDevice<Where>, NeedsTopOptions<Count, Options...>,
                                NeedsSortOptions<Where, Options...>, NeedsItems<Exec, Keys>,
                                NeedsOutput<Exec, Out>>) {
      Call const call("top_k", options...);
      auto const input = argument("keys", keys);
      int64_t const n = input.used;
      auto const k = int64_t(count);
      call.require_size(input, 0);
      if (k < 0 || k > max_items) call.fail("k is ", count, ", but it must be from 0 to 2^50");
      auto const order = order_of<ValueOf<Keys>>(call, options...);
      auto const checked_output = [&](int64_t segments, bool may_be_short) {
        if (k > 0 && segments > max_items / k) call.fail("there are too many results");
        auto const output = argument("indices", indices, segments * k);
        call.require_size(output, segments * k);
        call.require_range(output, n - 1);
        if (may_be_short && std::is_unsigned_v<ValueOf<Out>>) {
          call.fail(output.name(),
                    " must be signed, since it gets -1 where there are too few keys");
        }
        call.require_apart(output, input);
        return output;
      };
      auto&& context = context_of(where);
      if constexpr (is_segmented) {
        auto const offsets = segments_argument(call, n, options...);
        call.require_apart(checked_output(offsets.used - 1, true), offsets);
        with_valid<Options...>(call, context, offsets, Constraint{.highest = n, .sorted = true},
                               [&]<class Offsets>(Offsets const& valid) {
                                 first_in_segments<Options...>(
                                     context, n, source_of(keys),
                                     Bounds<Offsets>{offsets.used - 1, valid}, k, sink_of(indices),
                                     order);
                               });
      } else {
        checked_output(1, k > n || has<CountKind, Options...>);
        if (k == 0) return;
        Length const length = length_with(n, options...);
        with_padded_keys<Options...>(length, source_of(keys), order,
                                     [&](auto const& padded, auto const& padded_order) {
                                       first_in_order<Options...>(context, length, padded, k,
                                                                  sink_of(indices), padded_order);
                                     });
      }
    }
  }
};

}  // namespace Impl

/// `top_k(where, keys, k, indices, options...)`: the first `k` indices of `sort_permutation`, and
/// -1 where there are too few keys. With `by_offsets`, `k` for each segment, one after the other.
///
/// The keys stay as they are. The call waits only to check offsets.
UPSWEEP_IMPL_FUNCTION<Impl::TopK> top_k{};

}  // namespace Upsweep
