#pragma once

// What the calls that are made of a selection share.

#include <upsweep/algorithm/across.hpp>
#include <upsweep/algorithm/collective.hpp>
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

/// The indices for an output, in its own type if it has one: narrow items fill tiles better.
template <class Out>
using IndicesFor = Multiples<std::conditional_t<Integer<ValueOf<Out>>, ValueOf<Out>, int64_t>>;

/// Runs a selection of any length.
template <class... Options, class Exec, class Job>
void run_selection(Context<Exec>& context, Job const& job) {
  if (job.n == 0) return deliver(context.exec(), job.total, int64_t(0));
  select_kernel(pick_backend<Exec, sizeof(ValueOf<Job>), Options...>(), context, job);
}

/// A selection that only writes the items that it keeps. `select_into` gives it its total.
template <class In, class Keep, class Kept>
auto plain_selection(int64_t n, In const& in, Keep const& keep, Kept const& kept,
                     bool in_place = false) {
  return select_job(n, in, keep, kept, Discard{}, Discard{}, NoTotal{}, in_place);
}

/// Runs `check()`, which throws if the arguments are bad, and then a plain selection. Returns its
/// count, or serves the `total`.
template <class Where, class Check, class Job, class... Options>
auto select_into(Where const& where, Call const& call, Terms terms, Check const& check,
                 Room const& room, Job const& job, Options const&... options) {
  auto const run = [&](auto& context, auto const& kept, bool in_place, auto total) {
    run_selection<Options...>(
        context, select_job(job.n, job.in, job.keep, kept, Discard{}, Discard{}, total, in_place));
  };
  auto const work = [&](auto& context, auto total) { run(context, job.kept, job.in_place, total); };
  agree(where, call, terms, job.n, [&] {
    check();
    reserve_for_count(where, work);
    if constexpr (!has<Unchecked, Options...> && requires { job.kept.capacity; }) {
      // Items that are overwritten, here or on another rank, would be lost to an error that came
      // after. So a first run only counts.
      if (!room.may_be_short() || !(job.in_place || is_ranks<Where>)) return;
      auto nowhere = job.kept;
      nowhere.capacity = 0;
      auto&& context = context_of(where);
      await_count(context, room, [&](auto total) { run(context, nowhere, false, total); });
    }
  });
  return count_results(where, room, work, options...);
}

/// The same for a `keep` that may look back, and so across the edge of a rank.
template <OneDevice Where, class... Arguments>
auto select_joined(Where const& where, Call const& call, Arguments const&... arguments) {
  return select_into(where, call, arguments...);
}

/// Checks the arguments of a call that keeps some items of `in` in `out`, and runs it.
template <class Where, class In, class Out, class Keep, class... Options>
auto select_items(char const* name, Where const& where, In const& in, Out const& out,
                  Keep const& keep, Options const&... options) {
  Call const call(name, options...);
  int64_t const n = size_of(in);
  auto const input = argument("input", in);
  auto const output = argument("output", out, n);
  auto const check = [&] {
    call.require_size(input, 0);
    call.require_apart_or_in_place(output, input);
    call.require_all_apart(std::tuple(input, output), total_argument(options...),
                           offset_argument(options...));
  };
  return select_joined(
      where, call, terms_of<ValueOf<In>>(call), check, Room::of<Options...>(n, output),
      plain_selection(n, source_of(in), keep, capped_sink_of(out), same_items(in, out)),
      options...);
}

/// Queues a first pass, which only counts the items that are kept, into `*count`.
template <class... Options, class Exec, class In, class Keep>
void count_kept(Context<Exec>& context, int64_t n, In const& in, Keep const& keep, int64_t* count) {
  auto job = plain_selection(n, in, keep, Discard{});
  run_job<Options...>(context, scan_job(n, Verdicts<decltype(job)>{job}, Discard{}, Sum{},
                                        Maybe<int64_t>{}, true, Store<int64_t>{count}));
}

}  // namespace Upsweep::Impl
