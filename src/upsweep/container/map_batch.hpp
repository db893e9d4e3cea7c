// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Where the keys of a sorted batch belong in a `SparseMap`. A group is the batch's entries with one
// key, and its head is the first of them.

#include <bit>
#include <upsweep/container/map_keys.hpp>
#include <upsweep/core/wide_search.hpp>

namespace Upsweep::Impl {

/// A thread can fold a group of so many entries alone.
inline constexpr int64_t short_group = 16;

/// Counts groups, and those whose key is new to the map.
struct KeyCounts {
  int64_t groups, fresh;

  KOKKOS_FUNCTION KeyCounts operator+(KeyCounts const& b) const {
    return {groups + b.groups, fresh + b.fresh};
  }
};

/// The position in the new map of an entry that was `located` in the old one, and which has so many
/// `fresh` keys up to its own.
KOKKOS_FORCEINLINE_FUNCTION int64_t new_place(int64_t located, int64_t fresh) {
  return fresh + (located < 0 ? ~located - 1 : located);
}

/// A byte of marks for each entry of a batch. Eight make a word, and the scan that numbers the
/// groups has only an item for each word.
struct BatchMarks {
  static constexpr int per_word = 8;
  enum Bit { head, fresh_head, in_long_group };
  std::uint64_t* words;
  KeyCounts* before;  // each word

  KOKKOS_FORCEINLINE_FUNCTION unsigned char& at(int64_t i) const {
    return reinterpret_cast<unsigned char*>(words)[i];
  }
  KOKKOS_FORCEINLINE_FUNCTION bool has(Bit bit, int64_t i) const { return (at(i) >> bit & 1) != 0; }

  KOKKOS_FORCEINLINE_FUNCTION static int64_t count(Bit bit, std::uint64_t word) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    return int64_t((word >> bit & ones) * ones >> 56);
  }

  /// The counts up to and with entry `i`.
  KOKKOS_FORCEINLINE_FUNCTION KeyCounts through(int64_t i) const {
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t const w = std::uint64_t(i) / per_word;
    std::uint64_t const word = words[w] << 8 * (per_word - 1 - (i & (per_word - 1)));
    return before[w] + KeyCounts{count(head, word), count(fresh_head, word)};
  }
};

/// In a long batch, one key in so many searches the whole map, and bounds the searches of the rest.
inline constexpr int64_t keys_per_sample = 128;
inline constexpr int64_t long_batch = 1 << 15;

/// How many of the `keys` go before `key`, which is known to be from `low` to `high`.
template <class Key>
KOKKOS_FORCEINLINE_FUNCTION int64_t rank_between(Key const* keys, int64_t low, int64_t high,
                                                 Key const& key) {
  return wide_partition_point(low, high, [&](int64_t i) { return Ascending<Key>{}(keys[i], key); });
}

template <class Key>
struct RankSamples {
  SortedKeys<Key> stored;
  Key const* batch;
  int64_t n;
  int64_t* ranks;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    Key const key = batch[Kokkos::min(s * keys_per_sample, n - 1)];
    ranks[s] = rank_between(stored.data, 0, stored.most, key);
  }
};

/// Locates and marks entry `i`. The last word is filled up with entries that have no mark.
template <class Key>
struct MarkBatch {
  SortedKeys<Key> stored;
  Key const* batch;
  int64_t n;
  int64_t const* ranks;  // null for a short batch
  int64_t* located;
  BatchMarks marks;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const {
    if (i >= n) {
      marks.at(i) = 0;
      return;
    }
    Ascending<Key> const less{};
    Key const key = batch[i];
    bool const is_head = (i == 0) | less(batch[i > 0 ? i - 1 : 0], key);
    bool const is_late =
        (i >= short_group) & !less(batch[i >= short_group ? i - short_group : 0], key);
    int64_t low = 0, high = stored.most;
    if (ranks != nullptr) {
      low = ranks[i / keys_per_sample];
      high = Kokkos::max(ranks[i / keys_per_sample + 1], low);
    }
    int64_t const at = rank_between(stored.data, low, high, key);
    bool const is_fresh = at == stored.most || less(key, stored.data[at]);
    located[i] = is_fresh ? ~at : at;
    marks.at(i) = static_cast<unsigned char>(int(is_head) << BatchMarks::head |
                                             int(is_head && is_fresh) << BatchMarks::fresh_head |
                                             int(is_late) << BatchMarks::in_long_group);
  }
};

/// What the host learns of a batch.
struct BatchSummary {
  KeyCounts counts = {0, 0};
  /// In the scan, the first word with a new key. In the end, the position of that key.
  int64_t first_fresh = INT64_MAX;
  bool has_long_group = false;

  KOKKOS_FUNCTION BatchSummary operator+(BatchSummary const& b) const {
    return {counts + b.counts, Kokkos::min(first_fresh, b.first_fresh),
            has_long_group || b.has_long_group};
  }
};

/// The source, the sink and the total of the exclusive scan over the words.
struct SumMarks {
  using value_type = BatchSummary;
  BatchMarks marks;
  int64_t const* located;
  Store<BatchSummary> store;

  KOKKOS_FORCEINLINE_FUNCTION BatchSummary operator()(int64_t w) const {
    std::uint64_t const word = marks.words[w];
    int64_t const fresh = BatchMarks::count(BatchMarks::fresh_head, word);
    return {{BatchMarks::count(BatchMarks::head, word), fresh},
            fresh > 0 ? w : INT64_MAX,
            BatchMarks::count(BatchMarks::in_long_group, word) > 0};
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t w, BatchSummary const& earlier) const {
    marks.before[w] = earlier.counts;
  }

  KOKKOS_FUNCTION void operator()(BatchSummary all) const {
    if (all.counts.fresh > 0) {
      int64_t i = all.first_fresh * BatchMarks::per_word;
      while (!marks.has(BatchMarks::fresh_head, i)) ++i;
      all.first_fresh = ~located[i];
    }
    store(all);
  }
};

/// Queues `body(i)` for each `i` below `n`. On the host, few stay on the calling thread.
template <class... Options, class Exec, class Body>
void for_each_entry(char const* label, Exec const& exec, int64_t n, Body const& body) {
  if constexpr (std::is_same_v<decltype(pick_backend<Exec, 0, Options...>()), HostBackend>) {
    Body const own = uncounted(body);
    run_ranges(label, exec, n, HostTuning::indexed_items, [&](int64_t i, int64_t end) {
      for (; i < end; ++i) own(i);
    });
  } else {
    for_each_index(label, exec, n, body);
  }
}

/// Writes where each of `n > 0` sorted keys is among those `stored`, as `locate` gives it, and
/// their marks. Waits.
template <class... Options, class Exec, class Key>
BatchSummary locate_batch(Context<Exec>& context, SortedKeys<Key> const& stored, Key const* batch,
                          int64_t n, int64_t* located, BatchMarks const& marks) {
  int64_t const words = ceil_div(n, BatchMarks::per_word);
  int64_t const samples = n >= long_batch ? ceil_div(n, keys_per_sample) + 1 : 0;
  Scratch<int64_t, Exec> const ranks(context, samples);
  if (samples > 0) {
    for_each_entry<Options...>("Upsweep::locate samples of a batch", context.exec(), samples,
                               RankSamples<Key>{stored, batch, n, ranks.data()});
  }
  for_each_entry<Options...>(
      "Upsweep::locate a batch", context.exec(), words * BatchMarks::per_word,
      MarkBatch<Key>{stored, batch, n, samples > 0 ? ranks.data() : nullptr, located, marks});
  return await_value<BatchSummary>(context, [&](auto store) {
    SumMarks const sum{marks, located, store};
    run_job<Options...>(
        context, scan_job(words, sum, sum, Sum{}, Maybe<BatchSummary>{BatchSummary{}}, false, sum));
  });
}

}  // namespace Upsweep::Impl
