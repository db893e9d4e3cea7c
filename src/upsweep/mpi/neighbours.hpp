// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What lies past the edges of a rank's items, on the nearest ranks that have any.

#include <upsweep/algorithm/faults.hpp>
#include <upsweep/mpi/collective.hpp>
#include <upsweep/mpi/shifted.hpp>

namespace Upsweep::Impl {

/// The `own()` value of the nearest rank before this one, or else after it, that has items. Every
/// rank first runs `prepare()`, which may throw.
template <bool Before, class Own, class Prepare = void (*)()>
auto of_nearest_rank(
    Communicator& comm, int64_t n, Own const& own, Prepare const& prepare = [] {}) {
  using T = decltype(own());
  auto const aggregate = [&] {
    prepare();
    return n > 0 ? Maybe<T>{own(), true} : Maybe<T>{};
  };
  return fold_of_others<T, Before>(comm, std::conditional_t<Before, Last, First>{}, aggregate)
      .others;
}

template <bool Before, class Exec, class Source>
Maybe<ValueOf<Source>> Distributed::item_past_edge(Ranks<Exec> const& ranks, int64_t n,
                                                   Source const& source) {
  return of_nearest_rank<Before>(Access::communicator(ranks), n, [&] {
    return await_item(context_of(ranks), source, Before ? n - 1 : 0);
  });
}

template <class Key, class IsHead>
struct HeadTest {
  using value_type = bool;
  IsHead is_head;
  Key previous, key;

  KOKKOS_FUNCTION bool operator()(int64_t i) const { return is_head(previous, key, i); }
};

/// Whether a rank's `first` key starts a run. A user's `equal` may read device memory.
template <class Exec, class Key, class IsHead>
bool starts_run([[maybe_unused]] Context<Exec>& context, IsHead const& is_head,
                Maybe<Key> const& previous, Key const& first) {
  if (!previous.present) return true;
  if constexpr (PlainTest<IsHead>) {
    return is_head(previous.value, first, 0);
  } else {
    return await_item(context, HeadTest<Key, IsHead>{is_head, previous.value, first}, 0);
  }
}

// The rank that holds the later of two items compares them, so that `equal` gets a local index.
template <bool Before, class Exec, class Keys, class IsHead>
bool Distributed::run_ends_at_edge(Ranks<Exec> const& ranks, int64_t n, Keys const& keys,
                                   IsHead const& is_head) {
  Context<Exec>& context = context_of(ranks);
  auto const previous = item_past_edge<true>(ranks, n, keys);
  auto const starts = [&] {
    return starts_run(context, is_head, previous, await_item(context, keys, 0));
  };
  if constexpr (Before) {
    return n == 0 || starts();
  } else {
    Maybe<bool> const next_starts = of_nearest_rank<false>(Access::communicator(ranks), n, starts);
    return !next_starts.present || next_starts.value;
  }
}

}  // namespace Upsweep::Impl
