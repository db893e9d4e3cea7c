// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the calls that bring together items with the same key share.

#include <upsweep/algorithm/deferred.hpp>
#include <upsweep/backend/group.hpp>

namespace Upsweep::Impl {

/// Has keys that check themselves do so, where no other kernel will read them.
template <class Exec, class Keys>
void visit_keys([[maybe_unused]] Context<Exec>& context, [[maybe_unused]] int64_t n,
                [[maybe_unused]] Keys const& keys) {
  if constexpr (requires { keys.note; })
    for_each_index("Upsweep::check keys", context.exec(), n, keys);
}

/// Runs a `GroupJob` of any size, by the method that suits what is known of its keys.
template <class... Options, class Exec, class Job>
void run_grouping(Context<Exec>& context, Job const& job, Finding keys) {
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  if (job.n == 0 || job.rows == 0) {
    if (job.n > 0) visit_keys(context, job.n, job.keys);
    transform(backend, context, job.rows + 1, Multiples<int64_t>{0}, job.offsets);
  } else if (keys == Finding::sorted) {
    offsets_kernel(backend, context, job.n, job.keys, job.rows, job.offsets);
    if constexpr (Job::fills) transform(backend, context, job.n, job.values, job.content);
  } else {
    group_kernel(backend, context, job, keys == Finding::unsorted);
  }
}

}  // namespace Upsweep::Impl
