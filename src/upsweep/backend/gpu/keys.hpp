// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reading keys as rows. Atomics on one address take turns, so lanes that
// have the same key share one.

#include <upsweep/backend/gpu/tuning.hpp>
#include <upsweep/backend/gpu/warp.hpp>

namespace Upsweep::Impl {

inline constexpr int key_batch = 4;

/// Reads the keys at some places as rows. One that is no row is -1.
template <class Row, class Keys, class Place, int Batch>
__device__ __forceinline__ void load_rows_at(Keys const& keys, Place const (&places)[Batch],
                                             int64_t rows, Row (&to)[Batch]) {
  constexpr bool screens = requires { keys.raw(0); };
  auto const read = [&](int k) {
    if constexpr (screens) {
      return keys.raw(places[k]);
    } else {
      return keys(places[k]);
    }
  };
  decltype(read(0)) held[Batch];
#pragma unroll
  for (int k = 0; k < Batch; ++k) held[k] = read(k);
#pragma unroll
  for (int k = 0; k < Batch; ++k) {
    auto key = int64_t(held[k]);
    if constexpr (screens) key = keys.screen(places[k], held[k]);
    to[k] = std::uint64_t(key) < std::uint64_t(rows) ? Row(key) : Row(-1);
  }
}

/// The same for the places `first`, `first + threads`, ... One that is past `end > 0` is -1.
template <class Row, class Keys, class Place>
__device__ __forceinline__ void load_rows(Keys const& keys, Place first, Place end, int64_t rows,
                                          Row (&to)[key_batch]) {
  Place places[key_batch];
#pragma unroll
  for (int k = 0; k < key_batch; ++k) places[k] = min(first + k * GpuTuning::threads, end - 1);
  load_rows_at(keys, places, rows, to);
#pragma unroll
  for (int k = 0; k < key_batch; ++k) {
    if (first + k * GpuTuning::threads >= end) to[k] = -1;
  }
}

__device__ inline int lowest_lane(LaneMask lanes) {
  return count_bits(LaneMask(~lanes & (lanes - 1)));
}

/// The lanes whose row differs from that of the lane before.
template <class Row>
__device__ __forceinline__ LaneMask heads_of_runs(Row row) {
  Row const before = shuffle_up(row, 1);
  return ballot(lane_index() == 0 || row != before);
}

__device__ inline bool are_few(LaneMask lanes) { return count_bits(lanes) <= warp_size / 4; }

/// This lane, and others that have its row. Keys that are nearly in order come in a few runs, which
/// are cheap to find. Other keys are compared in their lowest `bits`, unless that is 0.
template <class Row>
__device__ __forceinline__ LaneMask lanes_of_row(Row row, int bits) {
  LaneMask const own = LaneMask(1) << lane_index();
  LaneMask const heads = heads_of_runs(row);
  if (bits == 0 || are_few(heads)) {
    LaneMask const through = own | (own - 1);
    LaneMask const later = heads & ~through;
    int const first = warp_size - 1 - leading_zeros(LaneMask(heads & through));
    return (~later & (later - 1)) >> first << first;
  }
  LaneMask same = ballot(row >= 0);
#pragma unroll 2
  for (int b = 0; b < bits; ++b) same = lanes_that_agree(same, int(row >> b), 0);
  return row >= 0 ? same : own;
}

/// How many bits tell so many rows apart.
template <class Row>
__device__ int bits_of_rows(int64_t rows) {
  return min(int(Kokkos::bit_width(std::uint64_t(rows - 1))), int(8 * sizeof(Row) - 1));
}

}  // namespace Upsweep::Impl
