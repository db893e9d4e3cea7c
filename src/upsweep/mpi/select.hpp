// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Selections over `Ranks`. Results stay on their rank, so only the counts are exchanged.

#include <upsweep/algorithm/selection.hpp>
#include <upsweep/mpi/ends.hpp>

namespace Upsweep::Impl {

/// Runs a selection whose test needs no item of another rank.
template <class Exec, class Check, class Job, class... Options>
int64_t select_own_items(Ranks<Exec> const& ranks, Call const& call,
                         Selection<Check, Job> const& selection, Options const&... options) {
  auto const work = [&](Context<Exec>& context, StoreCount<int64_t> const& total) {
    run_selection<Options...>(context, counted_by(selection.job, total));
  };
  Distributed::agree(ranks, call, selection.signature, selection.job.n, [&] {
    selection.check();
    reserve_for_count(ranks, work);
    // Even if this rank does not work in place, another may.
    require_room_first<Options...>(context_of(ranks), selection.room, selection.job);
  });
  return Distributed::count(ranks, selection.room, work, options...);
}

template <class Exec, class AnySelection, class... Options>
int64_t Distributed::select(Ranks<Exec> const& ranks, Call const& call,
                            AnySelection const& selection, Options const&... options) {
  if constexpr (decltype(selection.job)::looks_back) {
    // The items that continue a run of an earlier rank are all dropped, so skip them.
    auto const& job = selection.job;
    auto const nothing = [] {};
    agree(ranks, call, selection.signature, job.n, selection.check);
    int64_t const head =
        find_boundary_runs<Options...>(ranks, job.n, Ones<int>{}, Sum{}, job.in, job.keep, nothing)
            .first_head;
    auto const rest = plain_selection(job.n - head, shifted(job.in, head),
                                      shifted_test(job.keep, head), job.kept, job.in_place);
    return select_own_items(
        ranks, call, selection_of(selection.signature, nothing, selection.room, rest), options...);
  } else {
    return select_own_items(ranks, call, selection, options...);
  }
}

}  // namespace Upsweep::Impl
