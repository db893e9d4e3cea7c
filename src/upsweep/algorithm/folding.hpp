// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Folding items into the rows that their keys name, with the result of a serial loop. Where no
// kernel does that directly, the items are grouped, and a thread folds each row's in order.

#include <upsweep/algorithm/first_places.hpp>
#include <upsweep/algorithm/grouping.hpp>
#include <upsweep/backend/fold.hpp>
#include <upsweep/backend/rows.hpp>

namespace Upsweep::Impl {

/// Folds the items of one group, whose indices lie between two offsets of `order`.
template <class Job>
struct FoldGroup {
  Job job;
  int64_t const* offsets;
  int64_t const* order;
  /// Otherwise a group's number is its row.
  bool is_named_by_item;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t group, RowShare share) const {
    int64_t const begin = offsets[group];
    int64_t const end = offsets[group + 1];
    if (begin == end) return;
    int64_t const row = is_named_by_item ? int64_t(job.keys(group)) : group;
    for_each_column(job.in, job.out, share, [&](auto const& source, auto const& sink) {
      auto held = sink(row);
      int64_t k = begin;
      if constexpr (sizeof(source(0)) <= 32) {
        // A GPU needs several loads in flight.
        for (; k + 4 <= end; k += 4) {
          decltype(source(0)) const items[] = {source(order[k]), source(order[k + 1]),
                                               source(order[k + 2]), source(order[k + 3])};
          for (auto const& item : items) held = folded(job.op, held, item);
        }
      }
      for (; k < end; ++k) held = folded(job.op, held, source(order[k]));
      sink(row, held);
    });
  }
};

template <class... Options, class Exec, class Job, class Keys>
void fold_groups(Context<Exec>& context, Job const& job, Keys const& keys, int64_t groups,
                 bool is_named_by_item, Finding found) {
  Scratch<int64_t, Exec> const offsets(context, groups + 1);
  Scratch<int64_t, Exec> const order(context, job.n);
  run_grouping<Options...>(
      context,
      group_job(job.n, keys, Multiples<int64_t>{}, groups, Contiguous<int64_t>{offsets.data()},
                Contiguous<int64_t>{order.data()}),
      found);
  TableWidth width;
  width.add(job.out);
  for_each_row(pick_backend<Exec, 0, Options...>(), "Upsweep::fold groups", context.exec(), groups,
               width, FoldGroup<Job>{job, offsets.data(), order.data(), is_named_by_item});
}

/// Runs a `FoldJob` of any size. `found` is what is known of its keys.
template <class... Options, class Exec, class Job>
void run_fold(Context<Exec>& context, Job const& job, [[maybe_unused]] Finding found) {
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  if (job.n == 0) return;
  if (job.rows == 0) return visit_keys(context, job.n, job.keys);
  if constexpr (Job::is_atomic || std::is_same_v<decltype(backend), HostBackend const>) {
    fold_kernel(backend, context, job);
  } else if (hash_bits_for(job.n, job.rows) == 0) {
    fold_groups<Options...>(context, job, job.keys, job.rows, false, found);
  } else {
    // So that the cost follows the items, a group is named by its first item.
    Scratch<int64_t, Exec> const scratch(context, job.n);
    with_first_places(context, job.n, job.keys, job.rows, [&](auto const& first) {
      transform(backend, context, job.n, first, Contiguous<int64_t>{scratch.data()});
    });
    fold_groups<Options...>(context, job, Contiguous<int64_t const>{scratch.data()}, job.n, true,
                            Finding::unknown);
  }
}

/// The source whose items are all one value.
template <class T>
struct Constant {
  using value_type = T;
  T value;

  KOKKOS_FORCEINLINE_FUNCTION T operator()(int64_t) const { return value; }
};

/// The same as `run_fold`, into rows that first get the value `start`.
template <class... Options, class Exec, class Job, class T>
void run_fold_from(Context<Exec>& context, T const& start, Job const& job, Finding found) {
  transform(pick_backend<Exec, 0, Options...>(), context, job.rows, Constant<T>{start}, job.out);
  run_fold<Options...>(context, job, found);
}

}  // namespace Upsweep::Impl
