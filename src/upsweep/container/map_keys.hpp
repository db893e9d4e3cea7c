// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Finding keys in a `SparseMap`, and checking those that are to be stored.

#include <upsweep/algorithm/faults.hpp>
#include <upsweep/algorithm/search.hpp>
#include <upsweep/container/storage.hpp>

namespace Upsweep::Impl {

/// Whether a key can be NaN, or change its value on becoming a `Key`.
template <class Key, class Given>
concept MayBeBadKey = Scalar<Key> && Scalar<Given> &&
    (!Integral<Given> || !requires(Given given) { Key{given}; });

template <class Query, class Key>
concept NumberFor = Scalar<Query> && Scalar<Key>;

template <class Key>
struct SortedKeys {
  Key const* data;
  int64_t most;
  int64_t const* count = nullptr;  // if only the device knows it

  KOKKOS_FORCEINLINE_FUNCTION int64_t size() const { return count != nullptr ? *count : most; }

  /// How many keys go before `key`.
  KOKKOS_FORCEINLINE_FUNCTION int64_t rank_of(Key const& key) const {
    return bound_of<false>(Contiguous<Key const>{data}, size(), key, Ascending<Key>{});
  }

  /// The position of `key`; if it is absent, the complement of where it belongs.
  KOKKOS_FORCEINLINE_FUNCTION int64_t locate(Key const& key) const {
    int64_t const at = rank_of(key);
    return at < size() && !Ascending<Key>{}(key, data[at]) ? at : ~at;
  }

  /// The position of `query`, or -1.
  template <class Query>
  KOKKOS_FORCEINLINE_FUNCTION int64_t find(Query const& query) const {
    if constexpr (MayBeBadKey<Key, Query>) {
      if (!survives_as<Key>(query)) return -1;
    }
    return Kokkos::max<int64_t>(locate(static_cast<Key>(query)), -1);
  }
};

template <class Key, class Queries>
struct PositionsOf {
  using value_type = int64_t;
  SortedKeys<Key> stored;
  Queries queries;

  KOKKOS_FUNCTION int64_t operator()(int64_t q) const { return stored.find(queries(q)); }

  template <class Out>
  void write_block(int64_t first, Out const& out) const {
    using Query = ValueOf<Queries>;
    bool may_be_stored[HostTuning::searches];
    auto const keys = for_each_search([&](int k) {
      Query const query = queries(first + k);
      may_be_stored[k] = true;
      if constexpr (MayBeBadKey<Key, Query>) may_be_stored[k] = survives_as<Key>(query);
      return may_be_stored[k] ? static_cast<Key>(query) : blank<Key>();
    });
    Ascending<Key> const less{};
    int64_t const n = stored.size();
    auto const ranks = bounds_of<false>(Contiguous<Key const>{stored.data}, n, keys, less);
    for (int k = 0; k < HostTuning::searches; ++k) {
      int64_t const at = ranks[k];
      bool const is_stored = may_be_stored[k] && at < n && !less(keys[k], stored.data[at]);
      out(first + k, at | (int64_t(is_stored) - 1));
    }
  }
};

template <class Key, class Queries>
PositionsOf<Key, Queries> positions_of(SortedKeys<Key> const& stored, Queries const& queries) {
  return {stored, queries};
}

template <class Positions, class Value>
struct ValuesAt {
  using value_type = Value;
  Positions positions;
  Value const* values;
  Value background;

  KOKKOS_FUNCTION Value value_at(int64_t at) const { return at < 0 ? background : values[at]; }
  KOKKOS_FUNCTION Value operator()(int64_t q) const { return value_at(positions(q)); }

  template <class Out>
  void write_block(int64_t first, Out const& out) const {
    positions.write_block(first, [&](int64_t q, int64_t at) { out(q, value_at(at)); });
  }
};

template <class Key>
struct IsBadKey {
  template <class Given>
  KOKKOS_FUNCTION bool operator()(Given const& key) const {
    return !survives_as<Key>(key);
  }
};

template <class Key, class Keys>
struct NeedsKeysOfKind {
  using Given = ValueOf<Keys>;
  static constexpr bool value = std::is_same_v<Given, Key> || (Integral<Given> && Scalar<Key>) ||
                                (Floating<Given> && Floating<Key>);
  static_assert(value,
                "Upsweep: these keys are not of the map's kind: convert them with generate(n, f)");
};

/// The keys of a batch for a map in `Space`.
template <class Exec, class Space, class Key, class Keys>
using NeedsBatch = std::conjunction<NeedsStorageIn<Exec, Space>, NeedsInput<Exec, Keys>,
                                    NeedsKeysOfKind<Key, Keys>>;

/// Waits, if the type allows bad keys, and throws at the first.
template <class Key, class... Options, class Exec, class Keys>
void require_keys([[maybe_unused]] Call const& call, [[maybe_unused]] Context<Exec>& context,
                  [[maybe_unused]] Argument<Keys> const& keys) {
  using Given = ValueOf<Keys>;
  if constexpr (MayBeBadKey<Key, Given> && !has<Unchecked, Options...>) {
    auto const bad =
        find_bad_item<Options...>(context, keys.used, source_of(keys.value), IsBadKey<Key>{});
    if (!bad) return;
    call.fail(bad->in(keys.name()),
              is_nan(bad->value) ? ", and NaN is no key" : ", which the map's Key cannot hold");
  }
}

}  // namespace Upsweep::Impl
