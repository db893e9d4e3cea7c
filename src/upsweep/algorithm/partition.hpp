// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/selection.hpp>

namespace Upsweep {
namespace Impl {

struct Partition {
  template <FromHost Where, class In, class Out, class Predicate, class... Options>
  auto operator()(Where const& where, In const& in, Out const& out, Predicate const& predicate,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (any_takes<In>) {
      return call_on_counts("partition", *this, where, in, out, predicate, options...);
    } else if constexpr (passes<NeedsOneDevice<Where>, NeedsItems<Exec, In>, NeedsOutput<Exec, Out>,
                                NeedsPredicateOfItem<Predicate, In>,
                                Accepts<TotalKind, Unchecked, Deferred, UseNative, UsePortable,
                                        Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call("partition", options...);
      int64_t const n = size_of(in);
      auto const input = argument("input", in);
      auto const output = argument("output", out, n);
      call.require_room_for_each(input, output);
      call.require_apart(total_argument(options...), input, output);

      auto&& context = context_of(where);
      StableSource const stable(pick_backend<Exec, 0, Options...>(), context, source_of(in), n,
                                same_items(in, out));
      KeepByValue<Predicate> const keep{predicate};
      Scratch<int64_t, Exec> const kept(context, 1);
      count_kept<Options...>(context, n, stable.source(), keep, kept.data());
      auto const work = [&](auto total) {
        After<decltype(sink_of(out))> const rejected{sink_of(out), kept.data()};
        run_selection<Options...>(context, select_job(n, stable.source(), keep, sink_of(out),
                                                      rejected, Discard{}, total));
      };
      return with_count(context, Room::of(n), work, options...);
    } else {
      return Misused{};
    }
  }
};

}  // namespace Impl

/// `partition(where, in, out, predicate, options...)`: the items for which `predicate(item)` holds,
/// and then the others, both in order. Returns how many there are of the first.
///
/// `out` may be exactly `in`, which takes a copy of it in scratch.
UPSWEEP_IMPL_FUNCTION<Impl::Partition> partition{};

}  // namespace Upsweep
