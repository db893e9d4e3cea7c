// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/accumulator.hpp>
#include <upsweep/team/range.hpp>
#include <upsweep/team/tile.hpp>
#include <upsweep/team/total.hpp>
#include <upsweep/team/where.hpp>

namespace Upsweep::Impl {

template <class Exec, class In, class... Options>
using NeedsTileOrRange = std::conditional_t<
    is_own<In>, Accepts<OperatorKind, InitKind, TotalKind, Valid, UsePortable>::Given<Options...>,
    std::conjunction<NeedsInput<Exec, In>, Accepts<OperatorKind, InitKind, TotalKind, Backward,
                                                   UsePortable>::Given<Options...>>>;

struct TeamReduce {
  template <InKernel Where, class In, class... Options>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Where const& where, In const& in,
                                              Options... options) const {
    using Exec = typename Where::execution_space;
    if constexpr (passes<NeedsTileOrRange<Exec, In, Options...>>) {
      using T = ReduceAccumulator<ValueOf<In>, Options...>;
      Collective::require_small<T>();
      constexpr bool may_be_empty = !is_own<In> || has<Valid, Options...>;

      auto const group = Collective::group_of<is_own<In>, Options...>(where);
      auto const source = operands_of<T, Options...>(Collective::reader_of(in));
      auto const op = operator_of<T>(options...);
      Maybe<T> sum = seed_of<T, TotalOf<Options...>, may_be_empty>(options...);
      if constexpr (is_own<In>) {
        auto const shape = Collective::shape_of<In::count>("reduce", group, options...);
        auto const steps = Collective::scan_steps(source, Discard{});
        append(op, sum, Collective::scan_tile<true>(group, shape, steps, op, sum));
      } else {
        int64_t const n = size_of(in);
        Collective::Check check("reduce", n);
        check.apart(Collective::total_output(options...), in);
        auto const steps =
            Collective::scan_steps(reversed_if<has<Backward, Options...>>(source, n), Discard{});
        sum.value = Collective::scan_range<true, true>(group, check.items(), steps, op, sum);
      }
      return Collective::result_of<Exec>(group, sum.value, options...);
    } else {
      return Misused{};
    }
  }
};

}  // namespace Upsweep::Impl
