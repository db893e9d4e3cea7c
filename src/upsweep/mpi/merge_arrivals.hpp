// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The last step of a sort over ranks: putting the sorted messages that a rank gets in order.

#include <upsweep/algorithm/merge.hpp>
#include <upsweep/algorithm/sorting.hpp>
#include <upsweep/mpi/routes.hpp>

namespace Upsweep::Impl {

/// What arrives at a rank, in the order of the senders: from lower ranks, from itself, and from
/// higher ranks. Each message is sorted.
struct Arrivals {
  struct Part {
    int64_t first = 0;
    int64_t items = 0;
    int senders = 0;
  };

  Arrivals(MessageLayout const& messages, int rank) {
    for (auto const& message : messages.list) {
      Part& part = message.rank < rank ? lower : message.rank == rank ? own : higher;
      part.items += message.count;
      ++part.senders;
    }
    own.first = lower.items;
    higher.first = own.first + own.items;
  }

  /// Whether merging saves work over sorting everything again.
  bool are_worth_merging() const {
    return (lower.senders <= 1 && higher.senders <= 1) || own.items >= lower.items + higher.items;
  }

  Part lower, own, higher;
};

/// Writes the arrivals in `items` to `entries`, in order, with at most two sorts and two merges for
/// any number of senders. `sort_first(m)` sorts the first `m` of the entries.
template <class... Options, class Exec, class T, class Out, class Order, class SortFirst>
void merge_arrivals(Context<Exec>& context, Arrivals const& arrivals, T* items, T* spare,
                    Out const& entries, Order const& order, SortFirst const& sort_first) {
  constexpr auto backend = pick_backend<Exec, 0, Options...>();
  auto const& [lower, own, higher] = arrivals;
  int64_t const n = higher.first + higher.items;
  if (!arrivals.are_worth_merging()) {
    transform(backend, context, n, Contiguous<T const>{items}, entries);
    return sort_first(n);
  }
  for (Arrivals::Part const& part : {lower, higher}) {
    if (part.senders <= 1) continue;
    transform(backend, context, part.items, Contiguous<T const>{items + part.first}, entries);
    sort_first(part.items);
    transform(backend, context, part.items, entries, Contiguous<T>{items + part.first});
  }
  auto const merge_into = [&]<class To>(To const& to, T const* a, int64_t na, T const* b,
                                        int64_t nb) {
    run_merge<Options...>(
        context, merge_job(na, Contiguous<T const>{a}, nb, Contiguous<T const>{b},
                           ByKey<Order>{order}, WriteMerged<To, Discard, Discard>{to, {}, {}}));
  };
  if (lower.items > 0 && own.items > 0 && higher.items > 0) {
    merge_into(Contiguous<T>{spare}, items, lower.items, items + own.first, own.items);
    merge_into(entries, spare, higher.first, items + higher.first, higher.items);
  } else {
    int64_t const middle = lower.items > 0 ? lower.items : own.items;
    merge_into(entries, items, middle, items + middle, n - middle);
  }
}

}  // namespace Upsweep::Impl
