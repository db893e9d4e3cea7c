// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Calls a function for each result of each item, where items have different counts of results.
// Threads take even shares of the work, found from the sums of groups of counts. The end of a loop
// over one item's results would often be mispredicted. So a thread first notes which item owns each
// result of a group, with vector stores, and then emits them all in one loop.

#include <upsweep/backend/host/threads.hpp>
#include <upsweep/backend/host/vector.hpp>
#include <upsweep/backend/jobs/expand.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

template <class Exec, class Counts>
void sum_groups(HostBackend, Exec const& exec, GroupSums<Counts> const& job) {
  run_ranges("Upsweep::host::sum counts", exec, ceil_div(job.n, expand_group),
             HostTuning::tile_items<int> / expand_group, [&](int64_t group, int64_t end) {
               for (; group < end; ++group) job(group);
             });
}

template <class Job>
void expand_share(Job const job, Share const share) {
  constexpr int few = 8;
  constexpr int most = 16 * expand_group;
  using Notes = VectorOf<int, few * sizeof(int)>::type;
  int notes[most + few];  // k * expand_group + owner
  for (int64_t group = share.group; group < share.last; ++group) {
    int64_t const first = group * expand_group;
    int const items = int(Kokkos::min(job.n - first, expand_group));
    int64_t const start = job.starts[group];
    int64_t const results = job.starts[group + 1] - start;
    int64_t const begin = Kokkos::max(start, share.begin);
    int64_t const end = Kokkos::min(start + results, share.end);
    if (begin >= end) continue;
    if (results > most) {
      job.emit_serially(share, first, items, start);
      continue;
    }
    Notes own = Notes{0, 1, 2, 3, 4, 5, 6, 7} * int(expand_group);
    for (int j = 0, at = 0; j < items; ++j, own += 1) {
      int const count = int(job.counts(first + j));
      std::memcpy(notes + at, &own, sizeof(own));
      for (int k = few; k < count; k += few) {
        Notes const more = own + k * int(expand_group);
        std::memcpy(notes + at + k, &more, sizeof(more));
      }
      at += count;
    }
    for (int64_t p = begin; p < end; ++p) {
      auto const note = unsigned(notes[p - start]);
      job.emit(first + note % expand_group, note / expand_group, p);
    }
  }
}

template <class Exec, class Job>
void expand_kernel(HostBackend, Context<Exec>& context, Job const& given) {
  Job const job = uncounted(given);
  if (context.is_dry()) return;
  if (job.starts[job.groups()] < 0) return job.total(job.starts[job.groups()]);
  int64_t const shares = ceil_div(job.room_before(job.groups()), HostTuning::tile_bytes);
  run_tasks("Upsweep::host::expand", context.exec(), shares,
            [&](int64_t share) { expand_share(job, job.share(share, shares)); });
}

}  // namespace Upsweep::Impl
