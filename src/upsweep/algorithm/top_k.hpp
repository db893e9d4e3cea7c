// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/first_in_segments.hpp>
#include <upsweep/algorithm/first_keys.hpp>
#include <upsweep/algorithm/sort.hpp>

namespace Upsweep {
namespace Impl {

template <class Count, class... Options>
struct NeedsTopOptions {
  static constexpr bool has_offsets =
      !has<SegmentsKind, Options...> || SegmentedByOffsets<Options...>;
  static_assert(Integer<Count>, "Upsweep: top_k(where, keys, k, indices) needs an integer k");
  static_assert(!Integer<Count> || has_offsets,
                "Upsweep: top_k takes its segments from by_offsets(v)");
  static constexpr bool value = Integer<Count> && has_offsets;
};

struct TopK {
  template <FromHost Where, class Keys, class Count, class Out, class... Options>
  void operator()(Where const& where, Keys const& keys, Count const& count, Out const& indices,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    constexpr bool is_segmented = has<SegmentsKind, Options...>;
    if constexpr (is_taken<Keys> && !is_segmented) {
      CallCounts<true, Where, Options...> const counts("top_k", where, keys);
      (*this)(where, counts.items(keys), count, indices, options..., counts.option());
    } else if constexpr (any_takes<Keys, Options...>) {
      call_on_counts("top_k", *this, where, keys, count, indices, options...);
    } else if constexpr (passes<NeedsOneDevice<Where>, NeedsTopOptions<Count, Options...>,
                                NeedsSortOptions<Where, Options...>, NeedsItems<Exec, Keys>,
                                NeedsOutput<Exec, Out>>) {
      Call const call("top_k", options...);
      auto const input = argument("keys", keys);
      int64_t const n = input.used;
      auto const k = int64_t(count);
      call.require_size(input, 0);
      if (k < 0 || k > max_items) call.fail("k is ", count, ", but it must be from 0 to 2^50");
      auto const order = order_of<ValueOf<Keys>>(call, options...);
      auto const checked_output = [&](int64_t segments, bool may_be_short) {
        if (k > 0 && segments > max_items / k) call.fail("there are too many results");
        auto const output = argument("indices", indices, segments * k);
        call.require_size(output, segments * k);
        call.require_range(output, n - 1);
        if (may_be_short && std::is_unsigned_v<ValueOf<Out>>) {
          call.fail(output.name(),
                    " must be signed, since it gets -1 where there are too few keys");
        }
        call.require_apart(output, input);
        return output;
      };
      auto&& context = context_of(where);
      if constexpr (is_segmented) {
        auto const offsets = segments_argument(call, n, options...);
        call.require_apart(checked_output(offsets.used - 1, true), offsets);
        with_valid<Options...>(call, context, offsets, Constraint{.highest = n, .sorted = true},
                               [&]<class Offsets>(Offsets const& valid) {
                                 first_in_segments<Options...>(
                                     context, n, source_of(keys),
                                     Bounds<Offsets>{offsets.used - 1, valid}, k, sink_of(indices),
                                     order);
                               });
      } else {
        checked_output(1, k > n || has<CountKind, Options...>);
        if (k == 0) return;
        Length const length = length_with(n, options...);
        with_padded_keys<Options...>(length, source_of(keys), order,
                                     [&](auto const& padded, auto const& padded_order) {
                                       first_in_order<Options...>(context, length, padded, k,
                                                                  sink_of(indices), padded_order);
                                     });
      }
    }
  }
};

}  // namespace Impl

/// `top_k(where, keys, k, indices, options...)`: the first `k` indices of `sort_permutation`, and
/// -1 where there are too few keys. With `by_offsets`, `k` for each segment, one after the other.
///
/// The keys stay as they are. The call waits only to check offsets.
UPSWEEP_IMPL_FUNCTION<Impl::TopK> top_k{};

}  // namespace Upsweep
