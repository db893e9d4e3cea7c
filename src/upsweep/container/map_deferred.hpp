// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The `deferred` updates of a `SparseMap`. The host knows neither the map's size nor how much of
// the batch is in use, so each kernel runs over all the room and reads those numbers on the device.
// An update with a fault is refused as a whole, like one that throws.

#include <upsweep/algorithm/deferred.hpp>
#include <upsweep/algorithm/padded_keys.hpp>
#include <upsweep/container/map_erase.hpp>
#include <upsweep/container/map_insert.hpp>

namespace Upsweep::Impl {

/// Which entries of a batch count. None does once the update is refused.
template <class IsUsed>
struct Admitted {
  IsUsed is_used;
  int* is_refused;

  KOKKOS_FUNCTION bool operator()(int64_t i) const { return *is_refused == 0 && is_used(i); }
};

struct IsWithin {
  Length length;

  KOKKOS_FUNCTION bool operator()(int64_t i) const { return i < length(); }
};

template <class Key, class Keys>
struct HasBadKey {
  Keys keys;
  Length length;

  KOKKOS_FUNCTION bool operator()([[maybe_unused]] int64_t i) const {
    return i < length() && !survives_as<Key>(keys(i));
  }
};

struct NoteBadKey {
  FaultNote note;

  KOKKOS_FUNCTION void operator()(int64_t i) const { note(Fault::bad_key, i, 0); }
};

/// Queues the check of a batch's keys, which sets or clears `is_refused`.
template <class Key, class Exec, class Keys, class... Options>
Admitted<IsWithin> admit_keys(Context<Exec>& context, Argument<Keys> const& keys, int* is_refused,
                              Options const&... options) {
  Length const length = length_with(keys.used, options...);
  if constexpr (MayBeBadKey<Key, ValueOf<Keys>> && defers<Options...>) {
    report_first<Options...>(
        context, keys.used,
        HasBadKey<Key, decltype(source_of(keys.value))>{source_of(keys.value), length},
        NoteBadKey{context.deferred_note(keys.role)}, {is_refused});
  } else {
    deliver(context.exec(), Store<int>{is_refused}, 0);
  }
  return {{length}, is_refused};
}

/// A source with blanks for the entries that do not count, which may never have been written.
template <class Source, class Test>
struct Masked {
  using value_type = ValueOf<Source>;
  Source source;
  Test counts;

  KOKKOS_FUNCTION value_type operator()(int64_t i) const {
    return counts(i) ? source(i) : blank<value_type>();
  }
};

template <class Source, class Test>
Masked<Source, Test> masked(Source const& source, Test const& counts) {
  return {source, counts};
}

template <class Key>
struct KeysOfMaybes {
  using value_type = Key;
  Maybe<Key> const* keys;

  KOKKOS_FUNCTION Key operator()(int64_t i) const { return keys[i].value; }
};

/// The test of the selection that drops those blanks from the sorted batch.
template <class Test>
struct CameFrom {
  Test counts;

  template <class Key>
  KOKKOS_FUNCTION bool operator()(Entry<Key, int64_t> const& entry, int64_t) const {
    return counts(entry.value);
  }
};

/// Writes those of `n` keys that are `admitted`, in order and with their indices, and their number.
template <class... Options, class Exec, class Keys, class Test, class Key>
void sort_admitted(Context<Exec>& context, int64_t n, Keys const& keys, Test const& admitted,
                   Entries<Contiguous<Key>, Contiguous<int64_t>> const& sorted,
                   Store<int64_t> count) {
  Scratch<std::uint32_t, Exec> const words(context, Permutation::words_for(n));
  auto const order = Permutation::of(n, words.data());
  auto const drop_blanks = [&]<class Padded>(Padded const& padded) {
    run_selection<Options...>(
        context, select_job(n, Entries<Padded, Permutation>{padded, order},
                            CameFrom<Test>{admitted}, sorted, Discard{}, Discard{}, count));
  };
  if constexpr (ByRadix<Ascending<Key>>) {
    Scratch<Key, Exec> const padded(context, n);
    sort_batch<Options...>(context, n, masked(keys, admitted), Contiguous<Key>{padded.data()},
                           order, Ascending<Key>{});
    drop_blanks(Contiguous<Key>{padded.data()});
  } else {
    // A user's order must never see a blank, which may be no valid key.
    Scratch<Maybe<Key>, Exec> const padded(context, n);
    sort_batch<Options...>(context, n, masked(MaybeKeys<Keys>{keys}, admitted),
                           Contiguous<Maybe<Key>>{padded.data()}, order,
                           AbsentLast<Ascending<Key>>{});
    drop_blanks(KeysOfMaybes<Key>{padded.data()});
  }
}

template <class Key>
struct LocateBatch {
  using value_type = int64_t;
  SortedKeys<Key> stored;
  Key const* batch;

  KOKKOS_FUNCTION int64_t operator()(int64_t i) const { return stored.locate(batch[i]); }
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
    // Without a branch, the loads of several items go out together.
    return (i == 0) | Ascending<Key>{}(batch[i > 0 ? i - 1 : 0], batch[i]);
  }

  KOKKOS_FORCEINLINE_FUNCTION KeyCounts operator()(int64_t i) const {
    int const head = is_head(i);
    return {head, head & int(located[i] < 0)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, KeyCounts const& counts) const {
    bool const is_fresh = located[i] < 0;
    int64_t const fresh = counts.fresh;
    int64_t const place = new_place(located[i], fresh);
    if constexpr (KeepsPlaces) located[i] = place;
    if (i == n() - 1) groups.starts[counts.groups] = i + 1;
    if (!is_head(i)) return;
    groups.starts[counts.groups - 1] = i;
    groups.places[counts.groups - 1] = is_fresh ? ~place : place;
    if (is_fresh) groups.fresh[fresh - 1] = batch[i];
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

/// What an insert finds out on the device.
struct InsertSizes {
  TakenCounts batch;  // its entries that count
  int64_t groups;     // 0 if the insert is refused
  int64_t fresh;
  int64_t before;       // the map's size
  int64_t first_moved;  // the lowest position whose entry changes
};

template <class Key>
struct DecideOnRoom {
  SortedKeys<Key> stored;
  InsertSizes* sizes;
  int* is_refused;
  FaultNote note;

  KOKKOS_FUNCTION void operator()(KeyCounts const& counts) const {
    int64_t const needed = stored.size() + counts.fresh;
    bool const fits = needed <= stored.most;
    sizes->groups = fits ? counts.groups : 0;
    sizes->fresh = fits ? counts.fresh : 0;
    sizes->before = stored.size();
    if (fits) return;
    *is_refused = 1;
    note(Fault::no_room, 0, needed, stored.most);
  }
};

/// The groups' offsets, and then empty segments.
struct GroupOffsets {
  using value_type = int64_t;
  int64_t const* starts;
  InsertSizes const* sizes;

  KOKKOS_FUNCTION int64_t operator()(int64_t g) const {
    return sizes->groups > 0 ? starts[Kokkos::min(g, sizes->groups)] : 0;
  }
};

/// Merges the stored keys and the new ones into the spare set, each by its rank among the others.
/// Entries before the first new key stay where they are.
template <class Key, class Value>
struct OpenGaps {
  EntryArrays<Key, Value> now, spare;
  Key const* fresh;
  InsertSizes* sizes;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    if (i < sizes->before) {
      int64_t const shift = SortedKeys<Key>{fresh, sizes->fresh}.rank_of(now.keys(i));
      if (shift > 0) spare(i + shift, now(i));
    }
    if (i >= sizes->fresh) return;
    int64_t const place = i + SortedKeys<Key>{now.keys.data, sizes->before}.rank_of(fresh[i]);
    spare(place, {fresh[i], blank<Value>()});
    if (i == 0) sizes->first_moved = place;
  }
};

template <class Key, class Value>
struct CopyBack {
  EntryArrays<Key, Value> now, spare;
  InsertSizes const* sizes;
  int64_t* count;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    if (sizes->fresh == 0) return;
    int64_t const size = sizes->before + sizes->fresh;
    if (i == 0) *count = size;
    if (i >= sizes->first_moved && i < size) now(i, spare(i));
  }
};

template <class Value, class Rule, class Positions>
struct FinishInsert {
  Value const* folds;
  StoreGroups<Value, Rule> store;
  int64_t const* located;
  Positions positions;
  InsertSizes const* sizes;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    if (i < sizes->groups) store(i, folds[i]);
    if constexpr (is_wanted<decltype(positions.items)>) {
      if (sizes->groups > 0 && i < sizes->batch.items) positions(i, located[i]);
    }
  }
};

struct IsGroup {
  InsertSizes const* sizes;

  KOKKOS_FUNCTION bool operator()(int64_t g) const { return g < sizes->groups; }
};

/// Writes the fold of each of the groups, of which there are `n` at most.
template <class... Options, class Exec, class Values, class Value, class Rule, bool Exact>
void fold_groups(Context<Exec>& context, int64_t n, Values const& sorted,
                 GroupOffsets const& offsets, Contiguous<Value> const& folds,
                 [[maybe_unused]] Resolve<Rule, Exact> const& rule) {
  if constexpr (TakesOneEntry<Rule>) {
    OneOfGroup<std::is_same_v<Rule, First>, Values> const one{offsets.starts, sorted};
    transform(pick_backend<Exec, 0, Options...>(), context, n, masked(one, IsGroup{offsets.sizes}),
              folds);
  } else {
    run_bounded<Options...>(context,
                            segmented_job(n, sorted, Discard{}, folds, rule, Maybe<Value>{}, true),
                            Bounds<GroupOffsets>{n, offsets});
  }
}

/// Inserts those of `n > 0` entries that are `admitted`.
template <class Exec, class Key, class Value, class Space, class Keys, class Values, class IsUsed,
          class Positions, class... Options>
void insert_admitted(Call const& call, Context<Exec>& context, MapStorage<Key, Value, Space>& map,
                     int64_t n, Keys const& keys, Values const& values,
                     Admitted<IsUsed> const& admitted, Positions const& positions,
                     Options const&... options) {
  auto rule = rule_for<Value>(call, n, options...);
  Scratch<Key, Exec> const key_room(context, 2 * n);
  Scratch<int64_t, Exec> const numbers(context, 4 * n + 1);
  Scratch<Value, Exec> const folds(context, n);
  Scratch<InsertSizes, Exec> const size_room(context, 1);
  map.leave_size_on_device(call, context);

  InsertSizes* const sizes = size_room.data();
  Contiguous<Key> const batch{key_room.data()};
  Contiguous<int64_t> const origins{numbers.data()};
  sort_admitted<Options...>(context, n, operands_of<Key>(keys), admitted,
                            EntryArrays<Key, int64_t>{batch, origins}, {&sizes->batch.items});

  int64_t* const located = numbers.data() + n;
  Groups<Key> const groups{located + 2 * n, located + n, key_room.data() + n};
  CountOnDevice const in_use{{}, &sizes->batch};
  transform(pick_backend<Exec, 0, Options...>(), context, n,
            head_of(LocateBatch<Key>{map.sorted(), batch.data}, in_use),
            Contiguous<int64_t>{located});
  auto const number = head_of(
      NumberGroups<Key, is_wanted<Positions>>{length_with(n, in_use), batch.data, located, groups},
      in_use);
  run_job<Options...>(context, scan_job(n, number, number, Sum{}, Maybe<KeyCounts>{}, true,
                                        DecideOnRoom<Key>{map.sorted(), sizes, admitted.is_refused,
                                                          context.deferred_note("entries")}));
  // The values may be the map's own, and a failed allocation must leave the map as it was. So they
  // are folded before it changes.
  fold_groups<Options...>(context, n, head_of(indexed(operands_of<Value>(values), origins), in_use),
                          GroupOffsets{groups.starts, sizes}, Contiguous<Value>{folds.data()},
                          rule);
  if constexpr (has<Reproducible, Options...>) {
    sum_parts<Options...>(context, n, operands_of<Value>(values), origins,
                          GroupsToSum<Key, Value, GroupOffsets>{{n, {groups.starts, sizes}},
                                                                batch.data,
                                                                map.sorted(),
                                                                map.now.values.data(),
                                                                folds.data()},
                          rule.rule);
  }

  auto const now = map.now.entries(), spare = map.spare.entries();
  for_each_index("Upsweep::open gaps for new keys", context.exec(), map.room,
                 OpenGaps<Key, Value>{now, spare, groups.fresh, sizes});
  for_each_index("Upsweep::copy entries", context.exec(), map.room,
                 CopyBack<Key, Value>{now, spare, sizes, map.count.data()});
  for_each_index("Upsweep::store groups", context.exec(), n,
                 FinishInsert<Value, decltype(rule), Indexed<Positions, Contiguous<int64_t>>>{
                     folds.data(),
                     {groups.starts, groups.places, now.values.data, rule},
                     located,
                     {positions, origins},
                     sizes});
}

template <class Positions, class Test>
struct FlagAdmitted {
  Positions positions;
  Test counts;
  Erased erased;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    if (counts(i)) erased(i, positions(i));
  }
};

/// Flags the places past the map's end, as if they had been erased.
struct IsPastEnd {
  using value_type = char;
  int64_t const* count;

  KOKKOS_FUNCTION char operator()(int64_t i) const { return char(i >= *count); }
};

/// Erases those of `n > 0` keys that are `admitted`.
template <class... Options, class Exec, class Key, class Value, class Space, class Keys,
          class IsUsed>
void erase_admitted(Call const& call, Context<Exec>& context, MapStorage<Key, Value, Space>& map,
                    int64_t n, Keys const& keys, Admitted<IsUsed> const& admitted) {
  if (map.room == 0) return;
  Scratch<char, Exec> const flags(context, map.room);
  Scratch<int64_t, Exec> const kept(context, 1);
  map.leave_size_on_device(call, context);
  transform(pick_backend<Exec, 0, Options...>(), context, map.room, IsPastEnd{map.count.data()},
            Contiguous<char>{flags.data()});
  for_each_index("Upsweep::flag erased keys", context.exec(), n,
                 FlagAdmitted<PositionsOf<Key, Keys>, Admitted<IsUsed>>{
                     {map.sorted(), keys}, admitted, {flags.data()}});
  keep_unflagged<Options...>(context, map, 0, flags.data(), Store<int64_t>{kept.data()});
  for_each_index("Upsweep::copy entries", context.exec(), map.room,
                 CopyEntries<Key, Value>{map.spare.entries(), map.now.entries(), kept.data(),
                                         map.count.data()});
}

}  // namespace Upsweep::Impl
