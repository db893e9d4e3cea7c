// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/folding.hpp>
#include <upsweep/algorithm/parents.hpp>
#include <upsweep/algorithm/reducers.hpp>

namespace Upsweep {
namespace Impl {

struct Histogram {
  template <FromHost Where, class Keys, class Counts, class... Options>
  void operator()(Where const& where, Keys const& keys, int64_t bins, Counts const& counts,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (is_taken<Keys>) {
      CallCounts<!waits_to_check<Options...>, Where, Options...> const taken("histogram", where,
                                                                             keys);
      (*this)(where, taken.items(keys), bins, counts, options..., taken.option());
    } else if constexpr (passes<NeedsOneDevice<Where>, NeedsIntegers<Role::keys, Exec, Keys>,
                                NeedsOutput<Exec, Counts>,
                                Accepts<CountKind, DropNegative, Unchecked, Deferred, UsePortable,
                                        Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call("histogram", options...);
      require_groups(call, bins);
      auto const input = argument("keys", keys);
      auto const output = argument("counts", counts, bins);
      call.require_size(input, 0);
      call.require_size(output, bins);
      call.require_apart(output, input);
      auto&& context = context_of(where);
      using Count = ValueOf<Counts>;
      int64_t const n = input.used;
      auto const count_into = [&]<class Out>(Out const& out) {
        with_keys<Options...>(call, context, input, length_with(n, options...),
                              keys_below<Options...>(bins), [&](auto const& valid, Finding found) {
                                run_fold_from<Options...>(
                                    context, ValueOf<Out>(0),
                                    fold_job(n, Ones<ValueOf<Out>>{}, valid, bins, out, Sum{}),
                                    found);
                              });
      };
      if constexpr (Integer<Count>) {
        if constexpr (FoldsAtomically<Sum, Ones<Count>, decltype(sink_of(counts))>) {
          if (holds_up_to<Count>(n)) return count_into(sink_of(counts));
        }
      }
      Scratch<int64_t, Exec> const scratch(context, bins);
      Contiguous<int64_t> const wide{scratch.data()};
      count_into(wide);
      write_counts<Options...>(call, context, n, wide, output);
    }
  }

 private:
  /// Copies counts of up to `n` to an output that may be too narrow for them.
  template <class... Options, class Exec, class Counts>
  static void write_counts([[maybe_unused]] Call const& call, Context<Exec>& context,
                           [[maybe_unused]] int64_t n, Contiguous<int64_t> const& wide,
                           Argument<Counts> const& output) {
    constexpr auto backend = pick_backend<Exec, 0, Options...>();
    if constexpr (!holds_up_to<ValueOf<Counts>>(max_items)) {
      if (output.used > 0 && !holds_up_to<ValueOf<Counts>>(n)) {
        if constexpr (has<Deferred, Options...>) {
          return transform(backend, context, output.used, wide,
                           NarrowCounts<decltype(sink_of(output.value))>{
                               capped_sink_of(output.value), context.deferred_note(output.role)});
        } else {
          call.require_range(output, await_fold<Options...>(context, output.used, wide, Max{}));
        }
      }
    }
    transform(backend, context, output.used, wide, sink_of(output.value));
  }
};

}  // namespace Impl

/// `histogram(where, keys, bins, counts, options...)`: `counts[b]` is how many keys are `b`. A
/// negative key is an error, unless `drop_negative`. Waits to check the keys, unless `deferred` or
/// `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::Histogram> histogram{};

}  // namespace Upsweep
