// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A fold by key without atomics. Where the order cannot matter and rows are few, each thread folds
// its part of the input into rows of its own, and these are then combined. Otherwise each thread
// owns a range of the rows, and goes through the input in order. It skips each block of the input
// whose keys lie outside its range, so keys that are nearly in order are read about once.

#include <upsweep/backend/host/threads.hpp>
#include <upsweep/backend/jobs/fold.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

// Jobs go by value here, so that a store cannot change them.

template <class Job>
void fold_in_any_order(Job const job, int64_t begin, int64_t end) {
  auto const visit = [&](int64_t i) {
    if (auto const row = int64_t(job.keys(i)); job.is_row(row)) job.fold(i, row);
  };
  // Folds into one row wait for each other, and neighbours often have the same key. So the four
  // quarters take turns.
  int64_t const quarter = (end - begin) / 4;
  for (int64_t i = begin; i < begin + quarter; ++i) {
    for (int k = 0; k < 4; ++k) visit(i + k * quarter);
  }
  for (int64_t i = begin + 4 * quarter; i < end; ++i) visit(i);
}

template <class Exec, class Job>
void fold_into_copies(Context<Exec>& context, Job const& job, int parts) {
  using T = ValueOf<decltype(job.out)>;
  // Padding keeps the copies in different cache lines.
  int64_t const pitch = (job.rows | 15) + 17;
  Scratch<T, Exec> const copies(context, (parts - 1) * pitch);
  run_parts("Upsweep::host::fold by key", context.exec(), parts, [&](int part) {
    int64_t const begin = job.n * part / parts;
    int64_t const end = job.n * (part + 1) / parts;
    if (part == parts - 1) return fold_in_any_order(job, begin, end);
    Contiguous<T> const own{copies.data() + part * pitch};
    std::fill_n(own.data, job.rows, identity<T>(job.op));
    fold_in_any_order(fold_job(job.n, job.in, job.keys, job.rows, own, job.op), begin, end);
  });
  run_ranges("Upsweep::host::combine folds", context.exec(), job.rows, HostTuning::tile_items<T>,
             [&](int64_t begin, int64_t end) {
               auto const out = job.out;
               for (int part = 0; part < parts - 1; ++part) {
                 T const* const copy = copies.data() + part * pitch;
                 for (int64_t r = begin; r < end; ++r) out(r, job.op(out(r), copy[r]));
               }
             });
}

/// The lowest and the highest key of a block of the input, or the rows of a thread.
struct KeyRange {
  int64_t low, high;
};

inline constexpr int fold_block_items = 512;

template <class Keys>
KeyRange range_of_keys(Keys const keys, int64_t begin, int64_t end) {
  auto low = keys(begin);
  auto high = low;
  for (int64_t i = begin; i < end; ++i) {
    low = std::min(low, keys(i));
    high = std::max(high, keys(i));
  }
  auto const as_row = [](auto key) { return is_below(INT64_MAX, key) ? INT64_MAX : int64_t(key); };
  return {as_row(low), as_row(high)};
}

template <class Job>
void fold_own_rows(Job const job, KeyRange const* blocks, KeyRange const own) {
  for (int64_t first = 0; first < job.n; first += fold_block_items, ++blocks) {
    if (blocks->high < own.low || blocks->low > own.high) continue;
    int const count = int(std::min<int64_t>(job.n - first, fold_block_items));
    if (blocks->low >= own.low && blocks->high <= own.high) {
      for (int64_t i = first; i < first + count; ++i) job.fold(i, int64_t(job.keys(i)));
      continue;
    }
    // A branch for each item would be a coin toss.
    int places[fold_block_items];
    int found = 0;
    for (int j = 0; j < count; ++j) {
      places[found] = j;
      found += std::uint64_t(job.keys(first + j)) - own.low <= std::uint64_t(own.high - own.low);
    }
    for (int k = 0; k < found; ++k) {
      job.fold(first + places[k], int64_t(job.keys(first + places[k])));
    }
  }
}

template <class Exec, class Job>
void fold_by_owners(Context<Exec>& context, Job const& job, int parts) {
  int64_t const count = ceil_div(job.n, fold_block_items);
  Scratch<KeyRange, Exec> const scratch(context, count);
  KeyRange* const blocks = scratch.data();
  run_ranges("Upsweep::host::ranges of keys", context.exec(), count,
             HostTuning::tile_items<int> / fold_block_items, [&](int64_t block, int64_t end) {
               for (; block < end; ++block) {
                 blocks[block] = range_of_keys(job.keys, block * fold_block_items,
                                               std::min(job.n, (block + 1) * fold_block_items));
               }
             });
  KeyRange all{job.rows, -1};
  for (int64_t b = 0; b < count; ++b) {
    all = {std::min(all.low, blocks[b].low), std::max(all.high, blocks[b].high)};
  }
  all = {std::max<int64_t>(all.low, 0), std::min(all.high, job.rows - 1)};
  // With fewer rows each, threads would fight over cache lines.
  int64_t const share = std::max<int64_t>((all.high - all.low) / parts + 1, 512);
  if (all.high < all.low) return;
  run_parts("Upsweep::host::fold by key", context.exec(), int((all.high - all.low) / share + 1),
            [&](int part) {
              int64_t const low = all.low + part * share;
              fold_own_rows(job, blocks, {low, std::min(low + share - 1, all.high)});
            });
}

template <class Exec, class Job>
void fold_kernel(HostBackend, Context<Exec>& context, Job const& job) {
  int const parts = workers_for(context.exec(), job.n / HostTuning::indexed_items);
  if constexpr (Job::is_atomic) {
    if (parts == 1 || job.rows <= job.n / parts) return fold_into_copies(context, job, parts);
  }
  fold_by_owners(context, job, parts);
}

}  // namespace Upsweep::Impl
