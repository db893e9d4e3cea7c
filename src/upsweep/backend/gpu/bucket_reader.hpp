// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Items that lie in tiles, each of which is sorted by bucket, and reading one bucket's from there.

#include <upsweep/backend/gpu/block_sort.hpp>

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

/// The pieces of one bucket, as one sequence.
struct BucketPieces {
  /// Where each tile's piece ends in that sequence, and how far from there it lies in `items`.
  int ends[GpuTuning::bucket_tiles], shifts[GpuTuning::bucket_tiles];

  /// The block finds the pieces, and returns their items. Each thread adds to `before` its share of
  /// the items of earlier buckets.
  __device__ __forceinline__ int find(Buckets const& buckets, int bucket, int& before) {
    int size = 0;
    for (int first = 0; first < buckets.tiles; first += GpuTuning::threads) {
      int const tile = first + int(thread_index());
      int const begin = tile < buckets.tiles ? buckets.starts_in(tile)[bucket] : 0;
      int const end = tile < buckets.tiles ? buckets.starts_in(tile)[bucket + 1] : 0;
      BlockSum const sum = block_sum(end - begin);
      if (tile < buckets.tiles) {
        before += begin - tile * buckets.tile_items;
        shifts[tile] = begin - (size + sum.before);
        ends[tile] = end - shifts[tile];
      }
      size += sum.all;
    }
    sync_block();
    return size;
  }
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

}  // namespace Upsweep::Impl
