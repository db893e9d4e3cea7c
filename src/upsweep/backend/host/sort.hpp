// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A stable radix sort. One pass over memory splits the entries by their most significant digit into
// buckets that fit in cache, and each bucket is then sorted there by one thread. A bucket that is
// still too large is split again. Leading bits in which no two keys differ are skipped.

#include <upsweep/backend/host/prefetch.hpp>
#include <upsweep/backend/host/small_sort.hpp>
#include <upsweep/backend/host/threads.hpp>

namespace Upsweep::Impl {

template <class Exec, class Job>
class BucketSort {
  using Packed = PackedEntry<typename Job::Key, typename Job::Value>;
  using Small = SmallSort<Packed, typename Job::Order>;
  using Ordinal = typename Job::Order::Ordinal;
  static constexpr int max_bins = Small::max_bins;

 public:
  BucketSort(Context<Exec>& context, Job const& job)
      : exec_(context.exec()),
        job_(job),
        workers_(workers_for(exec_, job.n / Small::capacity)),
        spare_(context, job.n),
        table_(context, workers_ > 1 ? workers_ * max_bins : 0) {}

  int workers() const { return workers_; }

  /// Sorts a range on so many threads. Several threads may each sort one alone.
  // NOLINTNEXTLINE(misc-no-recursion): each level uses up bits
  void sort(int64_t first, int64_t n, int parts) const {
    std::uint64_t const varying = survey(first, n, parts);
    if (varying == 0) return;
    if (n <= Small::capacity) {
      for (int64_t i = first; i < first + n; ++i) spare_.data()[i] = Packed::pack(job_.entries(i));
      return sort_small(first, n, varying);
    }
    int const top = int(std::bit_width(varying));
    // Buckets should fill about half the cache.
    int const wanted = int(std::bit_width(std::uint64_t(2 * n - 1) / Small::capacity));
    int const bits = std::min(std::clamp(wanted, 6, +HostTuning::sort_digit_bits), top);
    int const bins = 1 << bits;
    std::uint64_t const rest = varying & ((std::uint64_t(1) << (top - bits)) - 1);
    int64_t starts[max_bins + 1];
    split(first, n, parts, top - bits, bins, starts);

    // A bucket so large that one thread would finish it long after the others is shared by all.
    auto const is_shared = [&](int64_t size) {
      return parts > 1 && size > std::max<int64_t>(n / (2 * parts), 4 * Small::capacity);
    };
    auto const finish = [&](int d, int threads) {  // NOLINT(misc-no-recursion)
      int64_t const size = starts[d + 1] - starts[d];
      if (size <= Small::capacity) return sort_small(starts[d], size, rest);
      in_parts(starts[d], size, threads,
               [&](int, int64_t begin, int64_t end) { unpack(job_, spare_.data(), begin, end); });
      if (rest != 0) sort(starts[d], size, threads);
    };
    std::atomic<int> next = 0;
    run_workers("Upsweep::host::radix sort", exec_, parts, [&] {  // NOLINT(misc-no-recursion)
      for (int d = next++; d < bins; d = next++) {
        if (!is_shared(starts[d + 1] - starts[d])) finish(d, 1);
      }
    });
    for (int d = 0; d < bins; ++d) {
      if (is_shared(starts[d + 1] - starts[d])) finish(d, parts);
    }
  }

 private:
  /// Calls `work(part, begin, end)` on even parts of a range, each of which may get a thread.
  template <class Work>
  void in_parts(int64_t first, int64_t n, int parts, Work const& work) const {
    run_parts("Upsweep::host::radix sort", exec_, parts, [&](int part) {
      work(part, first + n * part / parts, first + n * (part + 1) / parts);
    });
  }

  /// The bits in which the keys differ; none if they are in order already.
  std::uint64_t survey(int64_t first, int64_t n, int parts) const {
    std::atomic<std::uint64_t> varying = 0;
    std::atomic<bool> unsorted = false;
    in_parts(first + 1, n - 1, parts, [&](int, int64_t begin, int64_t end) {
      Job const job = job_;
      Ordinal changes = 0;
      Ordinal descents = 0;
      for (int64_t i = begin; i < end; ++i) {
        Ordinal const a = job.order.ordinal(job.entries.keys(i - 1));
        Ordinal const b = job.order.ordinal(job.entries.keys(i));
        changes |= a ^ b;
        descents |= Ordinal(b < a);
      }
      varying |= changes;
      if (descents != 0) unsorted = true;
    });
    return unsorted ? varying.load() : 0;
  }

  static void unpack(Job const job, Packed const* __restrict spare, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) job.entries(i, spare[i].unpack());
  }

  /// Sorts a range of the spare entries back into the job's.
  [[gnu::noinline]] void sort_small(int64_t first, int64_t n, std::uint64_t varying) const {
    Packed other[Small::capacity];
    Small::sort(spare_.data() + first, other, int(n), job_.order, varying);
    unpack(job_, spare_.data(), first, first + n);
  }

  /// Moves a range to the spare entries, in the order of one digit, whose `starts` it writes.
  [[gnu::noinline]] void split(int64_t first, int64_t n, int parts, int shift, int bins,
                               int64_t* starts) const {
    int64_t own[max_bins];
    int64_t* const table = parts > 1 ? table_.data() : own;
    auto const digit = [order = job_.order, shift, bins](auto const& key) {
      return int(order.ordinal(key) >> shift) & (bins - 1);
    };
    in_parts(first, n, parts, [&](int part, int64_t begin, int64_t end) {
      int64_t* const counts = table + part * max_bins;
      std::fill_n(counts, bins, 0);
      count(job_, digit, counts, begin, end);
    });
    int64_t sum = first;
    for (int d = 0; d < bins; ++d) {
      starts[d] = sum;
      for (int part = 0; part < parts; ++part)
        sum += std::exchange(table[part * max_bins + d], sum);
    }
    starts[bins] = sum;
    in_parts(first, n, parts, [&](int part, int64_t begin, int64_t end) {
      place(job_, digit, table + part * max_bins, spare_.data(), begin, end);
    });
  }

  template <class Digit>
  static void count(Job const job, Digit const digit, int64_t* __restrict counts, int64_t begin,
                    int64_t end) {
    for (int64_t i = begin; i < end; ++i) ++counts[digit(job.entries.keys(i))];
  }

  template <class Digit>
  static void place(Job const job, Digit const digit, int64_t* __restrict next,
                    Packed* __restrict spare, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      auto const entry = job.entries(i);
      Packed* const to = spare + next[digit(entry.key)]++;
      prefetch_for_write(to);
      *to = Packed::pack(entry);
    }
  }

  Exec const& exec_;
  Job job_;
  int workers_;
  Scratch<Packed, Exec> spare_;
  Scratch<int64_t, Exec> table_;
};

template <class Exec, RadixJob Job>
void sort_kernel(HostBackend, Context<Exec>& context, Job const& job) {
  BucketSort<Exec, Job> const sort(context, job);
  if (!context.is_dry()) sort.sort(0, job.n, sort.workers());
}

}  // namespace Upsweep::Impl
