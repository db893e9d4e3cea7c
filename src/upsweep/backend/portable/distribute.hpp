// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// One pass of a stable radix sort. Each thread counts the digits in a chunk of the input. A scan of
// the counts, by digit and then by chunk, gives the place where each chunk's items of each digit
// start. Each thread then moves its chunk's items there, in order.

#include <upsweep/backend/jobs/distribute.hpp>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/backend/portable/scan.hpp>

namespace Upsweep::Impl {

/// Counts the digits of one chunk or, with `Places`, moves its items.
template <bool Places, class Job>
struct WalkChunk {
  Job job;
  DigitTable table;

  KOKKOS_FUNCTION void operator()(int64_t chunk) const {
    for (int digit = 0; !Places && digit < 1 << job.bits; ++digit) table(digit, chunk) = 0;
    int64_t const end = Kokkos::min((chunk + 1) * table.chunk_items, job.size());
    for (int64_t i = chunk * table.chunk_items; i < end; ++i) {
      auto const item = job.in(i);
      int const digit = job.digit(item);
      if (digit < 0) continue;
      [[maybe_unused]] int64_t const position = table(digit, chunk)++;
      if constexpr (Places) job.out(position, item);
    }
  }
};

template <class Backend>
constexpr int64_t digit_chunk_items(Backend) {
  return 2048;
}

template <bool Places, class Backend, class Exec, class Job>
void walk_chunks(Backend, Exec const& exec, Job const& job, DigitTable const& table) {
  for_each_index(Places ? "Upsweep::portable::place digits" : "Upsweep::portable::count digits",
                 exec, table.chunks, WalkChunk<Places, Job>{job, table});
}

/// Runs such passes over at most `n > 0` items, and owns their table of counts.
template <class Backend, class Exec>
class Distributor {
 public:
  Distributor(Backend backend, Context<Exec>& context, int64_t n)
      : context_(context),
        cells_(context, (ceil_div(n, digit_chunk_items(backend)) << max_digit_bits) + 1),
        table_{digit_chunk_items(backend), ceil_div(n, digit_chunk_items(backend)), cells_.data()} {
  }

  /// `*kept`, if given, gets the number of items that are not dropped.
  template <class Job>
  void count(Job const& job, int64_t* kept = nullptr) const {
    if (!context_.is_dry()) walk_chunks<false>(Backend{}, context_.exec(), job, table_);
    int64_t const cells = table_.chunks << job.bits;
    scan_kernel(Backend{}, context_,
                scan_job(cells, Contiguous<int64_t const>{table_.cells},
                         Contiguous<int64_t>{table_.cells}, Sum{}, Maybe<int64_t>{}, false,
                         Store<int64_t>{kept ? kept : table_.cells + cells}));
  }

  /// Between a `count` without `kept` and `place`: where each digit starts, and then where the last
  /// one ends.
  Strided<int64_t const> starts() const { return {table_.cells, table_.chunks}; }

  template <class Job>
  void place(Job const& job) const {
    if (!context_.is_dry()) walk_chunks<true>(Backend{}, context_.exec(), job, table_);
  }

 private:
  Context<Exec>& context_;
  Scratch<int64_t, Exec> cells_;
  DigitTable table_;
};

}  // namespace Upsweep::Impl
