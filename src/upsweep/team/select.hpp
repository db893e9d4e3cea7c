// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/team/check.hpp>
#include <upsweep/team/range.hpp>
#include <upsweep/team/total.hpp>
#include <upsweep/team/where.hpp>

namespace Upsweep::Impl {
namespace Collective {

template <class Predicate, class In>
struct NeedsTeamPredicate : std::is_invocable<Predicate const&, ValueOf<In> const&> {
  static_assert(NeedsTeamPredicate::value,
                "Upsweep: select needs predicate(value), and select_indices predicate(index)");
};

/// An exclusive scan of 1 for each kept item and 0 for any other gives each kept item its place.
template <class In, class Out, class Predicate>
struct SelectSteps {
  struct Item {
    ValueOf<In> value;
    bool kept;
  };
  static constexpr bool writes = true;
  In in;
  Out out;
  Predicate const& predicate;

  KOKKOS_FORCEINLINE_FUNCTION Item load(int64_t i) const {
    ValueOf<In> const value = in(i);
    return {value, static_cast<bool>(predicate(value))};
  }
  KOKKOS_FORCEINLINE_FUNCTION static int64_t operand(Item const& item) { return item.kept; }
  KOKKOS_FORCEINLINE_FUNCTION void emit(int64_t, Item const& item, int64_t place) const {
    if (item.kept) out(place, item.value);
  }
};

template <class Where, class In, class Out, class Predicate, class... Options>
KOKKOS_FORCEINLINE_FUNCTION auto range_select(char const* function, Where const& where,
                                              In const& in, Out const& out,
                                              Predicate const& predicate,
                                              Options const&... options) {
  using Exec = typename Where::execution_space;
  if constexpr (passes<NeedsInput<Exec, In>, NeedsOutput<Exec, Out>,
                       Accepts<TotalKind, WhatFits, UsePortable>::Given<Options...>,
                       NeedsTeamPredicate<Predicate, In>>) {
    int64_t const n = size_of(in);
    Check check(function, n);
    bool const in_place = check.apart_or_in_place(out, in);
    check.apart(total_output(options...), in, out);

    auto const group = group_of<false, Options...>(where);
    SelectSteps<decltype(source_of(in)), decltype(capped_sink_of(out)), Predicate> const steps{
        source_of(in), capped_sink_of(out), predicate};
    int64_t const count = scan_range<false, true>(group, check.items(), steps, Sum{},
                                                  Maybe<int64_t>{0, true}, in_place);
    abort_unless(
        has<WhatFits, Options...> || count <= size_of(out),
        "Upsweep: the output is too short for the selection: lengthen it, or pass what_fits");
    abort_unless(holds_up_to<TotalOf<Options...>>(count),
                 "Upsweep: the type of total(x) is too narrow for the count");
    return result_of<Exec>(group, count, options...);
  } else {
    return Misused{};
  }
}

}  // namespace Collective

struct TeamSelect {
  template <InKernel Where, class In, class Out, class Predicate, class... Options>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Where const& where, In const& in, Out const& out,
                                              Predicate const& predicate,
                                              Options... options) const {
    return Collective::range_select("select", where, in, out, predicate, options...);
  }
};

struct TeamSelectIndices {
  template <InKernel Where, class Out, class Predicate, class... Options>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Where const& where, int64_t n, Out const& out,
                                              Predicate const& predicate,
                                              Options... options) const {
    if constexpr (passes<NeedsOutput<typename Where::execution_space, Out>>) {
      Collective::Check check("select_indices", n);
      check.wide_enough(out);
      return Collective::range_select("select_indices", where,
                                      generate(check.items(), Multiples<int64_t>{}), out, predicate,
                                      options...);
    } else {
      return Misused{};
    }
  }
};

}  // namespace Upsweep::Impl
