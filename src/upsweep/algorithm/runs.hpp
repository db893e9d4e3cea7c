// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Runs of equal neighbours. A run is named by its first item.

#include <upsweep/algorithm/reducers.hpp>
#include <upsweep/algorithm/segments.hpp>
#include <upsweep/algorithm/selection.hpp>

namespace Upsweep {
namespace Impl {

struct Unique {
  template <FromHost Where, class In, class Out, class... Options>
  auto operator()(Where const& where, In const& in, Out const& out,
                  Options const&... options) const {
    if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, in, out, options...);
    } else if constexpr (any_takes<In>) {
      return call_on_counts("unique", *this, where, in, out, options...);
    } else if constexpr (passes<NeedsItems<ExecOf<Where>, In>, NeedsOutput<ExecOf<Where>, Out>,
                                Accepts<EqualKind, TotalKind, RankOffsetKind, WhatFits, Unchecked,
                                        Deferred, UseNative, UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call("unique", options...);
      auto const keep = differs_of(options...);
      return select_into(where, call, selection_of_items(call, in, out, keep, options...),
                         options...);
    } else {
      return Misused{};
    }
  }
};

/// Folds `values` over the runs of `keys`.
template <class Where, class Keys, class Values, class Names, class Sums, class... Options>
auto reduce_runs(char const* name, Where const& where, Argument<Keys> const& keys,
                 Argument<Values> const& values, Argument<Names> const& names,
                 Argument<Sums> const& sums, Options const&... options) {
  Call const call(name, options...);
  auto const job = reduction_job<ValueOf<Sums>, false>(keys.used, source_of(values.value),
                                                       capped_sink_of(sums.value), options...);
  GlobalRange const place = check_arguments(
      where, call, segmented_signature<ValueOf<Values>>(call, job, keys, options...), keys.used,
      [&] {
        call.require_same_size(keys, values);
        call.require_all_apart(std::tuple(keys, values), names, sums, total_argument(options...),
                               offset_argument(options...));
      });
  return with_safe_counts<Options...>(job, place.all, sums, [&](auto const& safe_job) {
    return reduce_by_runs(where, Room::of<Options...>(keys.used, names, sums), safe_job,
                          source_of(keys.value), capped_sink_of(names.value), options...);
  });
}

struct RunLengthEncode {
  template <FromHost Where, class In, class Items, class Lengths, class... Options>
  auto operator()(Where const& where, In const& in, Items const& items, Lengths const& lengths,
                  Options const&... options) const {
    if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, in, items, lengths, options...);
    } else if constexpr (any_takes<In>) {
      return call_on_counts("run_length_encode", *this, where, in, items, lengths, options...);
    } else if constexpr (passes<NeedsItems<ExecOf<Where>, In>, NeedsOutput<ExecOf<Where>, Items>,
                                NeedsOutput<ExecOf<Where>, Lengths>,
                                Accepts<EqualKind, TotalKind, RankOffsetKind, WhatFits, Unchecked,
                                        Deferred, UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      auto const input = argument("input", in);
      return reduce_runs("run_length_encode", where, input, input,
                         argument("items", items, input.used),
                         argument("lengths", lengths, input.used), Count{}, options...);
    } else {
      return Misused{};
    }
  }
};

struct ReduceByKey {
  template <FromHost Where, class Keys, class Values, class KeysOut, class ValuesOut,
            class... Options>
  auto operator()(Where const& where, Keys const& keys, Values const& values,
                  KeysOut const& keys_out, ValuesOut const& values_out,
                  Options const&... options) const {
    if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, keys, values, keys_out, values_out, options...);
    } else if constexpr (any_takes<Keys, Values>) {
      return call_on_counts("reduce_by_key", *this, where, keys, values, keys_out, values_out,
                            options...);
    } else if constexpr (passes<NeedsItems<ExecOf<Where>, Keys>, NeedsInput<ExecOf<Where>, Values>,
                                NeedsOutput<ExecOf<Where>, KeysOut>,
                                NeedsOutput<ExecOf<Where>, ValuesOut>,
                                Accepts<EqualKind, OperatorKind, InitKind, TotalKind,
                                        RankOffsetKind, Backward, Reproducible, WhatFits, Unchecked,
                                        Deferred, UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      int64_t const n = size_of(keys);
      return reduce_runs("reduce_by_key", where, argument("keys", keys), argument("values", values),
                         argument("keys_out", keys_out, n), argument("values_out", values_out, n),
                         options...);
    } else {
      return Misused{};
    }
  }
};

}  // namespace Impl

/// `unique(where, in, out, options...)`: the first item of each run. Returns
/// the number of runs. `out` may be exactly `in`.
UPSWEEP_IMPL_FUNCTION<Impl::Unique> unique{};

/// `run_length_encode(where, in, items, lengths, options...)`: the first item and the length of
/// each run. Returns the number of runs.
UPSWEEP_IMPL_FUNCTION<Impl::RunLengthEncode> run_length_encode{};

/// `reduce_by_key(where, keys, values, keys_out, values_out, options...)`: the first key of each
/// run of keys, and the fold of its values. Returns the number of runs. Every
/// run of the program gives the same bits.
UPSWEEP_IMPL_FUNCTION<Impl::ReduceByKey> reduce_by_key{};

}  // namespace Upsweep
