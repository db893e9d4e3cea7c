// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <array>
#include <upsweep/algorithm/function.hpp>
#include <upsweep/algorithm/sortedness.hpp>
#include <upsweep/backend/map.hpp>
#include <upsweep/core/indexed.hpp>
#include <upsweep/team/search.hpp>

namespace Upsweep {
namespace Impl {

template <bool Upper, class Key, class Query, class Order>
KOKKOS_FORCEINLINE_FUNCTION bool is_before_bound(Key const& key, Query const& query,
                                                 Order const& order) {
  if constexpr (Upper) {
    return !order(query, key);
  } else {
    return order(key, query);
  }
}

/// How many of `n` sorted keys go before `query`; if `Upper`, or tie with it.
/// The first `first` of them are known to.
template <bool Upper, class Keys, class Query, class Order>
KOKKOS_FORCEINLINE_FUNCTION int64_t bound_of(Keys const& keys, int64_t n, Query const& query,
                                             Order const& order, int64_t first = 0) {
  auto const is_before = [&](int64_t i) { return is_before_bound<Upper>(keys(i), query, order); };
  // The steps depend only on `n`, so a processor can overlap the searches of several queries.
  for (n -= first; n > 1; n -= n / 2) first += is_before(first + n / 2 - 1) ? n / 2 : 0;
  return first + (n > 0 && is_before(first) ? 1 : 0);
}

/// `f(k)` for each search of a block on the host.
template <class F>
auto for_each_search(F const& f) {
  return [&]<int... K>(std::integer_sequence<int, K...>) {
    return std::array<decltype(f(0)), HostTuning::searches>{{f(K)...}};
  }
  (std::make_integer_sequence<int, HostTuning::searches>());
}

/// The `bound_of` each of several queries. Their searches advance in step.
template <bool Upper, class Keys, class Query, std::size_t N, class Order>
std::array<int64_t, N> bounds_of(Keys const& keys, int64_t n, std::array<Query, N> const& queries,
                                 Order const& order) {
  std::array<int64_t, N> found{};
  for (; n > 0; n = n > 1 ? n - n / 2 : 0) {
    int64_t const step = std::max<int64_t>(n / 2, 1);
    for (std::size_t k = 0; k < N; ++k) {
      found[k] += step * is_before_bound<Upper>(keys(found[k] + step - 1), queries[k], order);
    }
  }
  return found;
}

template <bool Upper, class Keys, class Queries, class Order>
struct Searches {
  using value_type = int64_t;
  int64_t n;
  Keys keys;
  Queries queries;
  Order order;

  KOKKOS_FUNCTION int64_t operator()(int64_t q) const {
    return bound_of<Upper>(keys, n, queries(q), order);
  }

  template <class Out>
  void write_block(int64_t first, Out const& out) const {
    auto const block = for_each_search([&](int k) { return queries(first + k); });
    for (int64_t const bound : bounds_of<Upper>(keys, n, block, order)) out(first++, bound);
  }
};

/// Many queries are often in order. Then each lies between the results of two `marks`, which are
/// those of every few queries.
template <bool Upper, class Keys, class Queries, class Order>
struct MarkedSearches {
  using value_type = int64_t;
  static constexpr int64_t spacing = 32;
  /// With fewer queries, the marks cost more than they can save.
  static constexpr int64_t fewest = 1 << 20;
  Searches<Upper, Keys, Queries, Order> all;
  int64_t const* marks;
  int64_t last_mark;

  /// The keys from `low` up to `high`.
  struct Range {
    int64_t low = 0, high = 0;
  };

  /// Where the marks expect the result of query `q`, with a key more on each side. A wide range is
  /// returned as empty: searches of all keys share their first steps, which stay in cache.
  KOKKOS_FORCEINLINE_FUNCTION Range expected(int64_t q) const {
    int64_t const mark = q / spacing;
    if (mark >= last_mark) return {};
    int64_t const low = Kokkos::max<int64_t>(marks[mark] - 1, 0);
    int64_t const high = Kokkos::min(marks[mark + 1], all.n - 1) + 1;
    return low < high && high - low <= all.n / 1024 ? Range{low, high} : Range{};
  }

  KOKKOS_FUNCTION int64_t operator()(int64_t q) const {
    auto const query = all.queries(q);
    if (auto const [low, high] = expected(q); low < high) {
      // A result that is at neither end is the true one.
      int64_t const found = bound_of<Upper>(all.keys, high, query, all.order, low);
      if (found > low && found < high) return found;
    }
    return bound_of<Upper>(all.keys, all.n, query, all.order);
  }

  template <class Out>
  void write_block(int64_t first, Out const& out) const {
    if (expected(first).high == 0) return all.write_block(first, out);
    for (int64_t q = first; q < first + HostTuning::searches; ++q) out(q, (*this)(q));
  }
};

/// Whether an order compares two keys. One for a search may only compare a key with a query.
template <class Key, class Compare>
concept OrdersKeys = requires(Key key, Compare compare) {
  compare.f(key, key);
}
|| (std::is_same_v<Compare, Absent> && requires(Key a, Key b) { a < b; });

template <bool Upper>
struct Search {
  template <FromHost Where, class Keys, class Queries, class Out, class... Options>
  void operator()(Where const& where, Keys const& keys, Queries const& queries, Out const& out,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    [[maybe_unused]] char const* const name = Upper ? "upper_bound" : "lower_bound";
    if constexpr (is_taken<Queries> && !is_taken<Keys>) {
      CallCounts<!waits_to_check<Options...>, Where, Options...> const counts(name, where, queries,
                                                                              size_of(out));
      (*this)(where, keys, counts.items(queries), out, options..., counts.option());
    } else if constexpr (is_taken<Keys>) {
      call_on_counts(name, *this, where, keys, queries, out, options...);
    } else if constexpr (passes<NeedsOneDevice<Where>, NeedsInput<Exec, Keys>,
                                NeedsInput<Exec, Queries>, NeedsOutput<Exec, Out>,
                                Accepts<CountKind, Descending, Bits, CompareKind, Unchecked,
                                        Deferred, UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call(name, options...);
      auto const sorted = argument("keys", keys);
      auto const input = argument("queries", queries);
      auto const output = argument("output", out, input.used);
      // Only the check reads all keys, so without it a generated range may have any length.
      if (!has<Unchecked, Options...> || sorted.used < 0) call.require_size(sorted, 0);
      call.require_room_for_each(input, output);
      call.require_range(output, sorted.used);
      call.require_apart(output, sorted);
      auto order = order_of<ValueOf<Keys>, ValueOf<Queries>>(call, options...);
      Searches<Upper, decltype(source_of(keys)), decltype(source_of(queries)),
               decltype(order)> const searches{sorted.used, source_of(keys), source_of(queries),
                                               order};
      auto&& context = context_of(where);
      if constexpr (!has<Unchecked, Options...> &&
                    OrdersKeys<ValueOf<Keys>, OptionOf<CompareKind, Options...>>) {
        require_sorted<Options...>(call, context, order_of<ValueOf<Keys>>(call, options...),
                                   sorted);
      }
      constexpr auto backend = pick_backend<Exec, 0, Options...>();
      using Marked = MarkedSearches<Upper, decltype(searches.keys), decltype(searches.queries),
                                    decltype(order)>;
      int64_t const count = input.used < Marked::fewest ? 0 : ceil_div(input.used, Marked::spacing);
      Scratch<int64_t, Exec> const marks(context, count);
      transform_each(backend, context, count,
                     indexed(head_of(searches, options...), Multiples<int64_t>{Marked::spacing}),
                     Contiguous<int64_t>{marks.data()});
      transform_each(backend, context, input.used,
                     head_of(Marked{searches, marks.data(), count - 1}, options...),
                     head_of(sink_of(out), options...));
    }
  }
};

}  // namespace Impl

/// `lower_bound(where, keys, queries, out, options...)`: `out[q]` is how many of the sorted keys go
/// before `queries[q]`. `out` may be exactly `queries`. The call waits to check the order of the
/// keys, which reads them all, unless `unchecked`.
///
/// `lower_bound(keys, query, options...)` returns that for one query, on any thread of a kernel.
UPSWEEP_IMPL_FUNCTION<Impl::Search<false>, Impl::ThreadSearch<false>> lower_bound{};

/// `upper_bound(where, keys, queries, out, options...)`: the same, with the keys that tie.
UPSWEEP_IMPL_FUNCTION<Impl::Search<true>, Impl::ThreadSearch<true>> upper_bound{};

}  // namespace Upsweep
