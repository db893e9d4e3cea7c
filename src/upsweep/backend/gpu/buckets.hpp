#pragma once

// Grouping in two kernels, with no atomics between blocks. A bucket is a range of rows. The first
// kernel sorts each tile of the input by bucket, and tables where each bucket's piece of it starts.
// The second gives a block a bucket: a column of the table says where its items are, and how many
// come before them. Neither kernel needs a scan across blocks, and both keep the input's order.

#include <cmath>
#include <upsweep/backend/gpu/block_sort.hpp>
#include <upsweep/backend/gpu/keys.hpp>
#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/jobs/group.hpp>

namespace Upsweep::Impl {

struct Buckets {
  /// A bucket has `1 << row_bits` rows.
  int row_bits;
  int count;
  int tile_items, tiles;
  /// The tiles in the order of their buckets. An item is its place in the tile, above `row_bits`
  /// bits for its row in the bucket.
  int* items;
  int* table;

  /// Where each bucket starts in a tile, and where the last one ends.
  __device__ int* starts_in(int tile) const { return table + tile * (count + 1); }
  __device__ int row_in_bucket(int bits) const { return bits & ((1 << row_bits) - 1); }
};

template <class Keys>
__global__ void __launch_bounds__(GpuTuning::threads)
    sort_tiles_by_bucket(Keys const keys, int const n, int const rows, Buckets const buckets) {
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
  BlockCountingSort const sort(min(n - first, buckets.tile_items), buckets.count);
  sort.count(read, [](int) {});
  int const end = sort.scan(first, [&](int bucket, int start) { starts[bucket] = start; });
  if (thread_index() == 0) starts[buckets.count] = end;
  sort.place(read, [&](int at, int item) { buckets.items[at] = item; });
}

/// The pieces of one bucket, as one sequence.
struct BucketPieces {
  /// Where each tile's piece ends in that sequence, and how far from there it lies in `items`.
  int ends[GpuTuning::bucket_tiles], shifts[GpuTuning::bucket_tiles];
};

/// Reads a bucket for `BlockCountingSort`. A digit is a row, counted from the block's first. The
/// rows of earlier blocks are `earlier`, and those of later ones -1.
struct BucketReader {
  using Batch = BlockCountingSort::Batch;
  static constexpr int earlier = -2;
  Buckets const& buckets;
  BucketPieces const& pieces;
  int first_row;
  int tile = 0, end = 0, shift = 0;

  __device__ __forceinline__ void operator()(Batch const& places, Batch& digits, Batch& items) {
#pragma unroll
    for (int k = 0; k < BlockCountingSort::batch; ++k) {
      if (places[k] >= end) find_piece(places[k]);
      digits[k] = buckets.items[places[k] + shift];
      items[k] = tile * buckets.tile_items;
    }
#pragma unroll
    for (int k = 0; k < BlockCountingSort::batch; ++k) {
      items[k] += digits[k] >> buckets.row_bits;
      int const row = buckets.row_in_bucket(digits[k]) - first_row;
      digits[k] = row < 0 ? earlier : row < GpuTuning::counting_digits ? row : -1;
    }
  }

  __device__ __forceinline__ void find_piece(int place) {
    for (int last = buckets.tiles - 1; tile < last;) {
      int const middle = (tile + last) >> 1;
      if (pieces.ends[middle] > place) {
        last = middle;
      } else {
        tile = middle + 1;
      }
    }
    end = pieces.ends[tile];
    shift = pieces.shifts[tile];
  }
};

/// A bucket with more rows than a block has counters is shared by several, which all read it whole.
template <class Job>
__global__ void __launch_bounds__(GpuTuning::threads)
    sort_buckets_by_row(Job const job, Buckets const buckets, int const block_rows) {
  UPSWEEP_IMPL_SHARED(pieces, BucketPieces);
  int const first_row = int(block_index()) * block_rows;
  int const bucket = first_row >> buckets.row_bits;
  int size = 0, before = 0;
  for (int first = 0; first < buckets.tiles; first += GpuTuning::threads) {
    int const tile = first + int(thread_index());
    int const begin = tile < buckets.tiles ? buckets.starts_in(tile)[bucket] : 0;
    int const end = tile < buckets.tiles ? buckets.starts_in(tile)[bucket + 1] : 0;
    BlockSum const sum = block_sum(end - begin);
    if (tile < buckets.tiles) {
      before += begin - tile * buckets.tile_items;
      pieces.shifts[tile] = begin - (size + sum.before);
      pieces.ends[tile] = end - pieces.shifts[tile];
    }
    size += sum.all;
  }
  sync_block();

  int const rows = min(block_rows, int(job.rows) - first_row);
  BucketReader const read{buckets, pieces, buckets.row_in_bucket(first_row)};
  BlockCountingSort const sort(size, rows);
  sort.count(read, [&](int digit) { before += int(digit == BucketReader::earlier); });
  int const end = sort.scan(block_sum(before).all,
                            [&](int row, int start) { job.offsets(first_row + row, start); });
  if (thread_index() == 0 && first_row + rows == job.rows) job.offsets(job.rows, end);
  if constexpr (Job::fills) {
    sort.place(read, [&](int at, int item) { job.content(at, job.values(item)); });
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
  // These bounds only grow with the job, so a workspace that is warm for one is so for all smaller.
  Scratch<int, GpuSpace> const scratch(context, job.n + parts * (wanted + 1));
  if (context.is_dry()) return;
  buckets.items = scratch.data();
  buckets.table = scratch.data() + job.n;
  launch("Upsweep::gpu::sort tiles by bucket", context.exec(),
         sort_tiles_by_bucket<decltype(job.keys)>, buckets.tiles, job.keys, int(job.n),
         int(job.rows), buckets);
  int const block_rows = std::min(1 << buckets.row_bits, int(digits));
  launch("Upsweep::gpu::sort buckets by row", context.exec(), sort_buckets_by_row<Job>,
         ceil_div(job.rows, block_rows), job, buckets, block_rows);
}

}  // namespace Upsweep::Impl
