#pragma once

#include <upsweep/algorithm/grouping.hpp>
#include <upsweep/algorithm/parents.hpp>

namespace Upsweep {
namespace Impl {

struct Histogram {
  template <FromHost Where, class Keys, class Counts, class... Options>
  void operator()(Where const& where, Keys const& keys, int64_t bins, Counts const& counts,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (passes<NeedsOneDevice<Where>, NeedsIntegers<Role::keys, Exec, Keys>,
                         NeedsOutput<Exec, Counts>,
                         Accepts<DropNegative, Unchecked, UsePortable, Label>::Given<Options...>>) {
      Call const call("histogram", options...);
      require_groups(call, bins);
      auto const input = argument("keys", keys);
      auto const output = argument("counts", counts, bins);
      call.require_size(input, 0);
      call.require_size(output, bins);
      call.require_apart(output, input);
      auto&& context = context_of(where);
      Scratch<int64_t, Exec> const scratch(context, bins + 1);
      Finding const found =
          require_valid<Options...>(call, context, input, keys_below<Options...>(bins));
      Contiguous<int64_t> const offsets{scratch.data()};
      run_grouping<Options...>(
          context, group_job(input.used, source_of(keys), Discard{}, bins, offsets, Discard{}),
          found);
      Lengths<Contiguous<int64_t>> const lengths{offsets};
      if (bins > 0 && !holds_up_to<ValueOf<Counts>>(input.used)) {
        call.require_range(output, await_fold<Options...>(context, bins, lengths, Max{}));
      }
      transform(pick_backend<Exec, 0, Options...>(), context, bins, lengths, sink_of(counts));
    }
  }
};

}  // namespace Impl

/// `histogram(where, keys, bins, counts, options...)`: `counts[b]` is how many keys are `b`. A
/// negative key is an error, unless `drop_negative`. Waits to check the keys, unless `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::Histogram> histogram{};

}  // namespace Upsweep
