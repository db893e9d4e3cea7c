// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The scan checks its own counts: under `AddCounts`, a negative count or a sum that wraps spoils
// the total, so good counts cost no second pass.

#include <upsweep/algorithm/faults.hpp>
#include <upsweep/algorithm/function.hpp>

namespace Upsweep {
namespace Impl {

/// The total of a scan that writes `n` offsets, and then this one.
template <class Out>
struct LastOffset {
  Out out;
  Length n;

  template <class T>
  KOKKOS_FUNCTION void operator()(T const& sum) const {
    out(n(), sum);
  }
};

/// Judges the sum of `n` counts after `first`, which may be `limit` at most.
template <class Counts>
struct CountsCheck {
  Counts counts;
  Length n;
  int64_t first;
  int64_t limit;
  FaultNote note = {};

  template <class T>
  KOKKOS_FUNCTION bool is_bad(T sum) const {
    return is_negative(sum) || is_below(limit, sum);
  }

  /// As a kernel's total, it notes the first count at fault. One thread searches, since a second
  /// kernel would cost every good call a launch.
  template <class T>
  KOKKOS_FUNCTION void operator()(T sum) const {
    if (note.record == nullptr || !is_bad(sum)) return;
    int64_t left = limit - first;
    for (int64_t i = 0; i < n(); ++i) {
      auto const count = counts(i);
      if (is_negative(count)) return note(Fault::negative, i, int64_t(count));
      if (is_below(left, count)) return note(Fault::sum_too_large, i, 0, limit);
      left -= int64_t(count);
    }
  }

  /// Throws if the sum that the host has is bad.
  template <class Exec, class T>
  void require(Context<Exec>& context, T sum) const {
    if (!is_bad(sum)) return;
    if (auto const bad = locate_bad_item(context, n.most, counts, IsNegative{counts})) {
      fail(current_call(), bad->in("counts"), ", which is negative");
    }
    require_sum(sum);
  }

  template <class T>
  void require_sum(T sum) const {
    if (!is_bad(sum)) return;
    fail(current_call(), "the sum of counts passes ", limit,
         ", the most that the offsets and the total can hold");
  }

  struct IsNegative {
    Counts counts;
    KOKKOS_FUNCTION bool operator()(int64_t i) const { return is_negative(counts(i)); }
  };
};

/// The total of a checked scan of counts.
template <class Out, class Counts, class T>
struct CheckedLastOffset {
  LastOffset<Out> last;
  CountsCheck<Counts> check;
  Store<T> to_host = {};

  KOKKOS_FUNCTION void operator()(T sum) const {
    last(sum);
    check(sum);
    to_host(sum);
  }
};

/// After a `deferred` scan of bad counts, zeros are the only offsets that are safe to use. A few
/// threads write them, since good counts should not pay for it.
template <class Last, class T, class Total>
struct ClearBadOffsets {
  Last end;
  T const* sum;
  Store<Total> total;

  KOKKOS_FUNCTION int64_t threads() const {
    return Kokkos::min<int64_t>(end.last.n.most + 1, 1024);
  }

  KOKKOS_FUNCTION void operator()(int64_t thread) const {
    if (!end.check.is_bad(*sum)) return;
    if (thread == 0) total(0);
    // A sink has had its one call for each offset.
    if constexpr (!is_sink<decltype(end.last.out)>) {
      for (int64_t i = thread; i <= end.last.n(); i += threads()) end.last.out(i, 0);
    }
  }
};

/// Runs a checked scan of counts on one device.
template <class Exec, class Job, class... Options>
void scan_counts(Context<Exec>& context, Job job, bool in_place, Options const&... options) {
  using T = ValueOf<Job>;
  constexpr bool total_on_host = TotalOnHost<Exec, Options...>;
  auto const scan = [&](FaultNote const& note, Store<T> to_host) {
    job.total.check.note = note;
    job.total.to_host = to_host;
    auto const run = [&](auto total) {
      run_taken_job(context, also_totalled(job, total), options...);
    };
    if constexpr (total_on_host) {
      run(Store<T>{});
    } else {
      with_total<T>(context, run, options...);
    }
  };
  // In place, the scan would overwrite the counts that a fault's message needs.
  auto const add_up = [&](FaultNote const& note, Store<T> to_host) {
    auto check = job.total.check;
    check.note = note;
    auto const sum_only = scan_job(job.n, job.in, Discard{}, job.op, job.seed, true, check);
    run_taken_job(context, also_totalled(sum_only, to_host), options...);
  };
  auto const first_pass = [&](FaultNote const& note, Store<T> to_host) {
    in_place ? add_up(note, to_host) : scan(note, to_host);
  };

  if constexpr (has<Deferred, Options...>) {
    using Total = std::conditional_t<has<TotalKind, Options...>, TotalOf<Options...>, T>;
    Scratch<T, Exec> const sum(context, 1);
    first_pass(context.deferred_note("counts"), {sum.data()});
    if (in_place) scan({}, {});
    ClearBadOffsets<decltype(job.total), T, Total> clear{job.total, sum.data(), {}};
    if constexpr (has<TotalKind, Options...>) clear.total = {total_address<Exec>(options...)};
    for_each_index("Upsweep::clear bad offsets", context.exec(), clear.threads(), clear);
  } else {
    [[maybe_unused]] T sum = 0;
    if (total_on_host || !context.keeps_faults()) {
      sum = await_value<T>(context, [&](Store<T> to_host) { first_pass({}, to_host); });
      job.total.check.require(context, sum);
    } else {
      context.with_fault_note("counts", [&](FaultNote const& note) { first_pass(note, {}); });
    }
    if (in_place) scan({}, {});
    if constexpr (total_on_host) {
      if (in_place) context.wait("Upsweep::wait, as for any total on the host");
      Store<TotalOf<Options...>>{total_address<Exec>(options...)}(sum);
    }
  }
}

struct CountsToOffsets {
  template <FromHost Where, class Counts, class Offsets, class... Options>
  auto operator()(Where const& where, Counts const& counts, Offsets const& offsets,
                  Options const&... options) const {
    if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, counts, offsets, options...);
    } else if constexpr (is_taken<Counts>) {
      CallCounts<!TotalOnHost<ExecOf<Where>, Options...>, Where, Options...> const taken(
          "counts_to_offsets", where, counts, std::max<int64_t>(size_of(offsets) - 1, 0));
      return (*this)(where, taken.items(counts), offsets, options..., taken.option());
    } else if constexpr (passes<NeedsInput<ExecOf<Where>, Counts>,
                                NeedsOutput<ExecOf<Where>, Offsets>,
                                Accepts<CountKind, OperatorKind, InitKind, TotalKind, Nonblocking,
                                        Reproducible, Unchecked, Deferred, UseNative, UsePortable,
                                        Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      using Count = ValueOf<Counts>;
      using Offset = ValueOf<Offsets>;
      Call const call("counts_to_offsets", options...);
      int64_t const n = size_of(counts);
      Length const length = length_with(n, options...);
      auto const check = [&] {
        auto const input = argument("counts", counts);
        call.require_size(input, 0);
        auto const output = argument("offsets", offsets, n + 1);
        call.require_room_for_each(input, output, 1);
        call.require_apart(total_argument(options...), input, output);
      };
      CallSignature const signature = signature_of<Count>(call, options...);

      if constexpr (is_checked<Count, Options...>) {
        using T = SumOf<Count, Offset>;
        // An unsigned sum that does not fit stays at the highest value.
        constexpr int64_t limit =
            std::min({highest_count<Offset>(), highest_count<TotalOf<Options...>>(),
                      highest_count<T>() - (std::is_same_v<T, unsigned> ? 1 : 0)});
        auto const first = Impl::get<InitKind>(options..., init(0)).value;
        auto const check_all = [&] {
          check();
          if (is_negative(first) || is_below(limit, first)) {
            call.fail("the init is ", first, ", but offsets go from 0 to ", limit);
          }
        };
        CheckedLastOffset<decltype(sink_of(offsets)), decltype(source_of(counts)), T> const last{
            {sink_of(offsets), length}, {source_of(counts), length, int64_t(first), limit}};
        auto const job = scan_job(n, operands_of<T>(source_of(counts)), sink_of(offsets),
                                  AddCounts{}, Maybe<T>{T(first), true}, false, last);
        if constexpr (is_ranks<Where> || has<Nonblocking, Options...>) {
          return scan_array(where, call, signature.with(limit), std::tie(counts, offsets),
                            check_all, job, options...);
        } else {
          check_all();
          auto&& context = context_of(where);
          scan_counts(context, job, same_items(counts, offsets), options...);
        }
      } else {
        using T = Accumulator<Count, Offset, Options...>;
        auto out = results_to<T>(sink_of(offsets));
        auto const job = scan_job(n, operands_of<T, Options...>(source_of(counts)), out,
                                  operator_of<T>(options...), seed_of<T, Offset, true>(options...),
                                  false, LastOffset<decltype(out)>{out, length});
        return scan_array(where, call, signature, std::tie(counts, offsets), check, job,
                          options...);
      }
    } else {
      return Misused{};
    }
  }

 private:
  /// With anything but a sum of integers, the counts are the user's own items.
  template <class Count, class... Options>
  static constexpr bool is_checked =
      !has<Unchecked, Options...> && std::is_same_v<OperatorOf<Options...>, Sum> &&
      Integral<Count> && sizeof(Count) <= 8 &&
      Integral<ValueOf<typename Find<InitKind, Init<int>, Options...>::type>>;

  /// Kernels are fastest when they convert nothing, and otherwise on narrow items.
  template <class Count, class Offset>
  using SumOf = std::conditional_t<std::is_same_v<Count, Offset> && sizeof(Count) >= 4, Count,
                                   std::conditional_t<highest_count<Count>() <= INT32_MAX &&
                                                          highest_count<Offset>() <= INT32_MAX,
                                                      int, int64_t>>;
};

}  // namespace Impl

/// `counts_to_offsets(where, counts, offsets, options...)`: the exclusive scan of `n` counts, and
/// then their total, as `n + 1` offsets.
///
/// `counts` may be the first `n` items of `offsets`. Over `Ranks`, the offsets are global. A
/// negative count, or a sum that the offsets cannot hold, is a fault unless `unchecked`. On a
/// `Workspace` the call does not wait for that, but keeps it for `check()`.
UPSWEEP_IMPL_FUNCTION<Impl::CountsToOffsets> counts_to_offsets{};

}  // namespace Upsweep
