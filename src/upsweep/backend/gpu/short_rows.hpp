#pragma once

// Grouping into rows that are short on average, in one launch. It is the usual counting sort with
// atomics: count, scan and fill. That leaves each row in an order that depends on timing, so a last
// phase gives every item its rank in its row, by counting the smaller indices there. Rows that are
// too long for that go to `LongRows`.

#include <upsweep/backend/gpu/keys.hpp>
#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/gpu/long_rows.hpp>
#include <upsweep/backend/gpu/phases.hpp>
#include <upsweep/backend/jobs/group.hpp>

namespace Upsweep::Impl {

template <class Job>
struct ShortRows {
  using Word = unsigned long long;
  enum Phase { clearing, counting, scanning, filling, ranking, phases };
  static constexpr int threads = GpuTuning::threads;
  static constexpr int key_tile = key_batch * threads;
  static constexpr int thread_rows = 8;
  static constexpr int row_tile = thread_rows * threads;

  Job job;
  int block_items;
  /// Of each tile of rows, plus 1 once it is posted.
  Word* tile_sums;
  /// Each row's count, and later its start. There is one more than there are rows.
  int* starts;
  /// Each item's place in its row, as the atomics gave it.
  int* places;
  /// The items of each row, in that order.
  int* unordered;
  LongRows long_rows;

  /// Calls `visit(first, rows)` for the thread's batches of items, which are `threads` apart.
  template <class Visit>
  __device__ __forceinline__ void for_own_items(int part, Visit const& visit) const {
    int const end = min((part + 1) * block_items, int(job.n));
    for (int tile = part * block_items; tile < end; tile += key_tile) {
      int rows[key_batch];
      load_rows(job.keys, tile + int(thread_index()), end, job.rows, rows);
      visit(tile + int(thread_index()), rows);
    }
  }

  __device__ void clear(int part) const {
    int const end = min((part + 1) * row_tile, int(job.rows) + 1);
    for (int r = part * row_tile + int(thread_index()); r < end; r += threads) starts[r] = 0;
    if (thread_index() == 0) tile_sums[part] = 0;
    if (thread_index() == 0 && part == 0) long_rows.clear();
  }

  __device__ void count(int part) const {
    for_own_items(part, [&](int first, int const(&rows)[key_batch]) {
      LaneMask lanes[key_batch];  // the lowest draws the places of all
      int drawn[key_batch];
#pragma unroll
      for (int k = 0; k < key_batch; ++k) {
        lanes[k] = lanes_of_row(rows[k], bits_of_rows<int>(job.rows));
        bool const draws = rows[k] >= 0 && (lanes[k] & lanes_below()) == 0;
        drawn[k] = draws ? fetch_add_relaxed(starts + rows[k], count_bits(lanes[k])) : 0;
      }
#pragma unroll
      for (int k = 0; k < key_batch; ++k) {
        int const place = shuffle_from(drawn[k], lowest_lane(lanes[k])) +
                          count_bits(LaneMask(lanes[k] & lanes_below()));
        if (rows[k] >= 0) places[first + k * threads] = place;
      }
    });
  }

  __device__ void scan(int part) const {
    int const first = part * row_tile + int(thread_index()) * thread_rows;
    int counts[thread_rows];
    int own = 0;
#pragma unroll
    for (int k = 0; k < thread_rows; ++k)
      own += counts[k] = first + k < job.rows ? starts[first + k] : 0;
    BlockSum const in_tile = block_sum(own);
    Word const posted = Word(in_tile.all) + 1;
    if (thread_index() == 0) store_relaxed<1>(tile_sums + part, &posted);
    int earlier = 0;
    for (int tile = int(thread_index()); tile < part; tile += threads) {
      earlier += int(Phases<phases>::await_at_least(tile_sums + tile, 1)) - 1;
    }
    int start = in_tile.before + (part > 0 ? block_sum(earlier).all : 0);
#pragma unroll
    for (int k = 0; k < thread_rows; ++k) {
      if (first + k <= job.rows) starts[first + k] = start;
      if (counts[k] > GpuTuning::long_row) long_rows.add(first + k, counts[k]);
      start += counts[k];
    }
    sync_block();
    int const end = min((part + 1) * row_tile, int(job.rows) + 1);
#pragma unroll 4
    for (int r = part * row_tile + int(thread_index()); r < end; r += threads)
      job.offsets(r, starts[r]);
  }

  __device__ void fill(int part) const {
    for_own_items(part, [&](int first, int const(&rows)[key_batch]) {
      int at[key_batch];
#pragma unroll
      for (int k = 0; k < key_batch; ++k)
        at[k] = rows[k] >= 0 ? starts[rows[k]] + places[first + k * threads] : 0;
#pragma unroll
      for (int k = 0; k < key_batch; ++k) {
        if (rows[k] >= 0) unordered[at[k]] = first + k * threads;
      }
    });
  }

  /// Threads go through `unordered` and not the input, so that neighbours read the same row.
  __device__ void rank(int part) const {
    int const end = min((part + 1) * block_items, starts[job.rows]);
    for (int first = part * block_items + int(thread_index()); first < end; first += key_tile) {
      int items[key_batch], rows[key_batch], begins[key_batch], lengths[key_batch];
#pragma unroll
      for (int k = 0; k < key_batch; ++k) items[k] = unordered[min(first + k * threads, end - 1)];
      load_rows_at(job.keys, items, job.rows, rows);
#pragma unroll
      for (int k = 0; k < key_batch; ++k) {
        bool const is_own = rows[k] >= 0 && first + k * threads < end;
        begins[k] = is_own ? starts[rows[k]] : 0;
        lengths[k] = is_own ? starts[rows[k] + 1] - begins[k] : 0;
      }
#pragma unroll
      for (int k = 0; k < key_batch; ++k) {
        if (lengths[k] == 0 || lengths[k] > GpuTuning::long_row) continue;
        int const* const row = unordered + begins[k];
        int rank = 0;
#pragma unroll 4
        for (int j = 0; j < lengths[k]; ++j) rank += int(row[j] < items[k]);
        job.content(begins[k] + rank, job.values(items[k]));
      }
    }
  }

  __device__ void rank_long_rows(int part) const {
    long_rows.order(part, int(ceil_div(job.n, block_items)), starts, unordered,
                    [&](int place, int item) { job.content(place, job.values(item)); });
  }
};

template <class Rows>
__global__ void UPSWEEP_IMPL_LAUNCH_BOUNDS(GpuTuning::threads, GpuTuning::grouping_blocks)
    group_short_rows(Rows const rows, Phases<Rows::phases> const phases) {
  auto const [phase, part] = phases.begin();
  if (phase == Rows::clearing) {
    rows.clear(part);
  } else if (phase == Rows::counting) {
    rows.count(part);
  } else if (phase == Rows::scanning) {
    rows.scan(part);
  } else if (phase == Rows::filling) {
    rows.fill(part);
  } else {
    rows.rank(part);
    rows.rank_long_rows(part);
  }
  phases.end();
}

template <class Job>
bool has_short_rows(Job const& job) {
  return job.n <= GpuTuning::one_launch_items && job.rows <= GpuTuning::one_launch_items &&
         job.n <= job.rows * GpuTuning::one_launch_mean_row;
}

template <class Job>
void group_in_one_launch(Context<GpuSpace>& context, Job const& job) {
  using Rows = ShortRows<Job>;
  int64_t const block_items =
      ceil_div(ceil_div(job.n, GpuTuning::grouping_parts), Rows::key_tile) * Rows::key_tile;
  int64_t const item_parts = ceil_div(job.n, block_items);
  int64_t const row_parts = ceil_div(job.rows + 1, Rows::row_tile);
  Scratch<typename Rows::Word, GpuSpace> const tile_sums(context, row_parts);
  Scratch<int, GpuSpace> const numbers(context,
                                       2 * job.n + job.rows + 1 + LongRows::room_for(job.n));
  Phases<Rows::phases> const phases(context,
                                    {row_parts, item_parts, row_parts, item_parts, item_parts});
  if (context.is_dry()) return;
  int* const starts = numbers.data() + 2 * job.n;
  launch("Upsweep::gpu::group short rows", context.exec(), group_short_rows<Rows>, phases.blocks(),
         Rows{job, int(block_items), tile_sums.data(), starts, numbers.data(),
              numbers.data() + job.n, LongRows(starts + job.rows + 1, job.n)},
         phases);
}

}  // namespace Upsweep::Impl
