#pragma once

// Reductions whose result is not an item. Each is a source, an operator and a sink.

#include <upsweep/backend/jobs/segmented.hpp>
#include <upsweep/core/accumulator.hpp>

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
    bool const better = Smallest ? b.value < a.value : a.value < b.value;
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

}  // namespace Impl
}  // namespace Upsweep
