// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/accumulator.hpp>
#include <upsweep/core/segments.hpp>
#include <upsweep/team/range.hpp>
#include <upsweep/team/tile.hpp>
#include <upsweep/team/total.hpp>
#include <upsweep/team/where.hpp>

namespace Upsweep::Impl {
namespace Collective {

/// The type of the flags in `by_flags`; without those, `Default`.
template <class Default, class... Options>
using FlagsOr =
    decltype(std::conditional_t<SegmentedByFlags<Options...>, OptionOf<SegmentsKind, Options...>,
                                ByFlags<Default>>::flags);

template <bool Inclusive, class Where, class In, class Out, class... Options>
KOKKOS_FORCEINLINE_FUNCTION void range_scan(char const* function, Where const& where, In const& in,
                                            Out const& out, Options const&... options) {
  using Exec = typename Where::execution_space;
  if constexpr (passes<NeedsInput<Exec, In>, NeedsOutput<Exec, Out>,
                       NeedsInput<Exec, FlagsOr<In, Options...>>,
                       Accepts<OperatorKind, InitKind, TotalKind, Backward, SegmentsKind,
                               RunningKind, Valid, UsePortable>::Given<Options...>>) {
    static_assert(!has<RunningKind, Options...> && !has<Valid, Options...>,
                  "Upsweep: running(x) and valid(n) go with own(items). Over a range, pass init(x) "
                  "and total(x), or a subview");
    using T = Accumulator<ValueOf<In>, ValueOf<Out>, Options...>;
    require_small<T>();
    constexpr bool reverse = has<Backward, Options...>;
    constexpr bool wants_total = has<TotalKind, Options...>;
    constexpr bool needs_identity = !Inclusive || wants_total;

    int64_t const n = size_of(in);
    Check check(function, n);
    check.room_in(out);
    check.apart_or_in_place(out, in);
    check.apart(total_output(options...), in, out);

    auto const group = group_of<false, Options...>(where);
    auto const source = reversed_if<reverse>(operands_of<T, Options...>(source_of(in)), n);
    auto const target = reversed_if<reverse>(sink_of(out), n);
    auto const op = operator_of<T>(options...);
    Maybe<T> seed = seed_of<T, ValueOf<Out>, needs_identity>(options...);
    if constexpr (SegmentedByFlags<Options...>) {
      auto const& heads = Impl::get<SegmentsKind>(options...).flags;

      check.enough_flags(heads);
      check.apart(out, heads);
      // Going backward, a segment starts at the item before a head.
      auto const starts = [n, flags = source_of(heads)](int64_t i) {
        return i == 0 || is_nonzero(flags(reverse ? n - i : i));
      };
      scan_range<Inclusive, false>(
          group, check.items(), segmented_steps<Inclusive>(source, target, starts, op, seed),
          SegmentedOp<std::remove_const_t<decltype(op)>>{op}, Maybe<Segmented<T>>{});
    } else {
      if (n == 0) seed = seed_of<T, TotalOf<Options...>, needs_identity>(options...);
      T const sum = scan_range<Inclusive, wants_total>(group, check.items(),
                                                       scan_steps(source, target), op, seed);
      store_total<Exec>(group, sum, options...);
    }
  }
}

template <bool Inclusive, class Where, class In, class Out, class... Options>
KOKKOS_FORCEINLINE_FUNCTION void tile_scan(char const* function, Where const& where, In const& in,
                                           Out const& out, Options const&... options) {
  if constexpr (passes<NeedsSameTile<In, Out>, NeedsSameTile<In, FlagsOr<In, Options...>>,
                       Accepts<OperatorKind, InitKind, TotalKind, RunningKind, Valid, SegmentsKind,
                               Backward, UsePortable>::Given<Options...>>) {
    static_assert(
        !has<Backward, Options...>,
        "Upsweep: a tile is scanned forward: for backward, pass a View or generate(n, f)");
    constexpr bool segmented = SegmentedByFlags<Options...>;
    constexpr bool runs = has<RunningKind, Options...>;
    static_assert(segmented || !runs || !has<InitKind, Options...>,
                  "Upsweep: running(x) takes the place of init(v): start x at v");
    using Running = ValueOf<OptionOf<RunningKind, Options...>>;
    using T =
        typename AccumulatorFor<OperatorOf<Options...>, ValueOf<In>, ValueOf<Out>, Running,
                                TotalOf<Options...>, ValueOf<OptionOf<InitKind, Options...>>>::type;
    require_small<T>();

    auto const group = group_of<true, Options...>(where);
    auto const shape = shape_of<In::count>(function, group, options...);
    auto const source = operands_of<T, Options...>(reader_of(in));
    auto const op = operator_of<T>(options...);
    Maybe<T> const seed = seed_of < T, ValueOf<Out>,
                   !Inclusive && (segmented || !runs) > (options...);
    Maybe<T> carried = seed;
    if constexpr (runs) {
      carried = {
          to_operand<T, OperatorOf<Options...>>(*Impl::get<RunningKind>(options...).variable),
          true};
    }

    if constexpr (segmented) {
      auto const& heads = Impl::get<SegmentsKind>(options...).flags;

      auto const starts = [&](int64_t k) {
        return (!runs && shape.first + k == 0) || is_nonzero(heads.data[k]);
      };
      SegmentedOp<std::remove_const_t<decltype(op)>> const restarting{op};
      Maybe<Segmented<T>> open{{carried.value, false}, runs};
      auto const steps = segmented_steps<Inclusive>(source, writer_of(out), starts, op, seed);
      auto const aggregate = scan_tile<Inclusive>(group, shape, steps, restarting, open);
      append(restarting, open, aggregate);
      carried.value = open.value.value;
    } else {
      auto const steps = scan_steps(source, writer_of(out));
      Maybe<T> const aggregate = scan_tile<Inclusive>(group, shape, steps, op, carried);
      if constexpr (runs) append(op, carried, aggregate);
      if constexpr (has<TotalKind, Options...>) {
        Maybe<T> sum = seed_of<T, TotalOf<Options...>, has<Valid, Options...>>(options...);
        append(op, sum, aggregate);
        store_total<typename Where::execution_space>(group, sum.value, options...);
      }
    }
    if constexpr (runs) {
      *Impl::get<RunningKind>(options...).variable = static_cast<Running>(carried.value);
    }
  }
}

}  // namespace Collective

template <bool Inclusive>
struct TeamScan {
  // Options come by value: a kernel cannot bind a reference to a tag such as `backward`.
  template <InKernel Where, class In, class Out, class... Options>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Where const& where, In const& in, Out const& out,
                                              Options... options) const {
    static_assert(!has<SegmentsKind, Options...> || SegmentedByFlags<Options...>,
                  "Upsweep: inside a kernel, segments come from by_flags(v)");
    static_assert(!has<SegmentsKind, Options...> || !has<TotalKind, Options...>,
                  "Upsweep: a segmented scan has no total: remove total(x)");
    char const* const name = Inclusive ? "inclusive_scan" : "exclusive_scan";
    if constexpr (is_own<In>) {
      Collective::tile_scan<Inclusive>(name, where, in, out, options...);
    } else {
      Collective::range_scan<Inclusive>(name, where, in, out, options...);
    }
  }
};

}  // namespace Upsweep::Impl
