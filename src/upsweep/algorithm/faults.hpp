#pragma once

// Checks of what only the data shows. Each is a pass of its own, so that a call with bad data
// writes nothing.

#include <limits>
#include <upsweep/algorithm/across.hpp>
#include <upsweep/core/segments.hpp>

namespace Upsweep::Impl {

/// What a sequence of integers must satisfy.
struct Constraint {
  int64_t highest;
  bool sorted = false;
  bool may_be_negative = false;
};

/// What a check learns of the items. Each hides those before it.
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
struct FirstFault {
  Findings<Source> findings;
  int64_t* first;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    auto const item = findings.source(i);
    if (findings.of_item(item) == int(Finding::fault) ||
        findings.of_step(findings.source(i > 0 ? i - 1 : 0), item) == int(Finding::fault)) {
      Kokkos::atomic_min(first, i);
    }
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

/// Waits, and throws at the first item of `x` that breaks the constraint.
template <class... Options, class Exec, class In>
Finding require_valid([[maybe_unused]] Call const& call, [[maybe_unused]] Context<Exec>& context,
                      [[maybe_unused]] Argument<In> const& x,
                      [[maybe_unused]] Constraint constraint) {
  if constexpr (has<Unchecked, Options...>) {
    return Finding::unknown;
  } else {
    if (x.used == 0) return Finding::sorted;
    auto const source = source_of(x.value);
    using Source = std::remove_const_t<decltype(source)>;
    Findings<Source> const findings(source, constraint, x.used > 1 ? 1 : 0);
    auto const found =
        Finding(await_fold<Options...>(context, x.used - findings.step, findings, Max{}));
    if (found != Finding::fault) return found;

    Scratch<int64_t, Exec> const first(context, 1);
    deliver(context.exec(), Store<int64_t>{first.data()}, x.used);
    for_each_index("Upsweep::find a fault", context.exec(), x.used,
                   FirstFault<Source>{findings, first.data()});
    int64_t const bad = await_item(context, Contiguous<int64_t const>{first.data()}, 0);
    ValueOf<In> const value = await_item(context, source, bad);
    std::string const what = text(x.name(), " has ", value, " at index ", bad);
    if (std::cmp_less(+value, 0)) call.fail(what, ", which is negative");
    if (std::cmp_greater(+value, constraint.highest)) {
      call.fail(what, ", but the highest allowed is ", constraint.highest);
    }
    call.fail(what, ", after ", await_item(context, source, bad - 1), ": it must not decrease");
  }
}

}  // namespace Upsweep::Impl
