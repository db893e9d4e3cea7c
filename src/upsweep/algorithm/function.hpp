// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/arch/config.hpp>
#include <upsweep/core/sequences.hpp>
#include <upsweep/core/workspace.hpp>
#include <upsweep/team/where.hpp>

#define UPSWEEP_IMPL_FUNCTION UPSWEEP_IMPL_CONSTANT Impl::Function

namespace Upsweep::Impl {

/// For the calls that do not work over `Ranks`.
template <class Where>
struct NeedsOneDevice : std::bool_constant<OneDevice<Where>> {
  static_assert(OneDevice<Where>,
                "Upsweep: this call is local to one rank: pass an execution space instance or a "
                "Workspace, not Ranks");
};

/// The same check, for the members of containers.
template <class Where>
concept LocalOnly = FromHost<Where> && std::is_empty_v<NeedsOneDevice<Where>>;

template <class In>
concept IntegerInput = Input<In> && Integral<ValueOf<In>> && sizeof(ValueOf<In>) <= 8;

/// What an input of integers is to its call. A `static_assert` takes only a fixed text.
enum class Role { keys, indices, offsets, ranges, parents, counts, destinations, triplets };

template <Role Is, class Exec, class In>
struct NeedsIntegers
    : std::conjunction<std::bool_constant<IntegerInput<In>>, NeedsReadable<Exec, In>> {
  static_assert(IntegerInput<In> || Is != Role::keys,
                "Upsweep: the keys must be integers of up to 64 bits, in a rank-1 View or from "
                "generate(n, f)");
  static_assert(IntegerInput<In> || Is != Role::indices,
                "Upsweep: the indices must be integers of up to 64 bits, in a rank-1 View or from "
                "generate(n, f). For those of a OneToMany, pass its content()");
  static_assert(IntegerInput<In> || Is != Role::offsets,
                "Upsweep: the offsets must be integers of up to 64 bits, in a rank-1 View or from "
                "generate(n, f). For those of a OneToMany, pass its offsets()");
  static_assert(IntegerInput<In> || Is != Role::ranges,
                "Upsweep: the begins and ends must be integers of up to 64 bits, in rank-1 Views "
                "or from generate(n, f)");
  static_assert(IntegerInput<In> || Is != Role::parents,
                "Upsweep: the parents must be integers of up to 64 bits, in a rank-1 View or from "
                "generate(n, f)");
  static_assert(IntegerInput<In> || Is != Role::counts,
                "Upsweep: the counts must be integers of up to 64 bits, in a rank-1 View or from "
                "generate(n, f)");
  static_assert(IntegerInput<In> || Is != Role::destinations,
                "Upsweep: the destinations must be integers of up to 64 bits, in a rank-1 View or "
                "from generate(n, f)");
  static_assert(
      IntegerInput<In> || Is != Role::triplets,
      "Upsweep: the rows and columns must be integers of up to 64 bits, in rank-1 Views or "
      "from generate(n, f)");
};

/// For an output that `MayGetMinusOne`.
template <class Out, bool MayGetMinusOne = true>
struct NeedsSigned : std::bool_constant<!MayGetMinusOne || !Integral<ValueOf<Out>> ||
                                        SignedInteger<ValueOf<Out>>> {
  static_assert(NeedsSigned::value,
                "Upsweep: this output marks what is missing with -1: give it a signed type");
};

/// A public function: the calls of all `Forms`, and a clear error for any other.
template <class... Forms>
struct Function : Forms... {
  using Forms::operator()...;

  template <class Where, class... Arguments>
  KOKKOS_FUNCTION Misused operator()(Where const&, Arguments const&...) const
      requires(!(std::is_invocable_v<Forms const&, Where const&, Arguments const&...> || ...)) {
    constexpr bool is_a_place = FromHost<Where> || InKernel<Where>;
    static_assert(is_a_place,
                  "Upsweep: the first argument says where the call runs: an execution space "
                  "instance, a Workspace, Ranks, a team or lanes(team)");
    static_assert(
        !is_a_place,
        "Upsweep: an argument is missing or out of order, or this call does not run there: "
        "some are only for the host, and some only for teams");
    return {};
  }
};

}  // namespace Upsweep::Impl
