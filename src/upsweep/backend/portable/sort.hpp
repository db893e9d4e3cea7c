// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Two stable sorts, whose passes move every entry between two sets of arrays. Numbers get a radix
// sort, from the least significant digit up. Other keys get a bottom-up merge sort: insertion sorts
// of short runs, and then passes that merge pairs of runs by merge path (Odeh and others, 2012).

#include <upsweep/backend/jobs/entries.hpp>
#include <upsweep/backend/portable/distribute.hpp>
#include <upsweep/backend/portable/map.hpp>
#include <upsweep/backend/portable/merge.hpp>

namespace Upsweep::Impl {

template <class Order>
struct KeyDigit {
  Order order;
  int shift;
  int mask;

  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION int operator()(Entry const& entry) const {
    return int(order.ordinal(entry.key) >> shift) & mask;
  }
};

template <class Backend, class Exec, class Job>
void copy_back(Backend backend, Context<Exec>& context, Job const& job,
               typename Job::Arrays const& from) {
  if (from.keys.data != job.entries.keys.data)
    transform(backend, context, job.n, from, job.entries);
}

template <class Backend, class Exec, class Job>
void sort_by_passes(Backend backend, Context<Exec>& context, Job const& job) {
  using Arrays = typename Job::Arrays;
  SpareEntries<typename Job::Key, typename Job::Value, Exec> const spare(context, job.n);
  Distributor const distributor(backend, context, job.n);
  Passes const passes{job.order.bits.begin, job.order.bits.end};
  Arrays from = job.entries;
  Arrays to = spare.arrays();
  for (int p = 0; p < passes.count(); ++p, std::swap(from, to)) {
    DistributeJob<Arrays, KeyDigit<typename Job::Order>, Arrays> const pass{
        job.n,          nullptr, from, {job.order, passes.shift(p), (1 << passes.bits(p)) - 1},
        passes.bits(p), to};
    distributor.count(pass);
    distributor.place(pass);
  }
  copy_back(backend, context, job, from);
}

template <class Backend, class Exec, RadixJob Job>
void sort_kernel(Backend backend, Context<Exec>& context, Job const& job) {
  sort_by_passes(backend, context, job);
}

/// A thread takes `grain` entries. It merges pairs of runs of `width`; or, if that is 0, it sorts
/// the first runs in place.
template <class Job>
struct MergeRuns {
  using Arrays = typename Job::Arrays;
  using Order = typename Job::Order;
  static constexpr int64_t first_width = 8;
  int64_t n;
  Order order;
  Arrays from, to;
  int64_t width, grain;

  KOKKOS_FUNCTION void operator()(int64_t chunk) const {
    int64_t const begin = chunk * grain;
    int64_t const end = Kokkos::min(begin + grain, n);
    if (width == 0) {
      for (int64_t i = begin; i < end; i += first_width) {
        insertion_sort(from, i, Kokkos::min(end - i, +first_width), ByKey<Order>{order});
      }
      return;
    }
    for (int64_t pair = begin & -(2 * width); pair < end; pair += 2 * width) {
      int64_t const size = Kokkos::min(2 * width, n - pair);
      int64_t const na = Kokkos::min(width, size);
      Arrays const in = from_index(from, pair);
      Arrays const out = from_index(to, pair);
      using Values = decltype(in.values);
      merge_job(na, in.keys, size - na, from_index(in, na).keys, order,
                WriteMerged<decltype(in.keys), Values, Values>{out.keys, in.values, out.values})
          .merge(Kokkos::max<int64_t>(begin - pair, 0), Kokkos::min(end - pair, size));
    }
  }
};

/// Has `run(pass)` run each `MergeRuns`, and returns the arrays that then hold the result.
template <class Job, class Run>
typename Job::Arrays run_merge_passes(Job const& job, typename Job::Arrays const& spare,
                                      int64_t grain, Run const& run) {
  MergeRuns<Job> pass{job.n, job.order, job.entries, spare, 0, grain};
  run(pass);
  for (pass.width = pass.first_width; pass.width < job.n; pass.width *= 2) {
    run(pass);
    std::swap(pass.from, pass.to);
  }
  return pass.from;
}

template <class Backend, class Exec, class Job>
void sort_by_merging(Backend backend, Context<Exec>& context, Job const& job,
                     typename Job::Arrays const& spare) {
  auto const run = [&](MergeRuns<Job> const& pass) {
    for_each_index("Upsweep::portable::merge sort", context.exec(), ceil_div(job.n, pass.grain),
                   pass);
  };
  copy_back(backend, context, job, run_merge_passes(job, spare, merge_grain(backend), run));
}

template <class Backend, class Exec, class Job>
requires(!RadixJob<Job>) void sort_kernel(Backend backend, Context<Exec>& context, Job const& job) {
  SpareEntries<typename Job::Key, typename Job::Value, Exec> const spare(context, job.n);
  if (!context.is_dry()) sort_by_merging(backend, context, job, spare.arrays());
}

}  // namespace Upsweep::Impl
