// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Checks of what only the data shows. Each is a pass of its own, so that a call with bad data
// writes nothing.

#include <limits>
#include <upsweep/algorithm/bad_item.hpp>
#include <upsweep/core/segments.hpp>

namespace Upsweep::Impl {

/// What a sequence of integers must satisfy.
struct Constraint {
  int64_t highest;
  bool sorted = false;
  bool may_be_negative = false;
  /// Whether the call could have been asked to drop the negative ones.
  bool could_drop = false;
};

/// For keys, each of which names one of so many rows.
template <class... Options>
constexpr Constraint keys_below(int64_t rows) {
  return {
      .highest = rows - 1, .may_be_negative = has<DropNegative, Options...>, .could_drop = true};
}

/// What a check learns of the items. They go from best to worst, and a check reports the worst.
enum class Finding { sorted, unsorted, negatives, fault, unknown };

/// Item `i` is the `Finding` for items `i` and `i + step`. It has no branch,
/// and compares in the items' own type, so that it fills vectors.
template <class Source>
struct Findings {
  using value_type = int;
  using T = ValueOf<Source>;
  Source source;
  T highest;
  int if_descent, if_negative, if_any;
  int step;

  KOKKOS_FORCEINLINE_FUNCTION Source const& base() const { return source; }

  Findings(Source const& items, Constraint constraint, int distance)
      : source(items),
        highest(holds_up_to<T>(constraint.highest) ? T(constraint.highest)
                                                   : std::numeric_limits<T>::max()),
        if_descent(int(constraint.sorted ? Finding::fault : Finding::unsorted)),
        if_negative(int(constraint.may_be_negative ? Finding::negatives : Finding::fault)),
        if_any(int(constraint.highest < 0 && std::is_unsigned_v<T> ? Finding::fault
                                                                   : Finding::sorted)),
        step(distance) {}

  KOKKOS_FORCEINLINE_FUNCTION int of_item(T x) const {
    int found = (-int(x > highest) & int(Finding::fault)) | if_any;
    if constexpr (std::is_signed_v<T>) found |= -int(x < 0) & if_negative;
    return found;
  }

  KOKKOS_FORCEINLINE_FUNCTION int of_step(T a, T b) const { return -int(b < a) & if_descent; }

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int64_t i) const {
    T const a = source(i);
    T const b = source(i + step);
    int const items = of_item(a) | of_item(b);
    int const order = of_step(a, b);
    return items > order ? items : order;
  }
};

template <class Source>
struct BreaksConstraint {
  Findings<Source> findings;

  KOKKOS_FUNCTION bool operator()(int64_t i) const {
    auto const item = findings.source(i);
    return findings.of_item(item) == int(Finding::fault) ||
           findings.of_step(findings.source(i > 0 ? i - 1 : 0), item) == int(Finding::fault);
  }
};

template <class Source>
struct RaiseIfBad {
  BreaksConstraint<Source> is_bad;
  Store<int> store;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    if (is_bad(i)) store(1);
  }
};

/// Waits, and returns the worst finding of `n > 0` items.
template <class... Options, class Exec, class Source>
Finding await_finding(Context<Exec>& context, int64_t n, Findings<Source> const& findings,
                      [[maybe_unused]] Constraint constraint) {
  if constexpr (AwaitedValue<int, Exec>::is_pinned) {
    // For so few items, the steps of a reduction take longer than reading them. A pinned value
    // starts as 0, so only a fault has to be written. Whether keys are in order is then not learnt.
    if (n <= 1 << 19 && !constraint.may_be_negative) {
      auto const check = [&](Store<int> store) {
        for_each_index("Upsweep::check items", context.exec(), n,
                       RaiseIfBad<Source>{{findings}, store});
      };
      if (await_value<int>(context, check) != 0) return Finding::fault;
      return constraint.sorted ? Finding::sorted : Finding::unsorted;
    }
  }
  return Finding(await_fold<Options...>(context, n - findings.step, findings, Max{}));
}

/// Waits, and throws at the first item of `x` that breaks the constraint.
template <class... Options, class Exec, class In>
Finding require_valid([[maybe_unused]] Call const& call, [[maybe_unused]] Context<Exec>& context,
                      [[maybe_unused]] Argument<In> const& x,
                      [[maybe_unused]] Constraint constraint) {
  if constexpr (has<Unchecked, Options...>) {
    return Finding::unknown;
  } else {
    static_assert(!has<Deferred, Options...>);
    if (x.used == 0) return Finding::sorted;
    auto const source = source_of(x.value);
    using Source = std::remove_const_t<decltype(source)>;
    Findings<Source> const findings(source, constraint, x.used > 1 ? 1 : 0);
    Finding const found = await_finding<Options...>(context, x.used, findings, constraint);
    if (found != Finding::fault) return found;

    auto const bad =
        locate_bad_item(context, x.used, source, BreaksConstraint<Source>{findings}).value();
    ValueOf<In> const value = bad.value;
    std::string const what = bad.in(x.name());
    if (is_negative(value)) {
      call.fail(what, ", which is negative", constraint.could_drop ? how_to_drop : "");
    }
    if (is_below(constraint.highest, value)) {
      call.fail(what, ", but the highest allowed is ", constraint.highest);
    }
    call.fail(what, ", after ", await_item(context, source, bad.index - 1),
              ": it must not decrease");
  }
}

}  // namespace Upsweep::Impl
