// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The checks of a `deferred` call. They leave what they find in the workspace, and give the call's
// kernels data that is safe to use, whatever the caller's is.

#include <upsweep/algorithm/faults.hpp>
#include <upsweep/core/take.hpp>

namespace Upsweep::Impl {

/// Item `i` is `i` if that is bad, so the minimum is the first that is.
template <class IsBad>
struct BadIndices {
  using value_type = int64_t;
  IsBad is_bad;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t i) const {
    return is_bad(i) ? i : INT64_MAX;
  }
};

template <class Report>
struct ReportFirst {
  Report report;
  Store<int> is_bad;

  KOKKOS_FUNCTION void operator()(int64_t first) const {
    is_bad(first < INT64_MAX);
    if (first < INT64_MAX) report(first);
  }
};

/// Queues `report(i)` for the first `i` below `n` for which `is_bad(i)`, and stores whether there
/// is one.
template <class... Options, class Exec, class IsBad, class Report>
void report_first(Context<Exec>& context, int64_t n, IsBad const& is_bad, Report const& report,
                  Store<int> found = {}) {
  run_job<Options...>(
      context, scan_job(n, BadIndices<IsBad>{is_bad}, Discard{}, Min{}, Maybe<int64_t>{INT64_MAX},
                        true, ReportFirst<Report>{report, found}));
}

/// Notes why an item breaks a constraint.
struct ConstraintNote {
  FaultNote note;
  Constraint constraint;

  template <class T>
  KOKKOS_FUNCTION void operator()(int64_t i, T value) const {
    Fault::Kind const negative = constraint.could_drop ? Fault::negative_key : Fault::negative;
    note(is_negative(value)                    ? negative
         : is_below(constraint.highest, value) ? Fault::too_large
                                               : Fault::decreases,
         i, int64_t(value), constraint.highest);
  }
};

template <class Source>
struct ReportItem {
  Source source;
  ConstraintNote note;

  KOKKOS_FUNCTION void operator()(int64_t i) const { note(i, source(i)); }
};

/// Queues the note of the first item of `x` that breaks the constraint.
template <class... Options, class Exec, class In>
void note_first_fault(Context<Exec>& context, Argument<In> const& x, Constraint constraint,
                      Store<int> found = {}) {
  using Source = decltype(source_of(x.value));
  Source const source = source_of(x.value);
  report_first<Options...>(context, x.used, BreaksConstraint<Source>{{source, constraint, 0}},
                           ReportItem<Source>{source, {context.deferred_note(x.role), constraint}},
                           found);
}

/// A source that is all zeros if an earlier kernel has found it bad.
template <class Source>
struct Guarded {
  using value_type = ValueOf<Source>;
  Source source;
  int const* is_bad;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const {
    value_type const item = source(i);
    return *is_bad != 0 ? value_type(0) : item;
  }
  KOKKOS_FORCEINLINE_FUNCTION Source const& base() const { return source; }
};

/// Checks offsets, sorted parents or counts, and returns `work(source)`. If they are bad and the
/// call is `deferred`, that source is all zeros.
template <class... Options, class Exec, class In, class Work>
auto with_valid([[maybe_unused]] Call const& call, Context<Exec>& context, Argument<In> const& x,
                Constraint constraint, Work const& work) {
  if constexpr (defers<Options...>) {
    Scratch<int, Exec> const is_bad(context, 1);
    note_first_fault<Options...>(context, x, constraint, {is_bad.data()});
    return work(Guarded<decltype(source_of(x.value))>{source_of(x.value), is_bad.data()});
  } else {
    require_valid<Options...>(call, context, x, constraint);
    return work(source_of(x.value));
  }
}

/// Keys or indices that are checked as a kernel reads them, so that no pass of its own is needed.
/// One that is bad becomes the `stand_in`. One that is dropped, or past the count of `take`, is -1.
template <class Source>
struct Screened {
  using Raw = ValueOf<Source>;
  using value_type = std::conditional_t<highest_count<Raw>() <= INT32_MAX, int, int64_t>;
  static constexpr bool skips = true;
  Source source;
  Length length;
  ConstraintNote note;
  int64_t stand_in;

  // A kernel that wants several loads in flight calls these two apart.
  KOKKOS_FORCEINLINE_FUNCTION Raw raw(int64_t i) const {
    return length.counts == nullptr || i < length() ? source(i) : Raw(0);
  }
  KOKKOS_FORCEINLINE_FUNCTION value_type screen(int64_t i, Raw key) const {
    ConstraintNote here = note;
    if (length.counts != nullptr) {
      if (i >= length()) return -1;
      here.constraint.highest = Kokkos::min(here.constraint.highest, length.counts->range - 1);
    }
    if (std::uint64_t(key) < std::uint64_t(here.constraint.highest) + 1) return value_type(key);
    if (here.constraint.may_be_negative && is_negative(key)) return -1;
    here(i, key);
    return value_type(stand_in);
  }

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const { return screen(i, raw(i)); }
  KOKKOS_FORCEINLINE_FUNCTION Source const& base() const { return source; }
};

template <class... Options, class Exec, class In>
auto screened([[maybe_unused]] Context<Exec>& context, Argument<In> const& x, Length length,
              Constraint constraint, int64_t stand_in = -1) {
  FaultNote const note = defers<Options...> ? context.deferred_note(x.role) : FaultNote{};
  return Screened<decltype(source_of(x.value))>{
      source_of(x.value), length, {note, constraint}, stand_in};
}

/// Whether a call's kernels read its keys through a `Screened`. A host checks them in a pass of
/// their own, which fills vectors and needs no wait.
template <class Exec, class... Options>
inline constexpr bool screens_keys =
    has<CountOnDevice, Options...> ||
    (defers<Options...> &&
     !std::is_same_v<decltype(pick_backend<Exec, 0, Options...>()), HostBackend>);

/// Checks keys, and returns `work(source, finding)`. If the finding is `unknown`, the work must
/// leave out each key that is no row.
template <class... Options, class Exec, class In, class Work>
auto with_keys([[maybe_unused]] Call const& call, Context<Exec>& context, Argument<In> const& keys,
               [[maybe_unused]] Length length, Constraint constraint, Work const& work,
               [[maybe_unused]] int64_t stand_in = -1) {
  if constexpr (screens_keys<Exec, Options...>) {
    return work(screened<Options...>(context, keys, length, constraint, stand_in),
                Finding::unknown);
  } else if constexpr (defers<Options...>) {
    context.reserve_fault();
    int found = int(Finding::sorted);
    Findings const findings(source_of(keys.value), constraint, keys.used > 1 ? 1 : 0);
    run_job<Options...>(context, scan_job(keys.used - findings.step, findings, Discard{}, Max{},
                                          Maybe<int>{found}, true, Store<int>{&found}));
    if (Finding(found) != Finding::fault) return work(source_of(keys.value), Finding(found));
    note_first_fault<Options...>(context, keys, constraint);
    return work(source_of(keys.value), Finding::unknown);
  } else {
    return work(source_of(keys.value), require_valid<Options...>(call, context, keys, constraint));
  }
}

}  // namespace Upsweep::Impl
