#pragma once

#include <upsweep/algorithm/parents.hpp>
#include <upsweep/algorithm/segments.hpp>

namespace Upsweep::Impl {

/// Checks `parents`, which waits, and runs a reduction on their groups.
template <class... Options, class Exec, class Job, class In>
void run_by_parents(Call const& call, Context<Exec>& context, Job const& job,
                    Argument<In> const& parents, int64_t groups) {
  Scratch<int64_t, Exec> const offsets(context, groups + 1);
  write_offsets<Options...>(call, context, parents, groups, Contiguous<int64_t>{offsets.data()});
  run_bounded<Options...>(context, job,
                          Bounds<Contiguous<int64_t const>>{groups, {offsets.data()}});
}

}  // namespace Upsweep::Impl
