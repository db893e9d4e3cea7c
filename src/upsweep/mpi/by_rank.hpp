// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Putting a plan's entries in the order of their ranks, in memory that follows the entries and not
// the number of ranks.

#include <upsweep/algorithm/grouping.hpp>
#include <upsweep/algorithm/selection.hpp>
#include <upsweep/mpi/routes.hpp>

namespace Upsweep::Impl {

/// A list of indices. Null stands for all, in order.
struct ListOrAll {
  using value_type = int64_t;
  int64_t const* list = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t k) const { return list ? list[k] : k; }
};

struct DigitOfKey {
  using value_type = int;
  int const* keys;
  ListOrAll order;
  int shift;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int64_t k) const {
    return keys[order(k)] >> shift & ((1 << max_digit_bits) - 1);
  }
};

/// As a predicate, whether place `k` of the sorted keys starts a run.
struct StartsRunOfKeys {
  int const* keys;
  int64_t const* order;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int64_t, int64_t k) const {
    return k == 0 || keys[order[k]] != keys[order[k - 1]];
  }
};

struct WriteRunOfKeys {
  using value_type = void;
  StartsRunOfKeys sorted;
  MessageLayout::Message* runs;

  KOKKOS_FUNCTION void operator()(int64_t run, int64_t first) const {
    runs[run] = {sorted.keys[sorted.order[first]], first, 0};
  }
};

/// Writes `values` to `order`, sorted stably by their `n` keys, which are below `bound`. Waits, and
/// returns the keys that occur as the ranks of a layout. A counting sort takes a digit at a time.
template <class... Options, class Exec>
MessageLayout group_by_rank(Context<Exec>& context, int64_t n, int const* keys, int64_t bound,
                            ListOrAll values, int64_t* order) {
  MessageLayout layout;
  if (n == 0) return layout;
  constexpr int digits = 1 << max_digit_bits;
  Scratch<int64_t, Exec> const offsets(context, digits + 1);
  auto const sort_by = [&](DigitOfKey const& digit, ListOrAll from, int64_t* to) {
    int64_t const rows = std::min<int64_t>(((bound - 1) >> digit.shift) + 1, digits);
    run_grouping<Options...>(context,
                             group_job(n, digit, from, rows, Contiguous<int64_t>{offsets.data()},
                                       Contiguous<int64_t>{to}),
                             Finding::unsorted);
  };
  char const* const reason = "Upsweep::wait for the counts of a plan";
  if (bound <= digits) {
    sort_by({keys, {}, 0}, values, order);
    int64_t starts[digits + 1];
    context.copy_to_host(starts, offsets.data(), (bound + 1) * sizeof(int64_t));
    context.wait(reason);
    for (int key = 0; key < bound; ++key) layout.add(key, starts[key + 1] - starts[key]);
    return layout;
  }

  Scratch<int64_t, Exec> const places(context, 2 * n);
  ListOrAll sorted;
  for (int pass = 0; (bound - 1) >> pass * max_digit_bits > 0; ++pass) {
    int64_t* const next = places.data() + pass % 2 * n;
    sort_by({keys, sorted, pass * max_digit_bits}, sorted, next);
    sorted = {next};
  }
  transform(pick_backend<Exec, 0, Options...>(), context, n, indexed(values, sorted),
            Contiguous<int64_t>{order});
  Scratch<MessageLayout::Message, Exec> const runs(context, std::min(n, bound));
  StartsRunOfKeys const starts_run{keys, sorted.list};
  layout.list.resize(await_value<int64_t>(context, [&](auto store) {
    run_selection<Options...>(context,
                              counted_by(plain_selection(n, Multiples<int64_t>{}, starts_run,
                                                         WriteRunOfKeys{starts_run, runs.data()}),
                                         store));
  }));
  context.copy_to_host(layout.list.data(), runs.data(),
                       layout.list.size() * sizeof(MessageLayout::Message));
  context.wait(reason);
  int64_t end = layout.items = n;
  for (auto run = layout.list.rbegin(); run != layout.list.rend(); ++run) {
    run->count = std::exchange(end, run->first) - run->first;
  }
  return layout;
}

/// An entry's rank. One that is dropped gets the key `ranks`, and a bad one the key after that.
template <class Source>
struct KeyOfRank {
  using value_type = int;
  Source source;
  ListOrAll picked;
  int ranks;
  bool drops;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int64_t k) const {
    auto const rank = source(picked(k));
    if (is_negative(rank)) return ranks + int(!drops);
    return is_below(rank, ranks) ? int(rank) : ranks + 1;
  }
};

/// The same for `n` entries whose ranks the caller gave, which are checked. Entry `k` has item
/// `picked(k)` of `ranks`. Those that are dropped come last in `order`, and are in no message.
template <class... Options, class Exec, class In>
MessageLayout group_by_given_rank(Call const& call, Context<Exec>& context, int size,
                                  Argument<In> const& ranks, int64_t n, ListOrAll picked,
                                  ListOrAll values, int64_t* order) {
  Scratch<int, Exec> const keys(context, n);
  auto source = source_of(ranks.value);
  transform(pick_backend<Exec, 0, Options...>(), context, n,
            KeyOfRank<decltype(source)>{source, picked, size, has<DropNegative, Options...>},
            Contiguous<int>{keys.data()});
  // So that the kernels are compiled once for all other options.
  using Backend = OptionOf<UsePortable, Options...>;
  MessageLayout layout =
      group_by_rank<Backend>(context, n, keys.data(), int64_t(size) + 2, values, order);
  if (layout.of(size + 1).count > 0) {
    require_valid<Backend>(call, context, ranks, keys_below<Options...>(size));
    call.fail(ranks.name(), " gave other items when it was read again: it must be pure");
  }
  if (int64_t const dropped = layout.of(size).count; dropped > 0) {
    layout.items -= dropped;
    layout.list.pop_back();
  }
  return layout;
}

}  // namespace Upsweep::Impl
