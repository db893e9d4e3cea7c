// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A stable merge by merge path (Odeh, Green, Mwassi, Shmueli and Birk, "Merge path: parallel
// merging made simple", 2012). A binary search finds how many items of each input come before a
// position of the output, so each thread can merge a range of the output alone.

#include <upsweep/backend/host/threads.hpp>
#include <upsweep/backend/jobs/merge.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

constexpr int64_t merge_grain(HostBackend) { return HostTuning::tile_items<int>; }

/// Each step of a merge depends on the comparison before it. Interleaving the steps of several
/// parts of the range hides that latency.
template <class Job, int... Part>
void merge_in_parts(Job const job, int64_t begin, int64_t end,
                    std::integer_sequence<int, Part...>) {
  int64_t const each = (end - begin) / int64_t(sizeof...(Part));
  int64_t i[] = {job.split(begin + Part * each)...};
  int64_t j[] = {(begin + Part * each - i[Part])...};
  int64_t left = each;
  while (int64_t const steps = Kokkos::min({left, (job.na - i[Part])..., (job.nb - j[Part])...})) {
    for (int64_t k = 0; k < steps; ++k) (job.step(i[Part], j[Part]), ...);
    left -= steps;
  }
  (job.finish(i[Part], j[Part], Part + 1 < sizeof...(Part) ? begin + (Part + 1) * each : end), ...);
}

template <class Exec, class Job>
void merge_kernel(HostBackend backend, Context<Exec>& context, Job const& job) {
  if (context.is_dry()) return;
  run_ranges("Upsweep::host::merge", context.exec(), job.size(), 4 * merge_grain(backend),
             [&](int64_t begin, int64_t end) {
               merge_in_parts(job, begin, end, std::make_integer_sequence<int, 3>());
             });
}

}  // namespace Upsweep::Impl
