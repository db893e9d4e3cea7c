// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sorts of keys that are nearly in order. Each is made of stable steps, so one that finds the keys
// too far from their order can leave them to the next.

#include <upsweep/algorithm/merge.hpp>
#include <upsweep/algorithm/search.hpp>
#include <upsweep/algorithm/selection.hpp>
#include <upsweep/algorithm/sorting.hpp>
#include <upsweep/backend/segmented_sort.hpp>

namespace Upsweep::Impl {

template <class... Options, class Exec, class Job>
bool await_in_order(Context<Exec>& context, Job const& job) {
  Descents<Contiguous<typename Job::Key const>, typename Job::Order> const descents{
      {job.entries.keys.data}, job.order};
  return await_fold<Options...>(context, job.n - 1, descents, Max{}) == 0;
}

/// The offsets of windows of one `width`, the first of which is `shift` items shorter.
struct EvenOffsets {
  using value_type = int64_t;
  int64_t n, width, shift;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t s) const {
    return Kokkos::clamp<int64_t>(s * width - shift, 0, n);
  }
};

/// Sorts keys that are within the windows' `reach` of their places: first each window, and then
/// what lies across their borders.
template <class Backend, class Exec, class Job>
void sort_in_windows(Backend backend, Context<Exec>& context, Job const& job) {
  using Segments = SortBounds<EvenOffsets, false>;
  WindowShape const shape = window_shape(backend, job);
  for (int64_t const shift : {0, shape.reach}) {
    Segments const bounds{{ceil_div(job.n + shift, shape.step), {job.n, shape.step, shift}}};
    segmented_sort_kernel(backend, context, SegmentedSortJob<Job, Segments>{job, bounds});
  }
}

/// The source and the sink of a running maximum. The keys that equal it are in order, and the
/// others are outliers. A key that is above two of the next few does not count, since it could make
/// outliers of very many.
template <class Key, class Order>
struct MarkOutliers {
  using value_type = typename Order::Ordinal;
  static constexpr int few = 6;
  Key const* keys;
  Order order;
  char* is_outlier;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const {
    value_type const own = order.ordinal(keys[i]);
    int lower = 0;
    for (int k = 1; k <= few; ++k) lower += int(order.ordinal(keys[i + k]) < own);
    return lower < 2 ? own : 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, value_type highest) const {
    is_outlier[i] = char(order.ordinal(keys[i]) != highest);
  }
};

struct KeepMarked {
  char const* marks;
  char mark;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(T const&, int64_t i) const {
    return marks[i] == mark;
  }
};

/// How many of the other keys go before each of the sorted outliers. Of those that tie with it,
/// these are the ones that came before it.
template <class Key, class Order>
struct PlaceOutliers {
  using value_type = std::uint32_t;
  Contiguous<Key> outliers, others;
  int64_t count;  // of the others
  std::uint32_t const *indices, *origins;
  Order order;

  KOKKOS_FUNCTION value_type operator()(int64_t k) const {
    Key const key = outliers(k);
    int64_t const earlier = indices[origins[k]] - origins[k];
    return value_type(partition_point(0, count, [&](int64_t j) {
      return j < earlier ? !order(key, others(j)) : order(others(j), key);
    }));
  }
};

/// Takes out the keys that are out of order, sorts them, and merges them back. Waits, and does
/// nothing and returns false if they are many. There are fewer than 2^32 keys.
template <class... Options, class Exec, class Job>
bool sort_outliers(Context<Exec>& context, Job const& job) {
  using Key = typename Job::Key;
  using Order = typename Job::Order;
  using Index = std::uint32_t;
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  int64_t const most = job.n / 16;
  SpareEntries<Key, typename Job::Value, Exec> const spare(context, job.n);
  Scratch<char, Exec> const marks(context, job.n);
  Scratch<Index, Exec> const numbers(context, 3 * most);
  Contiguous<Index> const indices{numbers.data()}, origins{indices.data + most},
      places{origins.data + most};

  MarkOutliers<Key, Order> const mark{job.entries.keys.data, job.order, marks.data()};
  // The last keys have too few after them, and are outliers in any case.
  int64_t const tested = job.n - mark.few;
  transform(backend, context, mark.few, Ones<char>{}, Contiguous<char>{marks.data() + tested});
  run_job<Options...>(context, scan_job(tested, mark, mark, Max{}, Maybe<typename Order::Ordinal>{},
                                        true, NoTotal{}));
  auto const listing = plain_selection(job.n, Multiples<Index>{}, KeepMarked{marks.data(), 1},
                                       Capped<Contiguous<Index>>{indices, most});
  auto count = await_value<int64_t>(
      context, [&](auto store) { run_selection<Options...>(context, counted_by(listing, store)); });
  if (context.is_dry()) count = most;
  if (count > most) return false;

  auto const outliers = spare.arrays(), others = from_index(outliers, count);
  sort_copy<Options...>(context, count, indexed(job.entries.keys, indices), outliers.keys, origins,
                        job.order);
  if constexpr (Job::Arrays::has_values) {
    transform(backend, context, count, indexed(indexed(job.entries.values, indices), origins),
              outliers.values);
  }
  run_selection<Options...>(
      context, plain_selection(job.n, job.entries, KeepMarked{marks.data(), 0}, others));
  transform_each(backend, context, count,
                 PlaceOutliers<Key, Order>{outliers.keys, others.keys, job.n - count, indices.data,
                                           origins.data, job.order},
                 places);
  using Arrays = typename Job::Arrays;
  run_merge<Options...>(
      context, merge_job(count, places, job.n - count, Multiples<Index>{}, Ascending<Index>{},
                         WriteMerged<Discard, Arrays, Arrays>{{}, outliers, job.entries}));
  return true;
}

}  // namespace Upsweep::Impl
