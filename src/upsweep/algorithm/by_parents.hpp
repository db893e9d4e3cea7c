#pragma once

#include <upsweep/algorithm/grouping.hpp>
#include <upsweep/algorithm/segments.hpp>

namespace Upsweep::Impl {

/// Checks `parents`, which waits, and runs a reduction on their groups. Items that are out of order
/// are read through a stable permutation, so the bits are those of the sorted input.
template <class... Options, class Exec, class Job, class In>
void run_by_parents(Call const& call, Context<Exec>& context, Job const& job,
                    Argument<In> const& parents, int64_t groups) {
  Scratch<int64_t, Exec> const scratch(context, groups + 1);
  Finding const found =
      require_valid<Options...>(call, context, parents, Constraint{.highest = groups - 1});
  Contiguous<int64_t> const offsets{scratch.data()};
  Bounds<Contiguous<int64_t const>> const bounds{groups, {offsets.data}};
  auto const keys = source_of(parents.value);
  if (found == Finding::sorted) {
    offsets_kernel(pick_backend<Exec, 0, Options...>(), context, job.n, keys, groups, offsets);
    return run_bounded<Options...>(context, job, bounds);
  }
  Scratch<int64_t, Exec> const order(context, job.n);
  Contiguous<int64_t> const indices{order.data()};
  run_grouping<Options...>(
      context, group_job(job.n, keys, Multiples<int64_t>{}, groups, offsets, indices), found);
  run_bounded<Options...>(context,
                          segmented_job(job.n, indexed(job.in, indices), job.out, job.sums, job.op,
                                        job.seed, job.inclusive),
                          bounds);
}

}  // namespace Upsweep::Impl
