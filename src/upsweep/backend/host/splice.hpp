#pragma once

// A thread takes a range of the results, and copies the entries between two edits as one block.

#include <upsweep/backend/host/threads.hpp>
#include <upsweep/backend/jobs/splice.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

// By value, so that a store cannot change the job.
template <class Job>
void splice_range(Job const job, int64_t position, int64_t end) {
  constexpr int64_t short_block = 16;
  auto const& edits = job.edits;
  int64_t e = edits.first_from(position);
  for (int64_t shift = edits.shift(e);; ++e, ++position) {
    int64_t const stop = e < edits.count ? Kokkos::min(edits.place(e), end) : end;
    if (stop - position > short_block) {
      auto const copy = [&]<class T>(Contiguous<T> to, Contiguous<T> from) {
        std::memcpy(static_cast<void*>(to.data + position), from.data + (position - shift),
                    (stop - position) * sizeof(T));
      };
      copy(job.to.keys, job.from.keys);
      copy(job.to.values, job.from.values);
      position = stop;
    }
    for (; position < stop; ++position) job.to(position, job.from(position - shift));
    if (position == end) return;
    if (edits.places[e] < 0) {
      job.to(position, {edits.keys[shift++], edits.values[e]});
    } else {
      auto const old = job.from(position - shift);
      job.to(position, {old.key, job.op(old.value, edits.values[e])});
    }
  }
}

template <class Exec, class Job>
void splice_kernel(HostBackend, Context<Exec>& context, Job const& job) {
  if (context.is_dry()) return;
  constexpr int64_t grain = 4 * HostTuning::tile_items<ValueOf<decltype(job.from)>>;
  run_ranges(
      "Upsweep::host::splice", context.exec(), job.end - job.begin, grain,
      [&](int64_t begin, int64_t end) { splice_range(job, job.begin + begin, job.begin + end); });
}

}  // namespace Upsweep::Impl
