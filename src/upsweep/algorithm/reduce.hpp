// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/function.hpp>
#include <upsweep/algorithm/scanning.hpp>
#include <upsweep/team/reduce.hpp>

namespace Upsweep {
namespace Impl {

struct Reduce {
  template <FromHost Where, class In, class... Options>
  auto operator()(Where const& where, In const& in, Options const&... options) const {
    static_assert(!has<Deferred, Options...> || has<TotalKind, Options...>,
                  "Upsweep: a deferred call returns nothing: pass total(view)");
    if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, in, options...);
    } else if constexpr (is_taken<In>) {
      CallCounts<true, Where, Options...> const counts("reduce", where, in);
      return (*this)(where, counts.items(in), options..., counts.option());
    } else if constexpr (passes<NeedsInput<ExecOf<Where>, In>,
                                Accepts<CountKind, OperatorKind, InitKind, TotalKind, Backward,
                                        Reproducible, Unchecked, Deferred, UseNative, UsePortable,
                                        Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      using T = ReduceAccumulator<ValueOf<In>, Options...>;
      Call const call("reduce", options...);
      int64_t const n = size_of(in);
      auto const check = [&] {
        auto const input = argument("input", in);
        call.require_size(input, 0);
        call.require_apart(total_argument(options...), input);
      };
      auto const job = scan_job(
          n, reversed_if<has<Backward, Options...>>(operands_of<T, Options...>(source_of(in)), n),
          Discard{}, operator_of<T>(options...), seed_of<T, TotalOf<Options...>, true>(options...),
          true, NoTotal{});
      return scan_array(where, call, signature_of<ValueOf<In>>(call, options...), std::tie(in),
                        check, job, options...);
    } else {
      return Misused{};
    }
  }
};

}  // namespace Impl

/// `reduce(where, in, options...)`: waits, and returns `init op in[0] op ... op in[n - 1]`.
///
/// With `total`, the value goes there and nothing is returned. Every run gives the same bits.
UPSWEEP_IMPL_FUNCTION<Impl::Reduce, Impl::TeamReduce> reduce{};

}  // namespace Upsweep
