// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/gapped_job.hpp>

namespace Upsweep::Impl {

template <class... Options>
struct NeedsScanSegments {
  static_assert(!SegmentedByParents<Options...>,
                "Upsweep: by_parents is for reductions: scan sorted parents with by_keys");
  static_assert(!has<TotalKind, Options...>,
                "Upsweep: segments have no one total: call segmented_reduce for theirs");
  static constexpr bool value = !SegmentedByParents<Options...> && !has<TotalKind, Options...>;
};

/// A scan `by_offsets`, `by_ranges`, `by_flags` or `by_keys`.
template <bool Inclusive, class Where, class In, class Out, class... Options>
void scan_segments(char const* name, Where const& where, In const& in, Out const& out,
                   Options const&... options) {
  using Exec = ExecOf<Where>;
  if constexpr (passes<NeedsInput<Exec, In>, NeedsOutput<Exec, Out>, NeedsScanSegments<Options...>,
                       NeedsSegmentsInput<Where, Options...>,
                       Accepts<SegmentsKind, EqualKind, OperatorKind, InitKind, TotalKind, Backward,
                               Unchecked, Deferred, Reproducible, UsePortable,
                               Label>::Given<Options...>,
                       NeedsDeferrable<Where, Options...>>) {
    using T = Accumulator<ValueOf<In>, ValueOf<Out>, Options...>;

    Call const call(name, options...);
    int64_t const n = size_of(in);
    auto const segments = named_segments(n, options...);
    auto const job = segmented_job(
        n, operands_of<T, Options...>(source_of(in)), results_to<T>(sink_of(out)), Discard{},
        operator_of<T>(options...), seed_of<T, ValueOf<Out>, !Inclusive>(options...), Inclusive);
    check_arguments(where, call, segmented_signature<ValueOf<In>>(call, job, segments, options...),
                    n, [&] {
                      auto const output = argument("output", out, n);
                      call.require_room_for_each(argument("input", in), output);
                      require_segments<Options...>(call, segments, n);
                      call.require_apart(output, segments);
                    });
    if constexpr (SegmentedByOffsets<Options...>) {
      auto&& context = context_of(where);
      run_by_offsets<Options...>(call, context, job, segments);
    } else if constexpr (SegmentedByRanges<Options...>) {
      auto const& ranges = Impl::get<SegmentsKind>(options...);
      require_gaps(call, ranges, argument("output", out, n));
      auto&& context = context_of(where);
      run_by_ranges<Options...>(call, context, job, ranges);
    } else if constexpr (is_ranks<Where>) {
      Distributed::scan_by_runs<Options...>(where, job, source_of(segments.value),
                                            is_head_of(options...));
    } else {
      auto&& context = context_of(where);
      run_by_runs<Options...>(context, job, source_of(segments.value), is_head_of(options...),
                              Discard{}, Discard{});
    }
  }
}

}  // namespace Upsweep::Impl
