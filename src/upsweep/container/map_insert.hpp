// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The steps by which a batch goes into the sorted arrays of a `SparseMap`.

#include <upsweep/algorithm/sorted_batch.hpp>
#include <upsweep/backend/splice.hpp>
#include <upsweep/container/map_batch.hpp>
#include <upsweep/container/map_sums.hpp>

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

/// Rules that take one entry of each group, and so need no fold.
template <class Rule>
concept TakesOneEntry = OneOf<Rule, First, Last> || GroupRule<Rule>;

template <bool TakesFirst, class Values>
struct OneOfGroup {
  using value_type = ValueOf<Values>;
  int64_t const* starts;
  Values sorted;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t g) const {
    return sorted(TakesFirst ? starts[g] : starts[g + 1] - 1);
  }
};

/// A sink that finishes each group's fold.
template <class Value, class Rule>
struct DescribeGroups {
  int64_t const* starts;
  Value* folds;
  Rule rule;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t g, Value fold) const {
    rule.describe(fold, starts[g], starts[g + 1]);
    folds[g] = fold;
  }
};

/// Gives `out` the fold of each group, however long they are.
template <class... Options, class Exec, class Values, class Value, class Rule>
void fold_long_groups(Context<Exec>& context, int64_t n, Values const& sorted, int64_t groups,
                      DescribeGroups<Value, Rule> const& out) {
  using Plain = decltype(Rule::rule);
  if constexpr (TakesOneEntry<Plain>) {
    transform(pick_backend<Exec, 0, Options...>(), context, groups,
              OneOfGroup<std::is_same_v<Plain, First>, Values>{out.starts, sorted}, out);
  } else {
    run_bounded<Options...>(
        context, segmented_job(n, sorted, Discard{}, out, out.rule, Maybe<Value>{}, true),
        Bounds<Contiguous<int64_t const>>{groups, {out.starts}});
  }
}

/// The head of each group writes its edit. It folds the group too, unless `starts` are wanted for
/// a later kernel that does.
template <class Key, class Values, class Rule, bool KeepsPlaces>
struct WriteEdits {
  using Value = ValueOf<Values>;
  int64_t n;
  Key const* batch;
  Values sorted;
  BatchMarks marks;
  /// Where each key is in the old map; with `KeepsPlaces`, it becomes its place in the new one.
  int64_t* located;
  int64_t* starts;
  Edits<Key, Value> edits;
  Rule rule;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const {
    // All loads come before the first store, which they could not pass.
    KeyCounts const counts = marks.through(i);
    Key const key = batch[i];
    bool const is_fresh = located[i] < 0;
    int64_t const place = new_place(located[i], counts.fresh), g = counts.groups - 1;
    if (marks.has(BatchMarks::head, i)) {
      if (starts == nullptr) {
        Value fold = sorted(i);
        int64_t stop = i + 1;
        for (; stop < n && !marks.has(BatchMarks::head, stop); ++stop) {
          fold = rule(fold, sorted(stop));
        }
        rule.describe(fold, i, stop);
        edits.values[g] = fold;
      } else {
        starts[g] = i;
        if (i == 0) starts[edits.count] = n;
      }
      edits.places[g] = is_fresh ? ~place : place;
      if (g % edits.per_shift == 0)
        edits.shifts[g / edits.per_shift] = counts.fresh - int(is_fresh);
      if (is_fresh) edits.keys[counts.fresh - 1] = key;
    }
    if constexpr (KeepsPlaces) located[i] = place;
  }
};

/// Applies the edits before `end`, where no entry moves.
template <class Key, class Value, class Rule>
struct EditInPlace {
  Edits<Key, Value> edits;
  int64_t end;
  Value* values;
  Rule rule;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t e) const {
    int64_t const place = edits.places[e];
    if (place >= 0 && place < end) values[place] = rule(values[place], edits.values[e]);
  }
};

/// Changes the map, whose entries before `first` do not move. Nothing can fail after its first
/// write to the map.
template <class... Options, class Exec, class Key, class Value, class Space, class Rule>
void apply_edits(Call const& call, Context<Exec>& context, MapStorage<Key, Value, Space>& map,
                 Edits<Key, Value> const& edits, int64_t first, Rule const& rule) {
  int64_t const size = map.size + edits.insertions;
  bool const stays = map.can_change_in_place(first, size);
  bool const appends = stays && first == map.size;
  if (!appends) map.make_spare(call, context.exec(), size);
  auto const splice = [&] {
    splice_kernel(
        pick_backend<Exec, 0, Options...>(), context,
        SpliceJob<Key, Value, Rule>{stays ? first : 0, size, map.now.entries(),
                                    (appends ? map.now : map.spare).entries(), edits, rule});
  };
  // A workspace must be warm for new keys too.
  appends&& edits.insertions == 0 ? context.reserve_for(splice) : splice();
  if (!stays) return map.adopt_spare(size);
  if (edits.count > edits.insertions) {
    for_each_entry<Options...>(
        "Upsweep::change values", context.exec(), edits.count,
        EditInPlace<Key, Value, Rule>{edits, first, map.now.values.data(), rule});
  }
  appends ? map.set_size(size) : map.template adopt_tail<Options...>(context, first, size);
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

  int64_t const mark_words = ceil_div(n, BatchMarks::per_word);
  Scratch<int64_t, Exec> const numbers(context,
                                       3 * n + 1 + ceil_div(n, Edits<Key, Value>::per_shift));
  Scratch<std::uint64_t, Exec> const mark_room(context, mark_words);
  Scratch<KeyCounts, Exec> const count_room(context, mark_words);
  Scratch<Value, Exec> const folds(context, n);
  int64_t* const located = numbers.data();
  BatchMarks const marks{mark_room.data(), count_room.data()};
  BatchSummary const found =
      locate_batch<Options...>(context, map.sorted(), batch.data(), n, located, marks);

  // The values may be the map's own, so they are folded before it changes.
  Edits<Key, Value> const edits{found.counts.groups, found.counts.fresh, located + n,
                                located + 3 * n + 1, folds.data(),       batch.data() + n};
  int64_t* const starts =
      found.has_long_group || has<Reproducible, Options...> ? located + 2 * n : nullptr;
  auto sorted = indexed(operands_of<Value>(source_of(values.value)), origins);
  for_each_entry<Options...>(
      "Upsweep::fold the groups of a batch", context.exec(), n,
      WriteEdits<Key, decltype(sorted), decltype(rule), has<PositionsKind, Options...>>{
          n, batch.data(), sorted, marks, located, starts, edits, rule});
  if (starts != nullptr) {
    fold_long_groups<Options...>(context, n, sorted, edits.count,
                                 DescribeGroups<Value, decltype(rule)>{starts, folds.data(), rule});
  }
  if constexpr (has<Reproducible, Options...>) {
    sum_parts<Options...>(
        context, n, sorted.items, origins,
        GroupsToSum<Key, Value, Contiguous<int64_t const>>{{edits.count, {starts}},
                                                           batch.data(),
                                                           map.sorted(),
                                                           map.now.values.data(),
                                                           folds.data()},
        rule.rule);
  }
  apply_edits<Options...>(call, context, map, edits, std::min(found.first_fresh, map.size), rule);
  // Last, since nothing can fail from here on.
  if constexpr (has<PositionsKind, Options...>) {
    transform(pick_backend<Exec, 0, Options...>(), context, n, Contiguous<int64_t const>{located},
              indexed(places_out, origins));
  }
}

}  // namespace Upsweep::Impl
