#pragma once

// A segmented scan is a plain scan of `Segmented` items.

#include <upsweep/backend/jobs/segmented.hpp>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/backend/portable/scan.hpp>

namespace Upsweep::Impl {

/// The source and the sink of that scan, which is inclusive if the job is. `Marks` describes the
/// segments.
template <class Job, class Marks, class Fold>
struct MarkedItems {
  using value_type = Fold;
  using T = ValueOf<Job>;
  Job job;
  Marks marks;

  KOKKOS_FUNCTION Fold operator()(int64_t i) const {
    if (!marks.covers(i)) return {blank<T>(), 1};
    return marks.is_head(i) ? Fold{combine(job.op, job.seed, job.in(i)), 1} : Fold{job.in(i), 0};
  }

  KOKKOS_FUNCTION void operator()(int64_t i, Fold const& fold) const {
    if (!marks.covers(i)) return;
    bool const head = marks.is_head(i);
    T const sum = job.inclusive ? fold.value : job.advance(head, fold.value, job.in(i));
    job.out(i, job.inclusive || !head ? fold.value : job.seed.value);
    if constexpr (Job::reduces) {
      int64_t const heads = fold.heads + (head && !job.inclusive ? 1 : 0);
      if (head) marks.begin_segment(i, heads);
      if (i + 1 == job.n || marks.is_head(i + 1)) job.sums(marks.end_segment(i, heads), sum);
    }
  }
};

template <class Fold, class Backend, class Exec, class Job, class Marks>
void scan_marked(Backend backend, Context<Exec>& context, Job const& job, Marks const& marks) {
  MarkedItems<Job, Marks, Fold> const items{job, marks};
  Maybe<Fold> const nothing{{blank<ValueOf<Job>>(), 0}, false};
  scan_kernel(backend, context,
              scan_job(job.n, items, items, segmented_op(job), nothing, job.inclusive, NoTotal{}));
}

template <class Segments>
struct RunMarks {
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
  scan_marked<RunFold<Job>>(backend, context, job, RunMarks<Segments>{runs, job.n});
}

/// A byte for each item, since searching the offsets for each would be far slower.
template <class Offsets>
struct OffsetMarks {
  enum Mark : char { inside, head, outside };
  Bounds<Offsets> bounds;
  Mark* marks;

  KOKKOS_FUNCTION bool covers(int64_t i) const { return marks[i] != outside; }
  KOKKOS_FUNCTION bool is_head(int64_t i) const { return marks[i] != inside; }
  KOKKOS_FUNCTION void begin_segment(int64_t, int64_t) const {}
  KOKKOS_FUNCTION int64_t end_segment(int64_t i, int64_t) const { return bounds.segment_at(i); }

  /// Clears item `i`.
  KOKKOS_FUNCTION void operator()(int64_t i) const {
    marks[i] = i < bounds(0) || i >= bounds(bounds.count) ? outside : inside;
  }
};

/// Marks a segment's head, or finishes it if it is empty.
template <class Job, class Marks>
struct MarkSegment {
  Job job;
  Marks at;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    if (at.bounds(s) == at.bounds(s + 1)) return job.sums(s, job.seed.value);
    at.marks[at.bounds(s)] = Marks::head;
  }
};

template <class Backend, class Exec, class Job, class Offsets>
void segmented_kernel(Backend backend, Context<Exec>& context, Job const& job,
                      Bounds<Offsets> const& bounds) {
  using Marks = OffsetMarks<Offsets>;
  Scratch<typename Marks::Mark, Exec> const bytes(context, job.n);
  Marks const marks{bounds, bytes.data()};
  if (!context.is_dry()) {
    for_each_index("Upsweep::portable::clear marks", context.exec(), job.n, marks);
    for_each_index("Upsweep::portable::mark heads", context.exec(), bounds.count,
                   MarkSegment<Job, Marks>{job, marks});
  }
  if (job.n > 0) scan_marked<Segmented<ValueOf<Job>, int>>(backend, context, job, marks);
}

}  // namespace Upsweep::Impl
