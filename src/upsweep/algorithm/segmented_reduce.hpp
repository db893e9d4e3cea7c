// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/along.hpp>
#include <upsweep/algorithm/by_parents.hpp>
#include <upsweep/algorithm/padded_input.hpp>
#include <upsweep/algorithm/parents.hpp>
#include <upsweep/algorithm/reducers.hpp>

namespace Upsweep {
namespace Impl {

struct SegmentedReduce {
  template <FromHost Where, class In, class Out, class... Options>
  auto operator()(Where const& where, In const& in, Out const& out,
                  Options const&... options) const {
    static_assert(has<SegmentsKind, Options...> || is_padded<In>,
                  "Upsweep: segmented_reduce needs by_offsets(v), by_flags(v), by_keys(v), "
                  "by_parents(v, n), by_ranges(b, e) or along(axis), or padded_rows as its input");
    static_assert(!has<Along, Options...> || !has<ReducerKind, Options...>,
                  "Upsweep: Count, CountNonzero, ArgMin and ArgMax do not work with along(axis): "
                  "describe the lines with by_offsets");
    if constexpr (is_padded<In>) {
      reduce_rows(where, in, out, options...);
    } else if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, in, out, options...);
    } else if constexpr (any_takes<In, Options...> && SegmentedByParents<Options...>) {
      auto const& by = Impl::get<SegmentsKind>(options...);
      CallCounts<!waits_to_check<Options...>, Where, Options...> const counts(
          "segmented_reduce", where, by.parents, INT64_MAX, in);
      auto const plain = [&]<class Option>(Option const& option) {
        if constexpr (SegmentedByParents<Option>) {
          return by_parents(counts.items(option.parents), option.groups);
        } else {
          return option;
        }
      };
      (*this)(where, counts.items(in), out, plain(options)..., counts.option());
    } else if constexpr (any_takes<In, Options...>) {
      return call_on_counts("segmented_reduce", *this, where, in, out, options...);
    } else if constexpr (has<Along, Options...>) {
      if constexpr (!has<ReducerKind, Options...>) reduce_along(where, in, out, options...);
    } else if constexpr (has<SegmentsKind, Options...>) {
      return of_segments(where, in, out, options...);
    }
  }

 private:
  template <class Where, class In, class Out, class... Options>
  static auto of_segments(Where const& where, In const& in, Out const& out,
                          Options const&... options) {
    if constexpr (passes<NeedsInput<ExecOf<Where>, In>, NeedsOutput<ExecOf<Where>, Out>,
                         NeedsSigned<Out, locates<Options...>>,
                         NeedsSegmentsInput<Where, Options...>,
                         Accepts<CountKind, SegmentsKind, EqualKind, OperatorKind, ReducerKind,
                                 InitKind, TotalKind, RankOffsetKind, Backward, WhatFits, Unchecked,
                                 Deferred, Reproducible, UsePortable, Label>::Given<Options...>,
                         NeedsDeferrable<Where, Options...>>) {
      Call const call("segmented_reduce", options...);
      auto const input = argument("input", in);
      auto const segments = named_segments(input.used, options...);
      if constexpr (SegmentedByFlags<Options...> || SegmentedByKeys<Options...>) {
        return of_runs(call, where, input, out, segments, options...);
      } else {
        auto&& context = context_of(where);
        of_groups(call, context, input, out, segments, options...);
      }
    } else {
      return Misused{};
    }
  }

  // The data decides how many segments there are.
  template <class Where, class In, class Out, class Keys, class... Options>
  static auto of_runs(Call const& call, Where const& where, Argument<In> const& input,
                      Out const& out, Argument<Keys> const& keys, Options const&... options) {
    int64_t const n = input.used;
    auto const output = argument("output", out, n);
    auto job = reduction_job<ValueOf<Out>, false>(n, source_of(input.value), capped_sink_of(out),
                                                  options...);
    GlobalRange const place = check_arguments(
        where, call, segmented_signature<ValueOf<In>>(call, job, keys, options...), n, [&] {
          call.require_size(input, 0);
          require_segments<Options...>(call, keys, n);
          call.require_all_apart(std::tuple(input, keys), output, total_argument(options...),
                                 offset_argument(options...));
        });
    if constexpr (locates<Options...>) {
      call.require_range(output, place.all - 1);
      job.in.first = place.first;
    }
    return with_safe_counts<Options...>(job, place.all, output, [&](auto const& safe_job) {
      return reduce_by_runs(where, Room::of<Options...>(n, output), safe_job, source_of(keys.value),
                            Discard{}, options...);
    });
  }

  template <class Exec, class In, class Out, class Groups, class... Options>
  static void of_groups(Call const& call, Context<Exec>& context, Argument<In> const& input,
                        Out const& out, Argument<Groups> const& groups, Options const&... options) {
    static_assert(!has<TotalKind, Options...> && !has<RankOffsetKind, Options...> &&
                      !has<WhatFits, Options...>,
                  "Upsweep: the number of these segments is known: remove total(x) and what_fits");
    call.require_size(input, 0);
    require_segments<Options...>(call, groups, input.used);
    [[maybe_unused]] auto const& segments = Impl::get<SegmentsKind>(options...);
    int64_t count = groups.used - 1;
    if constexpr (SegmentedByParents<Options...>) {
      count = segments.groups;
      require_groups(call, count);
      call.require_same_size(input, groups);
    } else if constexpr (SegmentedByRanges<Options...>) {
      count = groups.used;
    }
    auto const output = argument("output", out, count);
    if constexpr (SegmentedByRanges<Options...>) {
      require_gaps(call, segments, output);
    }
    call.require_size(output, count);
    if constexpr (locates<Options...>) call.require_range(output, input.used - 1);
    call.require_apart(output, input, groups);

    auto const job = reduction_job<ValueOf<Out>, true>(input.used, source_of(input.value),
                                                       sink_of(out), options...);
    [[maybe_unused]] Length const length = length_with(input.used, options...);
    with_safe_counts<Options...>(job, input.used, output, [&](auto const& safe_job) {
      noting_faults(context, safe_job, [&](auto const& noting) {
        if constexpr (SegmentedByParents<Options...>) {
          run_by_parents<Options...>(call, context, noting, groups, length, count);
        } else if constexpr (SegmentedByRanges<Options...>) {
          run_by_ranges<Options...>(call, context, noting, segments);
        } else {
          run_by_offsets<Options...>(call, context, noting, groups);
        }
      });
    });
    if constexpr (waits_to_check<Options...>) context.throw_kept_fault();
  }
};

}  // namespace Impl

/// `segmented_reduce(where, in, out, segments, options...)`: `out[s]` is the fold of segment `s`,
/// after the `init`. An empty segment gives the `init`, or else the identity.
///
/// By flags or keys, it returns the number of segments. By offsets, ranges or parents, and for
/// `padded_rows`, it waits to check them, unless `deferred` or `unchecked`. `out` may not overlap
/// an input.
UPSWEEP_IMPL_FUNCTION<Impl::SegmentedReduce> segmented_reduce{};

}  // namespace Upsweep
