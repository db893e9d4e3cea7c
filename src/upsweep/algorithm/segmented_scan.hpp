#pragma once

#include <upsweep/algorithm/segments.hpp>

namespace Upsweep::Impl {

/// A scan `by_offsets`, `by_flags` or `by_keys`.
template <bool Inclusive, class Where, class In, class Out, class... Options>
void scan_segments(char const* name, Where const& where, In const& in, Out const& out,
                   Options const&... options) {
  using Exec = ExecOf<Where>;
  require_one_device<Where>();
  require_input<Exec, In>();
  require_output<Exec, Out>();
  static_assert(!SegmentedByParents<Options...>,
                "Upsweep: by_parents is for reductions: scan sorted parents with by_keys");
  static_assert(!has<TotalKind, Options...>,
                "Upsweep: segments have no one total: call segmented_reduce for theirs");
  Accepts<SegmentsKind, EqualKind, OperatorKind, InitKind, TotalKind, Backward, Unchecked,
          UsePortable, Label>::check<Options...>();
  using T = Accumulator<ValueOf<In>, ValueOf<Out>, Options...>;

  Call const call(name, options...);
  int64_t const n = size_of(in);
  auto const input = argument("input", in);
  auto const output = argument("output", out, n);
  call.require_room_for_each(input, output);
  auto const segments = segments_argument<Exec>(call, n, options...);
  call.require_apart(output, segments);

  auto const job = segmented_job(n, operands_of<T, Options...>(source_of(in)),
                                 results_to<T>(sink_of(out)), Discard{}, operator_of<T>(options...),
                                 seed_of<T, ValueOf<Out>, !Inclusive>(options...), Inclusive);
  auto&& context = context_of(where);
  if constexpr (SegmentedByOffsets<Options...>) {
    run_by_offsets<Options...>(call, context, job, segments);
  } else {
    run_by_runs<Options...>(context, job, source_of(segments.value), is_head_of(options...),
                            Discard{}, Discard{});
  }
}

}  // namespace Upsweep::Impl
