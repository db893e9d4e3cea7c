// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// An element-wise transform. Threads take ranges of consecutive items, and run a loop that the
// compiler can vectorise.

#include <upsweep/backend/host/threads.hpp>
#include <upsweep/backend/portable/map.hpp>

namespace Upsweep::Impl {

/// A source whose items each wait for one load after another can write `HostTuning::searches` of
/// them at a time, so that their cache misses overlap.
template <class In, class Out>
concept WritesBlocks = requires(In const& in, Out const& out) {
  in.write_block(int64_t(), out);
};

// By value, so that a store cannot change the source or the sink.
template <class In, class Out>
void map_range(In const in, Out const out, int64_t begin, int64_t end) {
  if constexpr (WritesBlocks<In, Out>) {
    for (; begin + HostTuning::searches <= end; begin += HostTuning::searches) {
      in.write_block(begin, out);
    }
  }
  for (int64_t i = begin; i < end; ++i) out(i, in(i));
}

template <class Exec, class Job>
void map_kernel(HostBackend, Context<Exec>& context, Job const& job) {
  if (context.is_dry()) return;
  constexpr int64_t grain = WritesBlocks<decltype(job.in), decltype(job.out)>
                                ? HostTuning::indexed_items
                                : HostTuning::tile_items<int>;
  run_ranges("Upsweep::host::map", context.exec(), job.end, grain, [&](int64_t begin, int64_t end) {
    map_range(job.in, job.out, Kokkos::max(begin, job.begin), end);
  });
  job.write_edge();
}

}  // namespace Upsweep::Impl
