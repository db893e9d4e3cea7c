#pragma once

#include <upsweep/algorithm/faults.hpp>
#include <upsweep/algorithm/function.hpp>
#include <upsweep/backend/expand.hpp>

namespace Upsweep {
namespace Impl {

/// If `Checked`, waits for the sum of the counts, and calls `fault()`, which throws, if it is bad.
template <bool Checked, class... Options, class Exec, class Counts, class Emit, class Total,
          class Fault>
void run_expand(Context<Exec>& context, int64_t n, Counts const& counts, Emit const& emit,
                Total const& total, [[maybe_unused]] Fault const& fault) {
  constexpr auto backend = pick_backend<Exec, sizeof(int64_t), Options...>();
  if (n == 0) return deliver(context.exec(), total, int64_t(0));
  int64_t const groups = ceil_div(n, expand_group);
  Scratch<int64_t, Exec> const scratch(context, groups + 1);
  int64_t* const starts = scratch.data();
  sum_groups(backend, context.exec(), GroupSums<Counts>{n, counts, starts});
  auto const scan = [&](Store<int64_t> store) {
    run_job<Options...>(
        context, scan_job(groups, Contiguous<int64_t const>{starts}, Contiguous<int64_t>{starts},
                          AddCounts{}, Maybe<int64_t>{}, false,
                          Both<Store<int64_t>, Store<int64_t>>{{starts + groups}, store}));
  };
  if constexpr (Checked) {
    if (await_value<int64_t>(context, scan) < 0) fault();
  } else {
    scan({});
  }
  expand_kernel(backend, context, ExpandJob<Counts, Emit, Total>{n, counts, emit, total, starts});
}

struct Expand {
  template <FromHost Where, class Counts, class Emit, class... Options>
  auto operator()(Where const& where, Counts const& counts, Emit const& emit,
                  Options const&... options) const {
    require_one_device<Where>();
    require_input<ExecOf<Where>, Counts>();
    require_integers<Counts>();
    static_assert(std::is_invocable_v<Emit const&, int64_t, int64_t, int64_t>,
                  "Upsweep: expand needs an emit(i, k, position) const");
    Accepts<TotalKind, Unchecked, UsePortable, Label>::check<Options...>();

    Call const call("expand", options...);
    auto const input = argument("counts", counts);
    call.require_size(input, 0);
    call.require_apart(total_argument(options...), input);
    auto&& context = context_of(where);
    auto const fault = [&] {
      require_valid<Options...>(call, context, input, {.highest = INT64_MAX, .sorted = false});
      call.fail(input.name(), " asks for too many results");
    };
    auto const work = [&](auto total) {
      run_expand<!has<Unchecked, Options...>, Options...>(
          context, input.used, operands_of<int64_t>(source_of(counts)), emit, total, fault);
    };
    return with_count(context, work, options...);
  }
};

}  // namespace Impl

/// `expand(where, counts, emit, options...)`: calls `emit(i, k, position)` once for each `k` below
/// `counts[i]`, where `position` numbers the results in the order of `i` and `k`. Returns how many.
///
/// The results are spread evenly over the device, whatever the counts. The call waits to check that
/// no count is negative, unless `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::Expand> expand{};

}  // namespace Upsweep
