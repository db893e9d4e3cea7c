// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A segmented scan as a plain scan of pairs: an item and its head flag. The operator on pairs drops
// its left value where the right one has a head, and is associative if the job's is. Heads come
// from comparing neighbouring keys, or from an array of flags that is first filled from the
// offsets.

#include <upsweep/backend/jobs/segmented.hpp>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/backend/portable/scan.hpp>

namespace Upsweep::Impl {

/// The source and the sink of that scan, which is inclusive if the job is. `Heads` describes the
/// segments.
template <class Job, class Heads, class Fold>
struct SegmentedItems {
  using value_type = Fold;
  using T = ValueOf<Job>;
  Job job;
  Heads segments;

  KOKKOS_FUNCTION Fold operator()(int64_t i) const {
    if (!segments.covers(i)) return {blank<T>(), 1};
    return segments.is_head(i) ? Fold{combine(job.op, job.seed, job.in(i)), 1} : Fold{job.in(i), 0};
  }

  KOKKOS_FUNCTION void operator()(int64_t i, Fold const& fold) const {
    if (!segments.covers(i)) return;
    bool const head = segments.is_head(i);
    T const sum = job.inclusive ? fold.value : job.advance(head, fold.value, job.in(i));
    job.out(i, job.inclusive || !head ? fold.value : job.seed.value);
    if constexpr (Job::reduces) {
      int64_t const heads = fold.heads + (head && !job.inclusive ? 1 : 0);
      if (head) segments.begin_segment(i, heads);
      if (i + 1 == job.n || segments.is_head(i + 1)) job.sums(segments.end_segment(i, heads), sum);
    }
  }
};

template <class Fold, class Backend, class Exec, class Job, class Heads>
void scan_segmented_items(Backend backend, Context<Exec>& context, Job const& job,
                          Heads const& segments) {
  SegmentedItems<Job, Heads, Fold> const items{job, segments};
  Maybe<Fold> const nothing{{blank<ValueOf<Job>>(), 0}, false};
  scan_kernel(backend, context,
              scan_job(job.n, items, items, segmented_op(job), nothing, job.inclusive, NoTotal{}));
}

template <class Segments>
struct HeadsOfRuns {
  Segments runs;
  int64_t n;

  KOKKOS_FUNCTION bool covers(int64_t) const { return true; }

  KOKKOS_FUNCTION bool is_head(int64_t i) const {
    return i == 0 || runs.is_head(runs.keys(i - 1), runs.keys(i), i);
  }

  KOKKOS_FUNCTION void begin_segment(int64_t i, int64_t heads) const {
    runs.names(heads - 1, runs.keys(i));
  }

  KOKKOS_FUNCTION int64_t end_segment(int64_t i, int64_t heads) const {
    if (i == n - 1) runs.total(heads);
    return heads - 1;
  }
};

template <class Backend, class Exec, class Job, AnyRuns Segments>
void segmented_kernel(Backend backend, Context<Exec>& context, Job const& job,
                      Segments const& runs) {
  scan_segmented_items<RunFold<Job>>(backend, context, job, HeadsOfRuns<Segments>{runs, job.n});
}

/// A byte for each item, since searching the offsets for each would be far slower.
template <class Offsets>
struct HeadsOfOffsets {
  enum Flag : char { inside, head, outside };
  Bounds<Offsets> bounds;
  Flag* flags;

  KOKKOS_FUNCTION bool covers(int64_t i) const { return flags[i] != outside; }
  KOKKOS_FUNCTION bool is_head(int64_t i) const { return flags[i] != inside; }
  KOKKOS_FUNCTION void begin_segment(int64_t, int64_t) const {}
  KOKKOS_FUNCTION int64_t end_segment(int64_t i, int64_t) const { return bounds.segment_at(i); }

  /// Sets the flag of item `i` as if no segment started there.
  KOKKOS_FUNCTION void operator()(int64_t i) const {
    flags[i] = i < bounds(0) || i >= bounds(bounds.count) ? outside : inside;
  }
};

/// Flags a segment's head. An empty segment has none, and gets its result here.
template <class Job, class Heads>
struct FlagSegmentHead {
  Job job;
  Heads at;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    if (at.bounds(s) == at.bounds(s + 1)) return job.sums(s, job.seed.value);
    at.flags[at.bounds(s)] = Heads::head;
  }
};

template <class Backend, class Exec, class Job, class Offsets>
void segmented_kernel(Backend backend, Context<Exec>& context, Job const& job,
                      Bounds<Offsets> const& bounds) {
  using Heads = HeadsOfOffsets<Offsets>;
  Scratch<typename Heads::Flag, Exec> const bytes(context, job.n);
  Heads const segments{bounds, bytes.data()};
  if (!context.is_dry()) {
    for_each_index("Upsweep::portable::clear head flags", context.exec(), job.n, segments);
    for_each_index("Upsweep::portable::set head flags", context.exec(), bounds.count,
                   FlagSegmentHead<Job, Heads>{job, segments});
  }
  if (job.n > 0)
    scan_segmented_items<Segmented<ValueOf<Job>, int>>(backend, context, job, segments);
}

}  // namespace Upsweep::Impl
