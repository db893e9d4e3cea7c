#pragma once

// Checks of what only the data shows. Each is a pass of its own, so that a call with bad data
// writes nothing.

#include <upsweep/algorithm/across.hpp>
#include <upsweep/core/segments.hpp>

namespace Upsweep::Impl {

/// What a sequence of integers must satisfy.
struct Rule {
  int64_t highest;
  bool sorted;
};

/// Item `i` is the index of the first fault in the pair of items `i` and `i + step`.
template <class Source>
struct Faults {
  using value_type = int64_t;
  Source source;
  int64_t highest;
  int step;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t i) const {
    auto const a = static_cast<int64_t>(source(i));
    auto const b = static_cast<int64_t>(source(i + step));
    int64_t const second = int(b < a) + int(b > highest) > 0 ? i + step : INT64_MAX;
    return int(a < 0) + int(a > highest) > 0 ? i : second;
  }
};

template <class Source>
struct ReadItem {
  Source source;
  Store<ValueOf<Source>> store;

  KOKKOS_FUNCTION void operator()(int64_t i) const { store(source(i)); }
};

/// Waits, and throws at the first item of `x` that is negative or breaks the rule.
template <class... Options, class Exec, class In>
void require_valid([[maybe_unused]] Call const& call, [[maybe_unused]] Context<Exec>& context,
                   [[maybe_unused]] Argument<In> const& x, [[maybe_unused]] Rule rule) {
  if constexpr (!has<Unchecked, Options...>) {
    if (x.used == 0) return;
    auto const source = source_of(x.value);
    using Source = std::remove_const_t<decltype(source)>;
    Faults<Source> const faults{source, rule.highest, rule.sorted && x.used > 1 ? 1 : 0};
    auto const bad = await_value<int64_t>(context, [&](auto store) {
      run_job<Options...>(context, scan_job(x.used - faults.step, faults, Discard{}, Min{},
                                            Maybe<int64_t>{}, true, store));
    });
    if (bad == INT64_MAX) return;

    auto const item = [&](int64_t i) {
      return await_value<ValueOf<In>>(context, [&](auto store) {
        deliver(context.exec(), ReadItem<Source>{source, store}, i);
      });
    };
    ValueOf<In> const value = item(bad);
    std::string const what = x.name() + " has " + text(value) + " at index " + text(bad);
    if (std::cmp_less(+value, 0)) call.fail(what, ", which is negative");
    if (std::cmp_greater(+value, rule.highest)) {
      call.fail(what, ", but the highest allowed is ", rule.highest);
    }
    call.fail(what, ", after ", item(bad - 1), ": it must not decrease");
  }
}

}  // namespace Upsweep::Impl
