// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl {

/// Where a merge writes its keys, and the values that come with them, unless those are `Discard`.
template <class Keys, class Values, class ValuesOut>
struct WriteMerged {
  Keys keys;
  Values values;
  ValuesOut values_out;

  /// `origin` is an index into the first input followed by the second.
  KOKKOS_FORCEINLINE_FUNCTION auto fetch([[maybe_unused]] int64_t origin) const {
    if constexpr (is_wanted<ValuesOut>) {
      return values(origin);
    } else {
      return Absent{};
    }
  }

  template <class Key, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t position, Key const& key,
                                              [[maybe_unused]] Value const& value) const {
    keys(position, key);
    if constexpr (is_wanted<ValuesOut>) values_out(position, value);
  }
};

/// Merges `na + nb > 0` keys into `out`, a `WriteMerged`; ties take from `a`. Keys out of order
/// cause no access out of bounds.
template <class A, class B, class Order, class Out>
struct MergeJob {
  using value_type = ValueOf<A>;

  int64_t na;
  A a;
  int64_t nb;
  B b;
  Order order;
  Out out;

  KOKKOS_FUNCTION int64_t size() const { return na + nb; }

  /// How many of the results before `position` come from `a`.
  KOKKOS_FUNCTION int64_t split(int64_t position) const {
    return partition_point(Kokkos::max<int64_t>(position - nb, 0), Kokkos::min(position, na),
                           [&](int64_t i) { return !order(b(position - 1 - i), a(i)); });
  }

  /// Writes result `i + j`, with no branch. Neither input may be used up.
  KOKKOS_FORCEINLINE_FUNCTION void step(int64_t& i, int64_t& j) const {
    value_type const x = a(i);
    value_type const y = b(j);
    bool const from_b = order(y, x);
    out(i + j, from_b ? y : x, out.fetch(i + (-int64_t(from_b) & (na + j - i))));
    i += !from_b;
    j += from_b;
  }

  /// Writes the results from `i + j` up to `end`.
  KOKKOS_FUNCTION void finish(int64_t i, int64_t j, int64_t end) const {
    while (i + j < end && i < na && j < nb) step(i, j);
    for (; i + j < end && i < na; ++i) out(i + j, a(i), out.fetch(i));
    for (; i + j < end; ++j) out(i + j, b(j), out.fetch(na + j));
  }

  KOKKOS_FUNCTION void merge(int64_t begin, int64_t end) const {
    int64_t const i = split(begin);
    finish(i, begin - i, end);
  }
};

template <class A, class B, class Order, class Out>
KOKKOS_FUNCTION MergeJob<A, B, Order, Out> merge_job(int64_t na, A const& a, int64_t nb, B const& b,
                                                     Order const& order, Out const& out) {
  return {na, a, nb, b, order, out};
}

}  // namespace Upsweep::Impl
