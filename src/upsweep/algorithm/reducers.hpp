// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Reductions whose result is not an item. Each is a source, an operator and a sink.

#include <upsweep/backend/jobs/segmented.hpp>
#include <upsweep/core/accumulator.hpp>
#include <upsweep/core/call.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep {
namespace Impl {
struct ReducerKind {};
}  // namespace Impl

/// For `segmented_reduce`: how many items a segment has, or how many that are not zero.
struct Count : Impl::ReducerKind {};
struct CountNonzero : Impl::ReducerKind {};

/// For `segmented_reduce`: the index in the whole input of a segment's first smallest or largest
/// item; -1 if it is empty. NaNs count only if there is nothing else.
struct ArgMin : Impl::ReducerKind {};
struct ArgMax : Impl::ReducerKind {};

namespace Impl {

/// Whether a reduction's results are indices.
template <class... Options>
inline constexpr bool locates = has<ArgMin, Options...> || has<ArgMax, Options...>;

template <class T>
struct Located {
  T value;
  int64_t index;
};

template <class Source>
struct WithIndex {
  using value_type = Located<ValueOf<Source>>;
  Source source;
  int64_t first = 0;  // over `Ranks`, the global index of item 0

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const {
    return {source(i), first + i};
  }

  KOKKOS_FORCEINLINE_FUNCTION Source const& base() const { return source; }
};

template <class Out>
struct IndexOnly {
  Out out;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t s, Located<T> const& best) const {
    out(s, best.index);
  }
};

template <bool Smallest>
struct FirstExtreme {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T const& a, T const& b) const {
    bool const better = Smallest ? is_less(b.value, a.value) : is_less(a.value, b.value);
    return better || (is_nan(a.value) && !is_nan(b.value)) ? b : a;
  }
};

/// The job that folds segments of `in` into `sums`, whose items are `Result`s.
template <class Result, bool MayBeEmpty, class Source, class Sums, class... Options>
auto reduction_job(int64_t n, Source const& in, Sums const& sums, Options const&... options) {
  using Reducer = OptionOf<ReducerKind, Options...>;
  static_assert(
      std::is_same_v<Reducer, Absent> || !(has<OperatorKind, Options...> ||
                                           has<InitKind, Options...> || has<Backward, Options...>),
      "Upsweep: Count, CountNonzero, ArgMin and ArgMax take no operator, init or backward");
  auto const job = [&]<class T>(auto const& source, auto const& sink, auto const& op,
                                Maybe<T> const& seed) {
    return segmented_job(n, source, Discard{}, sink, op, seed, true);
  };
  using Counter = std::conditional_t<Integer<Result>, Result, int64_t>;
  if constexpr (std::is_same_v<Reducer, Count>) {
    return job(Ones<Counter>{}, sums, Sum{}, Maybe<Counter>{});
  } else if constexpr (std::is_same_v<Reducer, CountNonzero>) {
    return job(Converted<Counter, All, Source>{in}, sums, Sum{}, Maybe<Counter>{});
  } else if constexpr (OneOf<Reducer, ArgMin, ArgMax>) {
    using Item = ValueOf<Source>;
    return job(WithIndex<Source>{in}, IndexOnly<Sums>{sums},
               FirstExtreme<std::is_same_v<Reducer, ArgMin>>{},
               Maybe<Located<Item>>{{blank<Item>(), -1}, false});
  } else {
    // A `total` is the count of segments, which must not widen their folds.
    using T = Accumulator<ValueOf<Source>, Result, OperatorOf<Options...>,
                          OptionOf<InitKind, Options...>, OptionOf<Reproducible, Options...>>;
    return job(operands_of<T, Options...>(in), results_to<T>(sums), operator_of<T>(options...),
               seed_of<T, Result, MayBeEmpty>(options...));
  }
}

/// The sink of counts that its items may be too narrow for.
template <class Out>
struct NarrowCounts {
  using value_type = void;
  Capped<Out> out;
  FaultNote note;

  KOKKOS_FUNCTION void operator()(int64_t s, int64_t count) const {
    if (s < out.capacity && !holds_up_to<ValueOf<Out>>(count)) note(Fault::too_narrow, s, count);
    out(s, count);
  }
};

/// Calls `run(job)`. If the job counts, and its `output` does not hold every count up to `most`,
/// `run` gets one that counts in 64 bits and checks each.
template <class... Options, class Job, class Out, class Run>
auto with_safe_counts(Job const& job, [[maybe_unused]] int64_t most,
                      [[maybe_unused]] Argument<Out> const& output, Run const& run) {
  constexpr bool counts = has<Count, Options...> || has<CountNonzero, Options...>;
  if constexpr (counts && !has<Unchecked, Options...> && !holds_up_to<ValueOf<Out>>(max_items)) {
    if (!holds_up_to<ValueOf<Out>>(most)) {
      NarrowCounts<decltype(sink_of(output.value))> const sums{capped_sink_of(output.value),
                                                               {.role = output.role}};
      return run(segmented_job(job.n, operands_of<int64_t>(job.in), Discard{}, sums, Sum{},
                               Maybe<int64_t>{}, true));
    }
  }
  return run(job);
}

/// Calls `run(job)`, and gives a job that checks its counts somewhere to note a fault.
template <class Exec, class Job, class Run>
void noting_faults([[maybe_unused]] Context<Exec>& context, Job job, Run const& run) {
  if constexpr (requires { job.sums.note; }) {
    context.with_fault_note(job.sums.note.role, [&](FaultNote const& note) {
      job.sums.note = note;
      run(job);
    });
  } else {
    run(job);
  }
}

}  // namespace Impl
}  // namespace Upsweep
