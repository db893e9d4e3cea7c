// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/folding.hpp>
#include <upsweep/algorithm/segments.hpp>

namespace Upsweep::Impl {

/// Runs a reduction on the groups that `keys` name, whose `offsets` it writes. Items that are out
/// of order are read through a stable permutation, so the bits are those of the sorted input.
template <class... Options, class Exec, class Job, class Keys>
void reduce_groups(Context<Exec>& context, Job const& job, Keys const& keys, int64_t groups,
                   Contiguous<int64_t> const& offsets, Finding found) {
  Bounds<Contiguous<int64_t const>> const bounds{groups, {offsets.data}};
  if constexpr (!Skips<Keys>) {
    if (found == Finding::sorted) {
      offsets_kernel(pick_backend<Exec, 0, Options...>(), context, job.n, keys, groups, offsets);
      return run_bounded<Options...>(context, job, bounds);
    }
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

/// Checks `parents`, and runs a reduction on their groups. Integers need no grouping: each is
/// folded where it belongs.
template <class... Options, class Exec, class Job, class In>
void run_by_parents(Call const& call, Context<Exec>& context, Job const& job,
                    Argument<In> const& parents, Length length, int64_t groups) {
  constexpr bool is_direct =
      FoldsAtomically<decltype(job.op), decltype(job.in), decltype(job.sums)>;
  // Taken first, so that too many groups are refused before any pass over the data.
  Scratch<int64_t, Exec> const offsets(context, is_direct ? 0 : groups + 1);
  auto const reduce = [&](auto const& keys, Finding found) {
    if constexpr (is_direct) {
      run_fold_from<Options...>(context, job.seed.value,
                                fold_job(job.n, job.in, keys, groups, job.sums, job.op), found);
    } else {
      reduce_groups<Options...>(context, job, keys, groups, {offsets.data()}, found);
    }
  };
  with_keys<Options...>(call, context, parents, length, Constraint{.highest = groups - 1}, reduce);
}

}  // namespace Upsweep::Impl
