#pragma once

// The steps by which a batch goes into the sorted arrays of a `SparseMap`.

#include <upsweep/algorithm/merge.hpp>
#include <upsweep/algorithm/segments.hpp>
#include <upsweep/algorithm/sorted_batch.hpp>
#include <upsweep/container/map_storage.hpp>
#include <upsweep/container/rules.hpp>

namespace Upsweep::Impl {

struct PositionsKind {};

template <class Out>
struct PositionsTo : PositionsKind {
  Out out;
};

template <class Exec, class Option>
struct NeedsPositions : std::true_type {};
template <class Exec, class Out>
struct NeedsPositions<Exec, PositionsTo<Out>> : NeedsOutput<Exec, Out> {};

template <class Key>
struct LocateBatch {
  using value_type = int64_t;
  SortedKeys<Key> stored;
  Key const* batch;

  KOKKOS_FUNCTION int64_t operator()(int64_t i) const { return stored.locate(batch[i]); }
};

/// A thread can fold a group of so many entries alone.
inline constexpr int64_t short_group = 16;

/// A group is a batch's entries with one key. This counts the groups, and those whose key is new to
/// the map, and tells whether any is longer than `short_group`.
struct KeyCounts {
  int64_t groups;
  std::uint64_t fresh : 63, crowded : 1;

  KOKKOS_FUNCTION static KeyCounts of(int64_t groups, std::uint64_t fresh, bool crowded) {
    return {groups, fresh & INT64_MAX, crowded};
  }
  KOKKOS_FUNCTION KeyCounts operator+(KeyCounts const& b) const {
    return of(groups + b.groups, fresh + b.fresh, (crowded | b.crowded) != 0);
  }
};

/// What is known of each distinct key of a batch.
template <class Key>
struct Groups {
  int64_t* starts;  // in the sorted batch, and then its end
  int64_t* places;  // in the new map; the complement for a new key
  Key* fresh;       // the new keys
};

/// The source and the sink of the inclusive scan that numbers the groups.
template <class Key, bool KeepsPlaces>
struct NumberGroups {
  using value_type = KeyCounts;
  Length n;
  Key const* batch;
  /// Where each key is in the old map; with `KeepsPlaces`, it becomes its place in the new one.
  int64_t* located;
  Groups<Key> groups;

  KOKKOS_FORCEINLINE_FUNCTION bool is_head(int64_t i) const {
    return i == 0 || Ascending<Key>{}(batch[i - 1], batch[i]);
  }

  KOKKOS_FORCEINLINE_FUNCTION KeyCounts operator()(int64_t i) const {
    // Without branches, the loads of several items go out together.
    auto const follows = [&](int64_t distance) {
      return (i >= distance) & !Ascending<Key>{}(batch[i >= distance ? i - distance : 0], batch[i]);
    };
    int const head = !follows(1);
    return KeyCounts::of(head, head & int(located[i] < 0), follows(short_group));
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, KeyCounts const& counts) const {
    bool const is_fresh = located[i] < 0;
    auto const fresh = int64_t(counts.fresh);
    int64_t const place = fresh + (is_fresh ? ~located[i] - 1 : located[i]);
    if constexpr (KeepsPlaces) located[i] = place;
    if (i == n() - 1) groups.starts[counts.groups] = i + 1;
    if (!is_head(i)) return;
    groups.starts[counts.groups - 1] = i;
    groups.places[counts.groups - 1] = is_fresh ? ~place : place;
    if (is_fresh) groups.fresh[fresh - 1] = batch[i];
  }
};

/// The values for a merge of stored keys with new ones. A new key gets a placeholder, which the
/// fold of its group then overwrites.
template <class Value>
struct StoredOrBlank {
  int64_t stored;
  Value const* values;

  KOKKOS_FORCEINLINE_FUNCTION Value operator()(int64_t origin) const {
    return origin < stored ? values[origin] : blank<Value>();
  }
};

/// A sink that puts each group's fold after the stored value, if there is one.
template <class Value, class Op>
struct StoreGroups {
  int64_t const* starts;
  int64_t const* places;
  Value* values;
  Op op;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t g, Value const& fold) const {
    int64_t const place = places[g];
    Value result = place < 0 ? fold : op(values[place], fold);
    op.describe(result, starts[g], starts[g + 1]);
    values[place < 0 ? ~place : place] = result;
  }
};

/// For rules that take one entry of each group, and so need no fold.
template <bool TakesFirst, class Values>
struct OneOfGroup {
  using value_type = ValueOf<Values>;
  int64_t const* starts;
  Values sorted;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t g) const {
    return sorted(TakesFirst ? starts[g] : starts[g + 1] - 1);
  }
};

template <class Values, class Op>
struct FoldOfGroup {
  int64_t const* starts;
  Values sorted;
  Op op;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int64_t g) const {
    return serial_fold(starts[g], starts[g + 1] - starts[g], sorted, op);
  }
};

template <class... Options, class Exec, class Values, class Value, class Rule>
void store_groups(Context<Exec>& context, int64_t n, Values const& sorted, KeyCounts const& counts,
                  StoreGroups<Value, Resolve<Rule>> const& store) {
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  int64_t const count = counts.groups;
  if constexpr (OneOf<Rule, First, Last> || GroupRule<Rule>) {
    transform(backend, context, count,
              OneOfGroup<std::is_same_v<Rule, First>, Values>{store.starts, sorted}, store);
  } else if (!counts.crowded) {
    transform(backend, context, count,
              FoldOfGroup<Values, Resolve<Rule>>{store.starts, sorted, store.op}, store);
  } else {
    run_bounded<Options...>(
        context, segmented_job(n, sorted, Discard{}, store, store.op, Maybe<Value>{}, true),
        Bounds<Contiguous<int64_t const>>{count, {store.starts}});
  }
}

/// Checks the `positions` of an insert, and returns their sink.
template <class Key, class Value, class Space, class Keys, class Values, class... Options>
auto sink_of_positions([[maybe_unused]] Call const& call,
                       [[maybe_unused]] MapStorage<Key, Value, Space> const& map,
                       [[maybe_unused]] Argument<Keys> const& keys,
                       [[maybe_unused]] Argument<Values> const& values,
                       [[maybe_unused]] Options const&... options) {
  if constexpr (has<PositionsKind, Options...>) {
    auto const& out = Impl::get<PositionsKind>(options...).out;
    auto const output = argument("positions", out, keys.used);
    call.require_size(output, keys.used);
    call.require_range(output, (has<Deferred, Options...> ? map.room : map.size + keys.used) - 1);
    call.require_apart(output, keys, values);
    map.require_apart(call, output);
    return sink_of(out);
  } else {
    return Discard{};
  }
}

/// The rule of an insert of `n` entries.
template <class Value, class... Options>
auto rule_for(Call const& call, int64_t n, Options const&... options) {
  auto rule = rule_of(options...);
  if (n > rule.largest_batch(blank<Value>())) {
    call.fail("the value is too narrow to count or place ", n, " entries");
  }
  return rule;
}

template <class Exec, class Key, class Value, class Space, class Keys, class Values,
          class... Options>
void insert_batch(Call const& call, Context<Exec>& context, MapStorage<Key, Value, Space>& map,
                  Argument<Keys> const& keys, Argument<Values> const& values,
                  Options const&... options) {
  int64_t const n = keys.used;
  typename MapStorage<Key, Value, Space>::SizeOnHost const known(map, context);
  [[maybe_unused]] auto const places_out = sink_of_positions(call, map, keys, values, options...);
  if (n == 0) return;
  auto rule = rule_for<Value>(call, n, options...);
  Scratch<Key, Exec> const batch(context, 2 * n);
  Scratch<std::uint32_t, Exec> const words(context, Permutation::words_for(n));
  require_keys<Key, Options...>(call, context, keys);
  auto const origins = Permutation::of(n, words.data());
  sort_batch<Options...>(context, n, operands_of<Key>(source_of(keys.value)),
                         Contiguous<Key>{batch.data()}, origins, Ascending<Key>{});

  Scratch<int64_t, Exec> const numbers(context, 3 * n + 1);
  int64_t* const located = numbers.data();
  Groups<Key> const groups{located + 2 * n, located + n, batch.data() + n};
  transform(pick_backend<Exec, 0, Options...>(), context, n,
            LocateBatch<Key>{map.sorted(), batch.data()}, Contiguous<int64_t>{located});
  NumberGroups<Key, has<PositionsKind, Options...>> const number{
      {n}, batch.data(), located, groups};
  auto const counts = await_value<KeyCounts>(context, [&](auto store) {
    run_job<Options...>(context,
                        scan_job(n, number, number, Sum{}, Maybe<KeyCounts>{}, true, store));
  });

  auto const fresh = int64_t(counts.fresh);
  bool const moves = fresh > 0 || map.now.are_shared() ||
                     overlap(values.footprint(), argument("values", map.now.values).footprint());
  if (moves) {
    map.make_spare(call, context.exec(), map.size + fresh);
    auto const spare = map.spare.entries();
    WriteMerged<Contiguous<Key>, StoredOrBlank<Value>, Contiguous<Value>> const gaps{
        spare.keys, {map.size, map.now.values.data()}, spare.values};
    run_merge<Options...>(context,
                          merge_job(map.size, Contiguous<Key const>{map.now.keys.data()}, fresh,
                                    Contiguous<Key const>{groups.fresh}, Ascending<Key>{}, gaps));
  }
  store_groups<Options...>(
      context, n, indexed(operands_of<Value>(source_of(values.value)), origins), counts,
      StoreGroups<Value, decltype(rule)>{groups.starts, groups.places,
                                         (moves ? map.spare : map.now).values.data(), rule});
  if (moves) map.adopt_spare(map.size + fresh);
  // Last, since nothing can fail from here on.
  if constexpr (has<PositionsKind, Options...>) {
    transform(pick_backend<Exec, 0, Options...>(), context, n, Contiguous<int64_t const>{located},
              indexed(places_out, origins));
  }
}

}  // namespace Upsweep::Impl
