// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The check that the inputs of a merge or a search are in order.

#include <upsweep/algorithm/deferred.hpp>
#include <upsweep/core/order.hpp>

namespace Upsweep::Impl {

/// Item `i` is 1 if key `i + 1` goes before key `i`.
template <class Source, class Order>
struct Descents {
  using value_type = int;
  Source source;
  Order order;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int64_t i) const {
    return int(order(source(i + 1), source(i)));
  }

  KOKKOS_FORCEINLINE_FUNCTION Source const& base() const { return source; }
};

struct ReportDescent {
  FaultNote note;

  KOKKOS_FUNCTION void operator()(int64_t i) const { note(Fault::unsorted, i + 1, 0); }
};

/// Queues the note of the first key that is out of order. Merges and searches stay in bounds
/// whatever the order, so nothing more is needed.
template <class... Options, class Exec, class Order, class In>
void note_unsorted(Context<Exec>& context, Order const& order, Argument<In> const& x) {
  if (x.used < 2) return;
  report_first<Options...>(context, x.used - 1,
                           Descents<decltype(source_of(x.value)), Order>{source_of(x.value), order},
                           ReportDescent{context.deferred_note(x.role)});
}

/// Waits once, and throws at the first key of any of the `inputs` that is out of order.
template <class... Options, class Exec, class Order, class... Ins>
void await_sorted(Call const& call, Context<Exec>& context, Order const& order,
                  Argument<Ins> const&... inputs) {
  if (((inputs.used < 2) && ...)) return;
  auto const descents = [&]<class In>(Argument<In> const& x) {
    return Descents<decltype(source_of(x.value)), Order>{source_of(x.value), order};
  };
  using Flags = Kokkos::Array<int, sizeof...(Ins)>;
  Flags const unsorted = await_value<Flags>(context, [&](Store<Flags> store) {
    auto* flag = reinterpret_cast<int*>(store.target);
    (run_job<Options...>(
         context, scan_job(std::max<int64_t>(inputs.used - 1, 0), descents(inputs), Discard{},
                           Max{}, Maybe<int>{}, true, Store<int>{flag++})),
     ...);
  });

  int k = 0;
  auto const report = [&]<class In>(Argument<In> const& x) {
    if (unsorted[k++] == 0) return;
    int64_t const bad = locate_first(context, x.used - 1, descents(x)) + 1;
    if constexpr (Scalar<ValueOf<In>>) {
      call.fail(x.name(), " is not sorted: it has ", await_item(context, source_of(x.value), bad),
                " at index ", bad, ", after ", await_item(context, source_of(x.value), bad - 1));
    } else {
      call.fail(x.name(), " is not sorted: the key at index ", bad,
                " goes before the one it follows");
    }
  };
  (report(inputs), ...);
}

/// Checks the order of the `inputs` as the call's options say.
template <class... Options, class Exec, class Order, class... Ins>
void require_sorted([[maybe_unused]] Call const& call, [[maybe_unused]] Context<Exec>& context,
                    [[maybe_unused]] Order const& order,
                    [[maybe_unused]] Argument<Ins> const&... inputs) {
  if constexpr (defers<Options...>) {
    (note_unsorted<Options...>(context, order, inputs), ...);
  } else if constexpr (waits_to_check<Options...>) {
    await_sorted<Options...>(call, context, order, inputs...);
  }
}

}  // namespace Upsweep::Impl
