// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The scan down the columns of a matrix that has only a few. A thread for each column, as the
// portable kernel has, would not be coalesced. So a warp takes one chunk of all lines, moves its
// rows through shared memory, and gives each lane consecutive rows of one line.

#include <bit>
#include <upsweep/backend/gpu/block.hpp>
#include <upsweep/backend/gpu/launch.hpp>
#include <upsweep/backend/portable/columns.hpp>

namespace Upsweep::Impl {

template <class T>
inline constexpr int lane_rows = sizeof(T) <= 16 ? GpuTuning::column_batch : 1;

inline bool are_narrow(Columns const& columns) { return columns.lines() <= warp_size / 2; }

/// A warp spans 2 to the power of this many lines.
inline int line_bits(Columns const& columns) {
  return std::bit_width(unsigned(columns.lines() - 1));
}

template <class Job>
int64_t chunk_rows(GpuBackend, GpuSpace const&, Job const&, Columns const& columns) {
  if (are_narrow(columns)) return 8 * lane_rows<ValueOf<Job>> * (warp_size >> line_bits(columns));
  return accurate_rows;
}

template <class Job>
__global__ void __launch_bounds__(GpuTuning::threads)
    scan_narrow_columns(ColumnPass<Job> const pass, int const bits) {
  using T = ValueOf<Job>;
  constexpr int batch = lane_rows<T>;
  UPSWEEP_IMPL_SHARED(all_items, SharedArray<T, GpuTuning::threads * batch>);
  Job const& job = pass.job;
  int const width = 1 << bits;
  int const height = warp_size >> bits;
  int const x = lane_index() & (width - 1);
  int const y = lane_index() >> bits;
  T* const striped = &all_items[warp_index() * warp_size * batch + lane_index()];
  T* const own = striped + (batch - 1) * y * width;

  int64_t const chunk = int64_t(block_index()) * block_warps + warp_index();
  if (chunk * pass.rows >= pass.columns.length) return;
  bool const has_line = x < pass.columns.lines();
  int const line = has_line ? x : 0;
  int const inner = int(pass.columns.inner);
  auto const in = line_of(job.in, line % inner, line / inner);
  auto const out = line_of(job.out, line % inner, line / inner);
  using Op = decltype(Job::op);
  BlockFold<T, Op> carry(pass.carry_into(chunk, line), pass.ceiling_of(chunk, line));
  bool is_carried = pass.carry_into(chunk, line).present;

  // Lanes without a line repeat the first, and write nothing.
  auto const step = [&](int64_t first, int rows) {
    auto held = blank<Kokkos::Array<T, batch>>();
#pragma unroll
    for (int b = 0; b < batch; ++b) {
      if (b * height + y < rows) held[b] = in(first + y + b * height);
    }
#pragma unroll
    for (int b = 0; b < batch; ++b) striped[b * warp_size] = held[b];
    sync_warp();
    int const own_rows = rows - y * batch;
    T sum = held[0] = own[0];
#pragma unroll
    for (int b = 1; b < batch; ++b) {
      if (b < own_rows) held[b] = sum = job.op(sum, own[b * width]);
    }
    [[maybe_unused]] T const own_sum = sum;
    sum = scan_across_lanes<true, warp_size, true>(
        sum, job.op, [&](int distance) { return own_rows > 0 && (lane_index() & distance) != 0; },
        ScanLanes{.stride = width, .column = x});

    if (pass.writes()) {
      auto through = carry;
      if (own_rows > 0) through.add(job.op, sum);
      Maybe<T> before{carry.value(), is_carried};
      if (T const above = shuffle_up(through.value(), width); y > 0 && own_rows > 0) {
        before = {above, true};
      }
      Ceiling<T, Op> ceiling;
      if constexpr (RealSum<Op, T>) ceiling = {combine(job.op, before, own_sum), through.value()};
#pragma unroll
      for (int b = 0; b < batch; ++b) {
        T const upto = job.inclusive ? T(held[b]) : T(held[b > 0 ? b - 1 : 0]);
        if (b < own_rows) {
          own[b * width] =
              b > 0 || job.inclusive ? T(ceiling(combine(job.op, before, upto))) : before.value;
        }
      }
      sync_warp();
#pragma unroll
      for (int b = 0; b < batch; ++b) {
        if (has_line && b * height + y < rows) out(first + y + b * height, striped[b * warp_size]);
      }
    }
    carry.add(job.op, shuffle_from(sum, (rows - 1) / batch * width + x));
    is_carried = true;
    sync_warp();
  };
  int64_t const end = pass.end_of(chunk);
  for (int64_t first = chunk * pass.rows; first < end; first += batch * height) {
    step(first, int(min(end - first, int64_t(batch) * height)));
  }
  if (y == 0 && has_line) pass.finish(chunk, line, carry.value());
}

template <class Job>
void column_kernel(GpuBackend, GpuSpace const& exec, ColumnPass<Job> const& pass) {
  if (!are_narrow(pass.columns)) return column_threads(exec, pass);
  launch("Upsweep::gpu::scan columns", exec, scan_narrow_columns<Job>,
         ceil_div(pass.chunks(), block_warps), pass, line_bits(pass.columns));
}

}  // namespace Upsweep::Impl
