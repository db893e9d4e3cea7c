// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/along.hpp>
#include <upsweep/algorithm/function.hpp>
#include <upsweep/algorithm/padded_input.hpp>
#include <upsweep/algorithm/scanning.hpp>
#include <upsweep/algorithm/segmented_scan.hpp>
#include <upsweep/team/scan.hpp>

namespace Upsweep {
namespace Impl {

template <bool Inclusive>
struct Scan {
  static constexpr char const* name = Inclusive ? "inclusive_scan" : "exclusive_scan";

  template <FromHost Where, class In, class Out, class... Options>
  auto operator()(Where const& where, In const& in, Out const& out,
                  Options const&... options) const {
    if constexpr (is_padded<In>) {
      scan_rows<Inclusive>(name, where, in, out, options...);
    } else if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, in, out, options...);
    } else if constexpr (is_taken<In> && !has<SegmentsKind, Options...>) {
      CallCounts<true, Where, Options...> const counts(name, where, in, size_of(out));
      return (*this)(where, counts.items(in), out, options..., counts.option());
    } else if constexpr (any_takes<In, Options...>) {
      return call_on_counts(name, *this, where, in, out, options...);
    } else if constexpr (has<Along, Options...>) {
      scan_along<Inclusive>(name, where, in, out, options...);
    } else if constexpr (has<SegmentsKind, Options...>) {
      scan_segments<Inclusive>(name, where, in, out, options...);
    } else if constexpr (passes<NeedsInput<ExecOf<Where>, In>, NeedsOutput<ExecOf<Where>, Out>,
                                Accepts<CountKind, OperatorKind, InitKind, TotalKind, Backward,
                                        Nonblocking, Reproducible, Unchecked, Deferred, UseNative,
                                        UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      using T = Accumulator<ValueOf<In>, ValueOf<Out>, Options...>;
      constexpr bool reverse = has<Backward, Options...>;
      constexpr bool needs_identity = !Inclusive || has<TotalKind, Options...>;

      Call const call(name, options...);
      int64_t const n = size_of(in);
      auto const check = [&] {
        auto const input = argument("input", in);
        auto const output = argument("output", out, n);
        call.require_room_for_each(input, output);
        call.require_apart(total_argument(options...), input, output);
      };
      auto const job =
          scan_job(n, reversed_if<reverse>(operands_of<T, Options...>(source_of(in)), n),
                   reversed_if<reverse>(results_to<T>(sink_of(out)), n), operator_of<T>(options...),
                   n > 0 ? seed_of<T, ValueOf<Out>, needs_identity>(options...)
                         : seed_of<T, TotalOf<Options...>, needs_identity>(options...),
                   Inclusive, NoTotal{});
      return scan_array(where, call, signature_of<ValueOf<In>>(call, options...), std::tie(in, out),
                        check, job, options...);
    } else {
      return Misused{};
    }
  }
};

}  // namespace Impl

/// `inclusive_scan(where, in, out, options...)`: `out[i] = init op in[0] op ... op in[i]`.
///
/// `out` may be exactly `in`, and may be longer. The call waits only for a `total` into a variable,
/// to check offsets, or over `Ranks`. Every run gives the same bits. With `by_offsets`,
/// `by_ranges`, `by_flags`, `by_keys` or `along`, each segment is scanned alone, as is each of
/// `padded_rows`.
UPSWEEP_IMPL_FUNCTION<Impl::Scan<true>, Impl::TeamScan<true>> inclusive_scan{};

/// `exclusive_scan(where, in, out, options...)`: `out[i] = init op in[0] op ... op in[i - 1]`.
///
/// Without an `init`, `out[0]` is the identity. Otherwise as `inclusive_scan`.
UPSWEEP_IMPL_FUNCTION<Impl::Scan<false>, Impl::TeamScan<false>> exclusive_scan{};

}  // namespace Upsweep
