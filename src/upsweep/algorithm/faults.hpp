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
  /// Whether the call could have been asked to drop the negative ones.
  bool could_drop = false;
};

/// For keys, each of which names one of so many rows.
template <class... Options>
constexpr Constraint keys_below(int64_t rows) {
  return {
      .highest = rows - 1, .may_be_negative = has<DropNegative, Options...>, .could_drop = true};
}

inline constexpr char const* how_to_drop = ": pass drop_negative to leave such items out";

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
struct BreaksConstraint {
  Findings<Source> findings;

  KOKKOS_FUNCTION bool operator()(int64_t i) const {
    auto const item = findings.source(i);
    return findings.of_item(item) == int(Finding::fault) ||
           findings.of_step(findings.source(i > 0 ? i - 1 : 0), item) == int(Finding::fault);
  }
};

template <class IsBad>
struct NoteFirst {
  IsBad is_bad;
  int64_t* first;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    if (is_bad(i)) Kokkos::atomic_min(first, i);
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

/// Waits, and returns the fold of `n > 0` items. It `is_continued` if their scan follows, and that
/// of other items goes on from this fold.
template <class... Options, class Exec, class Source, class Op>
ValueOf<Source> await_fold(Context<Exec>& context, int64_t n, Source const& source, Op const& op,
                           bool is_continued = false) {
  using T = ValueOf<Source>;
  return await_value<T>(context, [&](auto store) {
    auto job = scan_job(n, source, Discard{}, op, Maybe<T>{}, true, store);
    job.is_continued = is_continued;
    run_job<Options...>(context, job);
  });
}

/// Waits, and returns the first index below `n` for which `is_bad` holds, or `n`. It is slow if
/// there are many, so it is for a call that is about to throw.
template <class Exec, class IsBad>
int64_t locate_first(Context<Exec>& context, int64_t n, IsBad const& is_bad) {
  Scratch<int64_t, Exec> const first(context, 1);
  deliver(context.exec(), Store<int64_t>{first.data()}, n);
  for_each_index("Upsweep::find a fault", context.exec(), n,
                 NoteFirst<IsBad>{is_bad, first.data()});
  return await_copy(context, first.data());
}

/// The same for `flags`, a source of 0 and 1 as `int`. It is quick if all are 0.
template <class... Options, class Exec, class Flags>
int64_t first_flagged(Context<Exec>& context, int64_t n, Flags const& flags) {
  if (n == 0 || await_fold<Options...>(context, n, flags, Max{}) == 0) return n;
  return locate_first(context, n, flags);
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

    int64_t const bad = locate_first(context, x.used, BreaksConstraint<Source>{findings});
    ValueOf<In> const value = await_item(context, source, bad);
    std::string const what = text(x.name(), " has ", value, " at index ", bad);
    if (is_negative(value)) {
      call.fail(what, ", which is negative", constraint.could_drop ? how_to_drop : "");
    }
    if (is_below(constraint.highest, value)) {
      call.fail(what, ", but the highest allowed is ", constraint.highest);
    }
    call.fail(what, ", after ", await_item(context, source, bad - 1), ": it must not decrease");
  }
}

}  // namespace Upsweep::Impl
