// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the calls that are made of a selection share.

#include <upsweep/algorithm/distributed.hpp>
#include <upsweep/algorithm/scanning.hpp>
#include <upsweep/backend/select.hpp>

namespace Upsweep::Impl {

template <class Predicate, class In>
struct NeedsPredicateOfItem {
  static constexpr bool takes_item = std::is_invocable_v<Predicate const&, ValueOf<In> const&>;
  static_assert(takes_item, "Upsweep: this call needs a predicate(value) const");
  static constexpr bool value = is_closure<Predicate>() && takes_item;
};

template <class Predicate>
struct NeedsPredicateOfIndex {
  static constexpr bool takes_index = std::is_invocable_v<Predicate const&, int64_t>;
  static_assert(takes_index, "Upsweep: this call needs a predicate(index) const");
  static constexpr bool value = is_closure<Predicate>() && takes_index;
};

template <class Predicate>
struct KeepByValue {
  Predicate predicate;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(T const& item, int64_t) const {
    return static_cast<bool>(predicate(item));
  }
};

template <class Predicate>
struct KeepByIndex {
  Predicate predicate;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(T const&, int64_t i) const {
    return static_cast<bool>(predicate(i));
  }
};

/// Keeps no item past the count of `take`.
template <class Keep>
struct KeepInHead {
  Keep keep;
  TakenCounts const* counts;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(T const& item, int64_t i) const {
    return i < counts->items && keep(item, i);
  }
};

/// The indices for an output, in its own type if it has one: narrow items fill tiles better.
template <class Out>
using IndicesFor = Multiples<std::conditional_t<Integer<ValueOf<Out>>, ValueOf<Out>, int64_t>>;

/// Runs a selection of any length.
template <class... Options, class Exec, class Job>
void run_selection(Context<Exec>& context, Job const& job) {
  if (job.n == 0) return deliver(context.exec(), job.total, int64_t(0));
  select_kernel(pick_for_selection<Exec, Job, Options...>(), context, job);
}

/// A job that only writes the items that it keeps, and has no total yet.
template <class In, class Keep, class Kept>
auto plain_selection(int64_t n, In const& in, Keep const& keep, Kept const& kept,
                     bool in_place = false) {
  return select_job(n, in, keep, kept, Discard{}, Discard{}, NoTotal{}, in_place);
}

/// The same job, which gives its count to `total`.
template <class Job, class Total>
auto counted_by(Job const& job, Total const& total) {
  return select_job(job.n, job.in, job.keep, job.kept, job.dropped, job.positions, total,
                    job.in_place);
}

/// All that a call which only selects has to say. `check()` throws if its arguments are bad.
template <class Check, class Job>
struct Selection {
  CallSignature signature;
  Check check;
  Room room;
  Job job;
};

template <class Check, class Job>
Selection<Check, Job> selection_of(CallSignature signature, Check const& check, Room const& room,
                                   Job const& job) {
  return {signature, check, room, job};
}

/// The `Selection` that keeps some items of `in` in `out`. It refers to its arguments.
template <class In, class Out, class Keep, class... Options>
auto selection_of_items(Call const& call, In const& in, Out const& out, Keep const& keep,
                        Options const&... options) {
  int64_t const n = size_of(in);
  auto const input = argument("input", in);
  auto const output = argument("output", out, n);
  auto const count = total_argument(options...);
  auto const offset = offset_argument(options...);
  auto const check = [&call, input, output, count, offset] {
    call.require_size(input, 0);
    call.require_apart_or_in_place(output, input);
    call.require_all_apart(std::tuple(input, output), count, offset);
  };
  auto const selection = [&](auto const& source, auto const& keeps) {
    return selection_of(
        signature_of<ValueOf<In>>(call), check, Room::of<Options...>(n, output),
        plain_selection(n, source, keeps, capped_sink_of(out), same_items(in, out)));
  };
  if constexpr (!has<CountOnDevice, Options...>) {
    return selection(source_of(in), keep);
  } else if constexpr (AnyView<In>) {
    // Reading a View past the count does no harm, and keeps the wide loads.
    return selection(source_of(in), KeepInHead<Keep>{keep, length_with(n, options...).counts});
  } else {
    return selection(head_of(in, options...),
                     KeepInHead<Keep>{keep, length_with(n, options...).counts});
  }
}

/// If the output may be too short, runs the job without writing, waits, and throws if it is. This
/// is for a job whose writes would destroy items that the caller still needs after that error.
template <class... Options, class Exec, class Job>
void require_room_first([[maybe_unused]] Context<Exec>& context, [[maybe_unused]] Room const& room,
                        [[maybe_unused]] Job const& job) {
  if constexpr (waits_to_check<Options...> && requires { job.kept.capacity; }) {
    if (!room.may_be_short()) return;
    Job counting = job;
    counting.kept.capacity = 0;
    counting.in_place = false;
    await_count(context, room, [&](auto total) {
      run_selection<Options...>(context, counted_by(counting, total));
    });
  }
}

/// Queues a first pass, which only counts the items that are kept, into `*count`.
template <class... Options, class Exec, class In, class Keep>
void count_kept(Context<Exec>& context, int64_t n, In const& in, Keep const& keep, int64_t* count) {
  auto job = plain_selection(n, in, keep, Discard{});
  run_job<Options...>(context, scan_job(n, KeepFlags<decltype(job)>{job}, Discard{}, Sum{},
                                        Maybe<int64_t>{}, true, Store<int64_t>{count}));
}

/// A sink that takes nothing unless all `*count` results fit.
template <class Kept>
struct AllOrNone {
  using value_type = ValueOf<Kept>;
  Kept kept;
  int64_t const* count;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, T const& item) const {
    if (*count <= kept.capacity) kept(i, item);
  }
};

/// The same as `require_room_first` and then the job, for a call that cannot wait.
template <class... Options, class Exec, class Job>
void select_if_all_fit(Context<Exec>& context, Job const& job) {
  Scratch<int64_t, Exec> const count(context, 1);
  count_kept<Options...>(context, job.n, job.in, job.keep, count.data());
  run_selection<Options...>(
      context,
      select_job(job.n, job.in, job.keep, AllOrNone<decltype(job.kept)>{job.kept, count.data()},
                 job.dropped, job.positions, job.total, true));
}

/// Checks and runs a `Selection`. Returns its count, or serves the `total`.
template <class Where, class Check, class Job, class... Options>
auto select_into(Where const& where, [[maybe_unused]] Call const& call,
                 Selection<Check, Job> const& selection, Options const&... options) {
  if constexpr (is_ranks<Where>) {
    return Distributed::select(where, call, selection, options...);
  } else {
    require_no_rank_offset<Options...>();
    selection.check();
    auto&& context = context_of(where);
    if (selection.job.in_place)
      require_room_first<Options...>(context, selection.room, selection.job);
    CountTarget<ExecOf<Where>, Options...> count(context, selection.room, options...);
    auto const job = counted_by(selection.job, count.store());
    if constexpr (defers<Options...> && requires { job.kept.capacity; }) {
      if (job.in_place && selection.room.may_be_short()) {
        select_if_all_fit<Options...>(context, job);
        return count.finish();
      }
    }
    run_selection<Options...>(context, job);
    return count.finish();
  }
}

}  // namespace Upsweep::Impl
