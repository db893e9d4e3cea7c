#pragma once

#include <upsweep/algorithm/across.hpp>
#include <upsweep/algorithm/function.hpp>

namespace Upsweep {
namespace Impl {

template <class Out>
struct WriteAt {
  Out out;
  int64_t position;

  template <class T>
  KOKKOS_FUNCTION void operator()(T const& value) const {
    out(position, value);
  }
};

struct CountsToOffsets {
  template <FromHost Where, class Counts, class Offsets, class... Options>
  auto operator()(Where const& where, Counts const& counts, Offsets const& offsets,
                  Options const&... options) const {
    require_input<ExecOf<Where>, Counts>();
    require_output<ExecOf<Where>, Offsets>();
    Accepts<OperatorKind, InitKind, TotalKind, Nonblocking, Reproducible, UsePortable,
            Label>::check<Options...>();
    using T = Accumulator<ValueOf<Counts>, ValueOf<Offsets>, Options...>;

    char const* const name = "counts_to_offsets";
    Call const call(name, options...);
    int64_t const n = size_of(counts);
    auto const check = [&] {
      auto const input = argument("counts", counts);
      auto const output = argument("offsets", offsets, n + 1);
      call.require_room_for_each(input, output, 1);
      call.require_apart(total_argument(options...), input, output);
    };
    auto const out = results_to<T>(sink_of(offsets));
    auto const job =
        scan_job(n, operands_of<T, Options...>(source_of(counts)), out, operator_of<T>(options...),
                 seed_of<T, ValueOf<Offsets>, true>(options...), false,
                 WriteAt<std::remove_const_t<decltype(out)>>{out, n});
    return scan_across(where, call, terms_of<ValueOf<Counts>>(name), std::tie(counts, offsets),
                       check, job, options...);
  }
};

}  // namespace Impl

/// `counts_to_offsets(where, counts, offsets, options...)`: the exclusive scan of `n` counts, and
/// then their total, as `n + 1` offsets.
///
/// `counts` may be the first `n` items of `offsets`. Over `Ranks`, the offsets are global.
UPSWEEP_IMPL_FUNCTION<Impl::CountsToOffsets> counts_to_offsets{};

}  // namespace Upsweep
