// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Grouping in two kernels, with no atomics between blocks. A bucket is a range of rows. The first
// kernel sorts each tile of the input by bucket, and tables where each bucket's piece of it starts.
// The second gives a block a bucket: a column of the table says where its items are, and how many
// come before them. Neither kernel needs a scan across blocks, and both keep the input's order.
//
// A large input may have buckets that would keep one block busy for long. The second kernel only
// cuts those into parts. A third counts each part's rows, and a fourth places its items.

#include <cmath>
#include <upsweep/backend/gpu/bucket_reader.hpp>
#include <upsweep/backend/gpu/keys.hpp>
#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/jobs/group.hpp>

namespace Upsweep::Impl {

template <class Keys>
__global__ void __launch_bounds__(GpuTuning::threads)
    sort_tiles_by_bucket(Keys const keys, int const n, int const rows, Buckets const buckets,
                         int* const listed_parts) {
  using Batch = BlockCountingSort::Batch;
  int const first = int(block_index()) * buckets.tile_items;
  auto const read = [&](Batch const& places, Batch& digits, Batch& items) {
#pragma unroll
    for (int k = 0; k < BlockCountingSort::batch; ++k) items[k] = first + places[k];
    load_rows_at(keys, items, rows, digits);
#pragma unroll
    for (int k = 0; k < BlockCountingSort::batch; ++k) {
      items[k] = places[k] << buckets.row_bits | buckets.row_in_bucket(digits[k]);
      digits[k] >>= buckets.row_bits;
    }
  };
  int* const starts = buckets.starts_in(int(block_index()));
  BlockCountingSort const sort(0, min(n - first, buckets.tile_items), buckets.count);
  sort.count(read, [](int) {});
  int const end = sort.scan(
      first, [](int) { return BlockCountingSort::Others{}; },
      [&](int bucket, int start) { starts[bucket] = start; });
  if (thread_index() == 0) starts[buckets.count] = end;
  if (thread_index() == 0 && block_index() == 0) *listed_parts = 0;
  sort.place(read, [&](int at, int item) { buckets.items[at] = item; });
}

/// Part `index` of `count` of the items of a block's rows.
struct BucketPart {
  int first_row, index, count;
};

/// A bucket with more rows than a block has counters is shared by several, which all read it whole.
struct BucketWork {
  int block_rows;
  /// A bucket of more than twice so many items is cut into parts of about so many.
  int part_items;
  int* listed;
  BucketPart* parts;
  int* counts;

  /// A part's count of each row, and then of the bucket's earlier rows.
  __device__ int* counts_of(int part) const { return counts + part * (block_rows + 1); }

  __device__ void list_parts(int first_row, int items) const {
    if (thread_index() > 0) return;
    int const count = (items + part_items - 1) / part_items;
    BucketPart* const own = parts + fetch_add_relaxed(listed, count);
    for (int k = 0; k < count; ++k) own[k] = {first_row, k, count};
  }

  /// What the other parts of the same rows have counted in a column.
  __device__ BlockCountingSort::Others others_of(int part, int column) const {
    BlockCountingSort::Others others;
    BucketPart const own = parts[part];
#pragma unroll 8
    for (int k = 0; k < own.count; ++k) {
      int const count = counts_of(part - own.index + k)[column];
      others.before += k < own.index ? count : 0;
      others.after += k > own.index ? count : 0;
    }
    return others;
  }
};

enum class BucketStep { whole, count_part, place_part };

template <BucketStep Step, class Job>
__global__ void __launch_bounds__(GpuTuning::threads)
    sort_buckets_by_row(Job const job, Buckets const buckets, BucketWork const work) {
  constexpr bool is_whole = Step == BucketStep::whole;
  UPSWEEP_IMPL_SHARED(pieces, BucketPieces);
  auto const block = int(block_index());
  if (!is_whole && block >= *work.listed) return;
  BucketPart const part = is_whole ? BucketPart{block * work.block_rows, 0, 1} : work.parts[block];
  int before = 0;
  int const size = pieces.find(buckets, part.first_row >> buckets.row_bits, before);
  if (is_whole && size > 2 * work.part_items) return work.list_parts(part.first_row, size);

  int const rows = min(work.block_rows, int(job.rows) - part.first_row);
  int const first = part.index * work.part_items;
  BlockCountingSort const sort(first, is_whole ? size : min(first + work.part_items, size), rows);
  BucketReader const read{buckets, pieces, buckets.row_in_bucket(part.first_row)};
  int earlier = 0;
  sort.count(read, [&](int digit) { earlier += int(digit == BucketReader::earlier); });
  if constexpr (Step == BucketStep::count_part) {
    sort.write_counts(work.counts_of(block));
    earlier = block_sum(earlier).all;
    if (thread_index() == 0) work.counts_of(block)[rows] = earlier;
  } else {
    auto const others_of = [&](int column) {
      return is_whole ? BlockCountingSort::Others{} : work.others_of(block, column);
    };
    auto const others = others_of(rows);
    auto const put_offset = [&](int row, int start) {
      if (part.index == 0) job.offsets(part.first_row + row, start);
    };
    int const end = sort.scan(block_sum(before + earlier).all + others.before + others.after,
                              others_of, put_offset);
    if (thread_index() == 0 && part.first_row + rows == job.rows) put_offset(rows, end);
    if constexpr (Job::fills) {
      sort.place(read, [&](int at, int item) { job.content(at, job.values(item)); });
    }
  }
}

/// With few rows for the items, too few blocks would have a bucket.
template <class Job>
bool suits_buckets(Job const& job) {
  return job.n <= GpuTuning::bucket_most_items && job.rows <= GpuTuning::bucket_most_items &&
         job.n <= job.rows * GpuTuning::bucket_mean_row;
}

template <class Job>
void group_by_buckets(Context<GpuSpace>& context, Job const& job) {
  constexpr int64_t digits = GpuTuning::counting_digits;
  // So many tiles and buckets make a table that is a fraction of the input.
  auto const parts = std::clamp<int64_t>(int64_t(std::sqrt(double(job.n)) / GpuTuning::bucket_root),
                                         1, GpuTuning::bucket_tiles);
  int64_t const wanted = std::min(std::max(parts, ceil_div(job.rows, digits)), digits);
  Buckets buckets{};
  buckets.row_bits = int(std::bit_width(std::uint64_t(ceil_div(job.rows, wanted) - 1)));
  buckets.count = int(ceil_div(job.rows, int64_t(1) << buckets.row_bits));
  buckets.tile_items = int(ceil_div(job.n, parts * GpuTuning::threads)) * GpuTuning::threads;
  buckets.tiles = int(ceil_div(job.n, buckets.tile_items));
  // A bucket that is cut has more than four times the mean, so the parts are under 3/4 of
  // the blocks. Each has three numbers, and a count for each of a block's rows and one more.
  bool const cuts = job.n >= tuning_row.min_cut_bucket_items;
  int64_t const most_parts = cuts ? std::max(digits, job.rows / digits) : 0;
  // These sizes only grow with the job, so scratch that has served one serves all smaller ones.
  int64_t const table = parts * (wanted + 1);
  Scratch<int, GpuSpace> const scratch(context,
                                       1 + job.n + table + 4 * most_parts + (cuts ? job.rows : 0));
  if (context.is_dry()) return;
  buckets.items = scratch.data();
  buckets.table = buckets.items + job.n;
  int* const listed = buckets.table + table;
  BucketWork const work{std::min(1 << buckets.row_bits, int(digits)),
                        int(cuts ? 2 * ceil_div(job.n, buckets.count) : job.n), listed,
                        reinterpret_cast<BucketPart*>(listed + 1), listed + 1 + 3 * most_parts};

  auto const& exec = context.exec();
  int64_t const blocks = ceil_div(job.rows, work.block_rows);
  launch("Upsweep::gpu::sort tiles by bucket", exec, sort_tiles_by_bucket<decltype(job.keys)>,
         buckets.tiles, job.keys, int(job.n), int(job.rows), buckets, listed);
  launch("Upsweep::gpu::sort buckets by row", exec, sort_buckets_by_row<BucketStep::whole, Job>,
         blocks, job, buckets, work);
  if (!cuts) return;
  launch("Upsweep::gpu::count parts of buckets", exec,
         sort_buckets_by_row<BucketStep::count_part, Job>, blocks, job, buckets, work);
  launch("Upsweep::gpu::place parts of buckets", exec,
         sort_buckets_by_row<BucketStep::place_part, Job>, blocks, job, buckets, work);
}

}  // namespace Upsweep::Impl
