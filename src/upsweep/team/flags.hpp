// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/accumulator.hpp>
#include <upsweep/core/segments.hpp>
#include <upsweep/team/window.hpp>

namespace Upsweep::Impl {
namespace Collective {

/// The check of a call on `in`. A tile has nothing to check but its types.
template <class In>
KOKKOS_FORCEINLINE_FUNCTION Check check_of(char const* function, In const& in) {
  return {function, is_own<In> ? 0 : size_of(in)};
}

template <class Where, class In, class Out>
using NeedsRangeOrTile =
    std::conditional_t<is_own<In>, NeedsSameTile<In, Out>,
                       std::conjunction<NeedsInput<typename Where::execution_space, In>,
                                        NeedsOutput<typename Where::execution_space, Out>>>;

/// Visits the windows of `in`, a range or a tile, whose items `source` gives.
template <bool Left, bool Right, class Where, class In, class Source, class T, class Visit,
          class... Options>
KOKKOS_FORCEINLINE_FUNCTION void visit_windows([[maybe_unused]] char const* function,
                                               [[maybe_unused]] Check const& check,
                                               Where const& where, In const&, Source const& source,
                                               Ends<T> const& ends, Visit const& visit,
                                               [[maybe_unused]] Options const&... options) {
  static_assert(Left || !has<BeforeKind, Options...>,
                "Upsweep: this call looks only at the next item: pass after(x), not before(x)");
  static_assert(Right || !has<AfterKind, Options...>,
                "Upsweep: this call looks only at the previous item: pass before(x), not after(x)");
  auto const group = group_of<is_own<In>, Options...>(where);
  if constexpr (is_own<In>) {
    visit_tile<Left, Right>(group, shape_of<In::count>(function, group, options...), source, ends,
                            visit);
  } else {
    static_assert(
        !has<Valid, Options...> && !has<BeforeKind, Options...> && !has<AfterKind, Options...>,
        "Upsweep: valid(n), before(x) and after(x) go with own(items): remove them");
    visit_range<Left, Right>(where, group, check.items(), source, ends, visit);
  }
}

template <class Where, class In, class Heads, class Tails, class... Options>
KOKKOS_FORCEINLINE_FUNCTION void flag(char const* function, Where const& where, In const& in,
                                      Heads const& heads, Tails const& tails,
                                      Options const&... options) {
  if constexpr (passes<Accepts<EqualKind, Valid, BeforeKind, AfterKind,
                               UsePortable>::Given<Options...>>) {
    constexpr bool left = is_wanted<Heads>;
    constexpr bool right = is_wanted<Tails>;
    Check check = check_of(function, in);
    if constexpr (!is_own<In>) {
      check.room_in(heads);
      check.room_in(tails);
      check.apart(heads, in, tails);
      check.apart(tails, in);
    }

    using T = ValueOf<In>;
    auto const visit = [same = equal_of(options...), head_sink = writer_of(heads),
                        tail_sink = writer_of(tails)](Window<T> const& w) {
      if constexpr (left) {
        head_sink(w.position, !w.left.present || !same(w.left.value, w.item, w.index));
      }
      if constexpr (right) {
        tail_sink(w.position, !w.right.present || !same(w.item, w.right.value, w.index + 1));
      }
    };
    Ends<T> const ends{beside<T, BeforeKind>(options...), beside<T, AfterKind>(options...)};
    visit_windows<left, right>(function, check, where, in, reader_of(in), ends, visit, options...);
  }
}

/// The call's operator, as a function of `(earlier, later)`.
template <class T, class... Options>
KOKKOS_FORCEINLINE_FUNCTION T difference(T const& earlier, T const& later,
                                         [[maybe_unused]] Options const&... options) {
  if constexpr (has<OperatorKind, Options...>) {
    return operator_of<T>(Impl::get<OperatorKind>(options...))(earlier, later);
  } else {
    return has<Backward, Options...> ? minus(earlier, later) : minus(later, earlier);
  }
}

template <class Where, class In, class Out, class... Options>
KOKKOS_FORCEINLINE_FUNCTION void differences(Where const& where, In const& in, Out const& out,
                                             Options const&... options) {
  if constexpr (passes<NeedsRangeOrTile<Where, In, Out>,
                       Accepts<OperatorKind, InitKind, Backward, Valid, BeforeKind, AfterKind,
                               UsePortable>::Given<Options...>>) {
    char const* const function = "adjacent_difference";
    Check check = check_of(function, in);
    [[maybe_unused]] bool in_place = false;
    if constexpr (!is_own<In>) {
      check.room_in(out);
      in_place = check.apart_or_in_place(out, in);
    }
    constexpr bool reverse = has<Backward, Options...>;
    using Side = std::conditional_t<reverse, AfterKind, BeforeKind>;
    static_assert(!has<InitKind, Options...> || !has<Side, Options...>,
                  "Upsweep: init(v) and before(x) or after(x) name the same item: remove one");
    using T = typename AccumulatorFor<OperatorOf<Options...>, ValueOf<In>, ValueOf<Out>,
                                      ValueOf<OptionOf<InitKind, Options...>>,
                                      ValueOf<OptionOf<Side, Options...>>>::type;

    Maybe<T> const end = has<InitKind, Options...> ? seed_of<T, void, false>(options...)
                                                   : beside<T, Side>(options...);
    auto const target = writer_of(out);
    auto const visit = [&](Window<T> const& w) {
      if (reverse) {
        target(w.position,
               w.right.present ? difference(w.item, w.right.value, options...) : w.item);
      } else {
        target(w.position, w.left.present ? difference(w.left.value, w.item, options...) : w.item);
      }
    };
    auto const source = operands_of<T, Options...>(reader_of(in));
    Ends<T> const ends{end, end};
    if constexpr (AnyView<In> && AnyView<Out>) {
      if (in_place) {
        auto const group = group_of<false, Options...>(where);
        return visit_range_in_place<!reverse>(group, check.items(), source, ends, visit);
      }
    }
    visit_windows<!reverse, reverse>(function, check, where, in, source, ends, visit, options...);
  }
}

}  // namespace Collective

template <bool Heads>
struct TeamFlag {
  template <InKernel Where, class In, class Out, class... Options>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Where const& where, In const& in, Out const& flags,
                                              Options... options) const {
    if constexpr (!passes<Collective::NeedsRangeOrTile<Where, In, Out>>) {
    } else if constexpr (Heads) {
      Collective::flag("flag_heads", where, in, flags, Discard{}, options...);
    } else {
      Collective::flag("flag_tails", where, in, Discard{}, flags, options...);
    }
  }
};

struct TeamFlagHeadsAndTails {
  template <InKernel Where, class In, class Heads, class Tails, class... Options>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Where const& where, In const& in, Heads const& heads,
                                              Tails const& tails, Options... options) const {
    if constexpr (passes<Collective::NeedsRangeOrTile<Where, In, Heads>,
                         Collective::NeedsRangeOrTile<Where, In, Tails>>) {
      Collective::flag("flag_heads_and_tails", where, in, heads, tails, options...);
    }
  }
};

struct TeamAdjacentDifference {
  template <InKernel Where, class In, class Out, class... Options>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Where const& where, In const& in, Out const& out,
                                              Options... options) const {
    Collective::differences(where, in, out, options...);
  }
};

}  // namespace Upsweep::Impl
