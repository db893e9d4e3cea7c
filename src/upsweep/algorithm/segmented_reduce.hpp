#pragma once

#include <upsweep/algorithm/along.hpp>
#include <upsweep/algorithm/by_parents.hpp>
#include <upsweep/algorithm/reducers.hpp>

namespace Upsweep {
namespace Impl {

struct SegmentedReduce {
  template <FromHost Where, class In, class Out, class... Options>
  auto operator()(Where const& where, In const& in, Out const& out,
                  Options const&... options) const {
    require_one_device<Where>();
    static_assert(has<SegmentsKind, Options...>,
                  "Upsweep: segmented_reduce needs by_offsets(v), by_flags(v), by_keys(v), "
                  "by_parents(v, n) or along(axis)");
    if constexpr (has<Along, Options...>) {
      static_assert(!has<ReducerKind, Options...>,
                    "Upsweep: Count, CountNonzero, ArgMin and ArgMax do not work with along(axis): "
                    "describe the lines with by_offsets");
      reduce_along(where, in, out, options...);
    } else {
      require_input<ExecOf<Where>, In>();
      require_output<ExecOf<Where>, Out>();
      if constexpr (has<ArgMin, Options...> || has<ArgMax, Options...>) require_signed<Out>();
      Accepts<SegmentsKind, EqualKind, OperatorKind, ReducerKind, InitKind, TotalKind, Backward,
              Unchecked, UsePortable, Label>::check<Options...>();

      Call const call("segmented_reduce", options...);
      auto const input = argument("input", in);
      call.require_size(input, 0);
      if constexpr (has<ArgMin, Options...> || has<ArgMax, Options...>) {
        call.require_range(argument("output", out), input.used - 1);
      }
      auto const segments = segments_argument<ExecOf<Where>>(call, input.used, options...);
      auto&& context = context_of(where);
      if constexpr (SegmentedByFlags<Options...> || SegmentedByKeys<Options...>) {
        return of_runs(call, context, input, out, segments, options...);
      } else {
        of_groups(call, context, input, out, segments, options...);
      }
    }
  }

 private:
  // The data decides how many segments there are.
  template <class Exec, class In, class Out, class Keys, class... Options>
  static auto of_runs(Call const& call, Context<Exec>& context, Argument<In> const& input,
                      Out const& out, Argument<Keys> const& keys, Options const&... options) {
    call.require_all_apart(std::tuple(input, keys), argument("output", out, input.used),
                           total_argument(options...));
    auto const job = reduction_job<ValueOf<Out>, false>(input.used, source_of(input.value),
                                                        capped_sink_of(out), options...);
    auto const work = [&](auto total) {
      run_by_runs<Options...>(context, job, source_of(keys.value), is_head_of(options...),
                              Discard{}, total);
    };
    return with_count(context, work, options...);
  }

  template <class Exec, class In, class Out, class Groups, class... Options>
  static void of_groups(Call const& call, Context<Exec>& context, Argument<In> const& input,
                        Out const& out, Argument<Groups> const& groups, Options const&... options) {
    static_assert(!has<TotalKind, Options...>,
                  "Upsweep: the number of these segments is known: remove total(x)");
    int64_t count = groups.used - 1;
    if constexpr (SegmentedByParents<Options...>) {
      count = Impl::get<SegmentsKind>(options...).groups;
      require_groups(call, count);
      call.require_same_size(input, groups);
    }
    auto const output = argument("output", out, count);
    call.require_size(output, count);
    call.require_apart(output, input, groups);

    auto const job = reduction_job<ValueOf<Out>, true>(input.used, source_of(input.value),
                                                       sink_of(out), options...);
    if constexpr (SegmentedByParents<Options...>) {
      run_by_parents<Options...>(call, context, job, groups, count);
    } else {
      run_by_offsets<Options...>(call, context, job, groups);
    }
  }
};

}  // namespace Impl

/// `segmented_reduce(where, in, out, segments, options...)`: `out[s]` is the fold of segment `s`,
/// after the `init`. An empty segment gives the `init`, or else the identity.
///
/// By flags or keys, it writes what fits and returns the number of segments. By offsets or parents,
/// it waits to check them, unless `unchecked`. `out` may not overlap an input.
UPSWEEP_IMPL_FUNCTION<Impl::SegmentedReduce> segmented_reduce{};

}  // namespace Upsweep
