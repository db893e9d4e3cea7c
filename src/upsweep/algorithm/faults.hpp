#pragma once

// Checks of what only the data shows. Each is a pass of its own, so that a call with bad data
// writes nothing.

#include <upsweep/algorithm/across.hpp>
#include <upsweep/core/segments.hpp>

namespace Upsweep::Impl {

/// What a sequence of integers must satisfy.
struct Rule {
  int64_t highest;
  bool sorted = false;
  bool may_be_negative = false;
};

/// What a check learns of valid items. A fault's index is lower than each of these.
enum class Finding : int64_t { unknown = INT64_MAX - 3, negatives, unsorted, sorted };

/// Item `i` is the index of the first fault in the pair of items `i` and `i + step`, or a
/// `Finding`.
template <class Source>
struct Faults {
  using value_type = int64_t;
  Source source;
  Rule rule;
  int step;

  KOKKOS_FORCEINLINE_FUNCTION int64_t judge(int64_t item, int64_t i, int64_t otherwise) const {
    bool const may_be_negative = std::is_signed_v<ValueOf<Source>> && rule.may_be_negative;
    int64_t const if_negative = may_be_negative ? int64_t(Finding::negatives) : i;
    int64_t const if_low = item < 0 ? Kokkos::min(if_negative, otherwise) : otherwise;
    return item > rule.highest ? i : if_low;
  }

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t i) const {
    auto const a = static_cast<int64_t>(source(i));
    auto const b = static_cast<int64_t>(source(i + step));
    int64_t const if_descent = rule.sorted ? i + step : int64_t(Finding::unsorted);
    return judge(a, i, judge(b, i + step, b < a ? if_descent : int64_t(Finding::sorted)));
  }
};

template <class Source>
struct ReadItem {
  Source source;
  Store<ValueOf<Source>> store;

  KOKKOS_FUNCTION void operator()(int64_t i) const { store(source(i)); }
};

/// Waits, and returns one item of a source.
template <class Exec, class Source>
ValueOf<Source> await_item(Context<Exec>& context, Source const& source, int64_t i) {
  return await_value<ValueOf<Source>>(context, [&](auto store) {
    deliver(context.exec(), ReadItem<Source>{source, store}, i);
  });
}

/// Waits, and returns the fold of `n > 0` items.
template <class... Options, class Exec, class Source, class Op>
ValueOf<Source> await_fold(Context<Exec>& context, int64_t n, Source const& source, Op const& op) {
  using T = ValueOf<Source>;
  return await_value<T>(context, [&](auto store) {
    run_job<Options...>(context, scan_job(n, source, Discard{}, op, Maybe<T>{}, true, store));
  });
}

/// Waits, and throws at the first item of `x` that breaks the rule.
template <class... Options, class Exec, class In>
Finding require_valid([[maybe_unused]] Call const& call, [[maybe_unused]] Context<Exec>& context,
                      [[maybe_unused]] Argument<In> const& x, [[maybe_unused]] Rule rule) {
  if constexpr (has<Unchecked, Options...>) {
    return Finding::unknown;
  } else {
    if (x.used == 0) return Finding::sorted;
    auto const source = source_of(x.value);
    Faults<std::remove_const_t<decltype(source)>> const faults{source, rule, x.used > 1 ? 1 : 0};
    int64_t const bad = await_fold<Options...>(context, x.used - faults.step, faults, Min{});
    if (bad > int64_t(Finding::unknown)) return Finding(bad);

    ValueOf<In> const value = await_item(context, source, bad);
    std::string const what = x.name() + " has " + text(value) + " at index " + text(bad);
    if (std::cmp_less(+value, 0)) call.fail(what, ", which is negative");
    if (std::cmp_greater(+value, rule.highest)) {
      call.fail(what, ", but the highest allowed is ", rule.highest);
    }
    call.fail(what, ", after ", await_item(context, source, bad - 1), ": it must not decrease");
  }
}

}  // namespace Upsweep::Impl
