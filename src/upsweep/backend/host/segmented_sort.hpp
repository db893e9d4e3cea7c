// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A thread sorts the segments that start in its share of the items, each by the method that suits
// its length. The few that would keep one thread busy for long are then sorted by all.

#include <upsweep/backend/host/merge.hpp>
#include <upsweep/backend/host/sort.hpp>
#include <upsweep/backend/host/vector.hpp>
#include <upsweep/backend/jobs/segmented_sort.hpp>
#include <upsweep/backend/portable/sort.hpp>

namespace Upsweep::Impl {

template <class Job>
using WholeSort = SortJob<typename Job::Key, typename Job::Value, typename Job::Order>;

template <class Exec, class Job>
class SegmentsByRadix {
  using Packed = PackedEntry<typename Job::Key, typename Job::Value>;
  using Small = SmallSort<Packed, typename Job::Order>;
  using Ordinal = typename Job::Order::Ordinal;

 public:
  SegmentsByRadix(Context<Exec>& context, Job const& job) : job_(job), large_(context, job) {}

  void sort_alone(int64_t first, int64_t n) const {
    if (n > Small::capacity / 2) return large_.sort(first, n, 1);
    auto const entries = from_index(job_.entries, first);
    if (n <= HostTuning::ranked_items) return rank(entries, int(n), job_.order);
    sort_in_cache(entries, int(n), job_.order);
  }

  void sort_together(int64_t first, int64_t n) const { large_.sort(first, n, large_.workers()); }

 private:
  /// Finds each entry's place by counting, which fills vectors and has no branch to mispredict.
  static void rank(typename Job::Arrays const entries, int n, typename Job::Order const order) {
    using Word = std::conditional_t<sizeof(Ordinal) <= 4, int, int64_t>;
    constexpr int bytes = std::min(HostTuning::vector_bytes, 32), lanes = bytes / sizeof(Word);
    constexpr auto sign = std::make_unsigned_t<Word>(1) << (8 * sizeof(Word) - 1);
    using V = typename VectorOf<Word, bytes>::type;
    Packed held[HostTuning::ranked_items];
    Word words[HostTuning::ranked_items + lanes], ranks[HostTuning::ranked_items];
    for (int i = 0; i < n; ++i) {
      held[i] = Packed::pack(entries(i));
      words[i] = Word(order.ordinal(entries.keys(i)) ^ sign);
    }
    std::fill_n(words + n, lanes, 0);
    V places;
    for (int k = 0; k < lanes; ++k) places[k] = k;
    for (int first = 0; first < n; first += lanes, places += lanes) {
      V own, counts{}, other{};
      std::memcpy(&own, words + first, bytes);
      // A comparison that holds is -1.
      for (int j = 0; j < n; ++j, other += 1) {
        V const word = V{} + words[j];
        counts -= V(word < own) | (V(word == own) & V(other < places));
      }
      std::memcpy(ranks + first, &counts, bytes);
    }
    for (int i = 0; i < n; ++i) entries(ranks[i], held[i].unpack());
  }

  [[gnu::noinline]] static void sort_in_cache(typename Job::Arrays const entries, int n,
                                              typename Job::Order const order) {
    Packed held[Small::capacity];
    Ordinal const first = order.ordinal(entries.keys(0));
    Ordinal varying = 0;
    for (int i = 0; i < n; ++i) {
      held[i] = Packed::pack(entries(i));
      varying |= order.ordinal(entries.keys(i)) ^ first;
    }
    Small::sort(held, held + n, n, order, varying);
    for (int i = 0; i < n; ++i) entries(i, held[i].unpack());
  }

  Job const& job_;
  BucketSort<Exec, WholeSort<Job>> large_;
};

template <class Exec, class Job>
class SegmentsByMerging {
 public:
  SegmentsByMerging(Context<Exec>& context, Job const& job)
      : context_(context), job_(job), spare_(context, job.n) {}

  void sort_alone(int64_t first, int64_t n) const {
    auto const sorted = run_merge_passes(part(first, n), from_index(spare_.arrays(), first), n,
                                         [](auto const& pass) { pass(0); });
    if (sorted.keys.data == job_.entries.keys.data + first) return;
    for (int64_t i = 0; i < n; ++i) job_.entries(first + i, sorted(i));
  }

  void sort_together(int64_t first, int64_t n) const {
    sort_by_merging(HostBackend{}, context_, part(first, n), from_index(spare_.arrays(), first));
  }

 private:
  WholeSort<Job> part(int64_t first, int64_t n) const {
    return {n, from_index(job_.entries, first), job_.order};
  }

  Context<Exec>& context_;
  Job const& job_;
  SpareEntries<typename Job::Key, typename Job::Value, Exec> spare_;
};

template <class Exec, class Job>
void segmented_sort_kernel(HostBackend, Context<Exec>& context, Job const& given) {
  Job const job = uncounted(given);
  std::conditional_t<RadixJob<Job>, SegmentsByRadix<Exec, Job>, SegmentsByMerging<Exec, Job>> const
      sorter(context, job);
  if (context.is_dry()) return;
  auto const& bounds = job.bounds;
  constexpr int64_t grain = HostTuning::indexed_items;
  int64_t const shared = std::max<int64_t>(job.n / (2 * context.exec().concurrency()), 32 * grain);
  auto const first_from = [&](int64_t item) {
    return partition_point(0, bounds.count, [&](int64_t s) { return bounds(s) < item; });
  };
  run_ranges("Upsweep::host::sort segments", context.exec(), job.n, grain,
             [&](int64_t begin, int64_t end) {
               for (int64_t s = first_from(begin); s < bounds.count && bounds(s) < end; ++s) {
                 int64_t const n = bounds(s + 1) - bounds(s);
                 if (n > 1 && n < shared && !bounds.is_gap(s)) sorter.sort_alone(bounds(s), n);
               }
             });
  // A segment of that length holds a multiple of it.
  for (int64_t item = 0; item < job.n; item += shared) {
    int64_t const s = bounds.segment_at(item);
    if (s < 0 || s == bounds.count || bounds.is_gap(s) || item - bounds(s) >= shared) continue;
    int64_t const n = bounds(s + 1) - bounds(s);
    if (n >= shared) sorter.sort_together(bounds(s), n);
  }
}

}  // namespace Upsweep::Impl
