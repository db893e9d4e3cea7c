// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/deferred.hpp>
#include <upsweep/algorithm/distributed.hpp>
#include <upsweep/backend/expand.hpp>

namespace Upsweep {
namespace Impl {

/// Turns `n` counts into `n + 1` offsets in place. `total` gets the last, which is negative if a
/// count is, or if their sum overflows.
template <class... Options, class Exec>
void counts_to_starts(Context<Exec>& context, int64_t n, int64_t* counts, Store<int64_t> total) {
  auto const job = scan_job(n, Contiguous<int64_t const>{counts}, Contiguous<int64_t>{counts},
                            AddCounts{}, Maybe<int64_t>{}, false, Store<int64_t>{counts + n});
  run_job<Options...>(context, also_totalled(job, total));
}

/// Counts that note the first that is negative.
template <class Counts>
struct NotedCounts {
  using value_type = int64_t;
  Counts counts;
  FaultNote note;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t i) const {
    int64_t const count = counts(i);
    if (count < 0) note(Fault::negative, i, count);
    return count;
  }
};

/// The total of those, which is 0 if they are bad. Its note yields to that of any count.
template <class Total>
struct NotedTotal {
  Total total;
  FaultNote note;

  KOKKOS_FUNCTION void operator()(int64_t sum) const {
    if (sum < 0) note(Fault::too_many_results, max_items, 0);
    total(Kokkos::max<int64_t>(sum, 0));
  }
};

template <class Total>
inline constexpr bool is_noted = false;
template <class Total>
inline constexpr bool is_noted<NotedTotal<Total>> = true;

/// If `Checked`, waits for the sum of the counts, and calls `fault()`, which throws, if it is bad.
template <bool Checked, class... Options, class Exec, class Counts, class Emit, class Total,
          class Throw>
void run_expand(Context<Exec>& context, int64_t n, Counts const& counts, Emit const& emit,
                Total const& total, [[maybe_unused]] Throw const& fault) {
  constexpr auto backend = pick_backend<Exec, sizeof(int64_t), Options...>();
  if (n == 0) return deliver(context.exec(), total, int64_t(0));
  int64_t const groups = ceil_div(n, expand_group);
  Scratch<int64_t, Exec> const scratch(context, groups + 1);
  int64_t* const starts = scratch.data();
  if constexpr (is_noted<Total>) {
    sum_groups(backend, context.exec(),
               GroupSums<NotedCounts<Counts>>{n, {counts, total.note}, starts});
  } else if (!context.is_dry()) {
    sum_groups(backend, context.exec(), GroupSums<Counts>{n, counts, starts});
  }
  auto const scan = [&](Store<int64_t> store) {
    counts_to_starts<Options...>(context, groups, starts, store);
  };
  if constexpr (Checked) {
    if (await_value<int64_t>(context, scan) < 0) fault();
  } else {
    scan({});
  }
  expand_kernel(backend, context, ExpandJob<Counts, Emit, Total>{n, counts, emit, total, starts});
}

template <class Emit>
struct NeedsEmit : std::is_invocable<Emit const&, int64_t, int64_t, int64_t> {
  static_assert(NeedsEmit::value, "Upsweep: expand needs an emit(i, k, position) const");
};

struct Expand {
  template <FromHost Where, class Counts, class Emit, class... Options>
  auto operator()(Where const& where, Counts const& counts, Emit const& emit,
                  Options const&... options) const {
    if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, counts, emit, options...);
    } else if constexpr (is_taken<Counts>) {
      CallCounts<!waits_to_check<Options...>, Where, Options...> const taken("expand", where,
                                                                             counts);
      return (*this)(where, taken.items(counts), emit, options..., taken.option());
    } else if constexpr (passes<NeedsIntegers<Role::counts, ExecOf<Where>, Counts>, NeedsEmit<Emit>,
                                Accepts<CountKind, TotalKind, RankOffsetKind, Unchecked, Deferred,
                                        UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call("expand", options...);
      auto const input = argument("counts", counts);
      auto const check_counts = [&]([[maybe_unused]] auto& context) {
        if constexpr (waits_to_check<Options...>) {
          require_valid<Options...>(call, context, input, Constraint{.highest = INT64_MAX});
        }
      };
      auto const source = head_of(operands_of<int64_t>(source_of(counts)), options...);
      auto const work = [&](auto& context, auto total) {
        auto const fault = [&] {
          check_counts(context);
          call.fail(input.name(), " asks for too many results");
        };
        if constexpr (defers<Options...>) {
          run_expand<false, Options...>(
              context, input.used, source, emit,
              NotedTotal<decltype(total)>{total, context.deferred_note("counts")}, fault);
        } else {
          run_expand<waits_to_check<Options...>, Options...>(context, input.used, source, emit,
                                                             total, fault);
        }
      };
      check_arguments(where, call, signature_of<ValueOf<Counts>>(call), input.used, [&] {
        call.require_size(input, 0);
        call.require_all_apart(std::tuple(input), total_argument(options...),
                               offset_argument(options...));
        reserve_for_count(where, work);
        // No rank may emit before all have looked at their counts.
        if constexpr (is_ranks<Where>) check_counts(context_of(where));
      });
      if constexpr (is_ranks<Where>) {
        return Distributed::count(where, Room::of(INT64_MAX), work, options...);
      } else {
        require_no_rank_offset<Options...>();
        auto&& context = context_of(where);
        return with_count(
            context, Room::of(INT64_MAX), [&](auto total) { work(context, total); }, options...);
      }
    } else {
      return Misused{};
    }
  }
};

}  // namespace Impl

/// `expand(where, counts, emit, options...)`: calls `emit(i, k, position)` once for each `k` below
/// `counts[i]`, where `position` numbers the results in the order of `i` and `k`. Returns how many.
///
/// The results are spread evenly over the device, whatever the counts. The call waits to check that
/// no count is negative, unless `deferred` or `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::Expand> expand{};

}  // namespace Upsweep
