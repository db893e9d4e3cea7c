// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Calls that look at each item and one neighbour.

#include <upsweep/algorithm/distributed.hpp>
#include <upsweep/algorithm/heads.hpp>
#include <upsweep/algorithm/taken.hpp>
#include <upsweep/backend/map.hpp>
#include <upsweep/core/accumulator.hpp>
#include <upsweep/team/flags.hpp>

namespace Upsweep {
namespace Impl {

/// Maps all of `n` items: the first or the last, which has no such neighbour, by `source.edge()`.
template <bool LooksBack, class... Options, class Exec, class Source, class Out>
void map_neighbours(Context<Exec>& context, int64_t n, Source const& source, Out const& out) {
  if (n == 0) return;
  using Job = MapJob<Source, Out>;
  map_kernel(pick_backend<Exec, 0, Options...>(), context,
             LooksBack ? Job{1, n, source, out, 0} : Job{0, n - 1, source, out, n - 1});
}

template <bool Heads, class Source, class IsHead>
struct RunEdges {
  Source in;
  IsHead is_head;
  bool at_edge;

  KOKKOS_FUNCTION bool edge() const { return at_edge; }

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int64_t i) const {
    int64_t const later = Heads ? i : i + 1;
    return is_head(in(later - 1), in(later), later);
  }
};

template <bool Heads>
struct Flag {
  template <FromHost Where, class In, class Flags, class... Options>
  void operator()(Where const& where, In const& in, Flags const& flags,
                  Options const&... options) const {
    if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, in, flags, options...);
    } else if constexpr (any_takes<In>) {
      call_on_counts(Heads ? "flag_heads" : "flag_tails", *this, where, in, flags, options...);
    } else if constexpr (passes<NeedsInput<ExecOf<Where>, In>, NeedsOutput<ExecOf<Where>, Flags>,
                                Accepts<EqualKind, Deferred, UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      Call const call(Heads ? "flag_heads" : "flag_tails", options...);
      int64_t const n = size_of(in);
      check_arguments(where, call, signature_of<ValueOf<In>>(call), n, [&] {
        auto const input = argument("input", in);
        auto const output = argument("flags", flags, n);
        call.require_size(input, 0);
        call.require_size(output, n);
        call.require_apart(output, input);
      });
      auto source = source_of(in);
      auto is_head = differs_of(options...);
      RunEdges<Heads, decltype(source), decltype(is_head)> edges{source, is_head, true};
      if constexpr (is_ranks<Where>) {
        edges.at_edge = Distributed::run_ends_at_edge<Heads>(where, n, source, is_head);
      }
      auto&& context = context_of(where);
      map_neighbours<Heads, Options...>(context, n, edges, sink_of(flags));
    }
  }
};

/// `op(neighbour, item)`, as for a scan: `backward` has swapped a user's operands.
template <bool LooksBack, class Source, class Op>
struct Differences {
  using T = ValueOf<Source>;
  Source in;
  Op op;
  Maybe<T> outside;
  int64_t n;

  KOKKOS_FUNCTION T edge() const { return combine(op, outside, in(LooksBack ? 0 : n - 1)); }

  KOKKOS_FORCEINLINE_FUNCTION T operator()(int64_t i) const {
    return op(in(LooksBack ? i - 1 : i + 1), in(i));
  }
};

struct SubtractFirst {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T const& a, T const& b) const {
    return minus(b, a);
  }
};

struct AdjacentDifference {
  template <FromHost Where, class In, class Out, class... Options>
  void operator()(Where const& where, In const& in, Out const& out,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (defers_over_ranks<Where, Options...>) {
      Distributed::defer(where, *this, in, out, options...);
    } else if constexpr (any_takes<In>) {
      call_on_counts("adjacent_difference", *this, where, in, out, options...);
    } else if constexpr (passes<NeedsInput<Exec, In>, NeedsOutput<Exec, Out>,
                                Accepts<OperatorKind, InitKind, Backward, Unchecked, Deferred,
                                        UsePortable, Label>::Given<Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      using T = Accumulator<ValueOf<In>, ValueOf<Out>, Options...>;
      constexpr bool looks_back = !has<Backward, Options...>;

      Call const call("adjacent_difference", options...);
      int64_t const n = size_of(in);
      check_arguments(
          where, call, signature_of<ValueOf<In>>(call, options...).template with_types<T>(), n,
          [&] {
            call.require_room_for_each(argument("input", in), argument("output", out, n));
            reserve_on_ranks(where, [&](Context<Exec>& context) {
              Scratch<ValueOf<In>, Exec> const copy_of_input(context, same_items(in, out) ? n : 0);
            });
          });
      Maybe<T> neighbour;
      if constexpr (is_ranks<Where>) {
        neighbour = Distributed::item_past_edge<looks_back>(
            where, n, operands_of<T, Options...>(source_of(in)));
      }

      auto&& context = context_of(where);
      StableSource const stable(pick_backend<Exec, 0, Options...>(), context, source_of(in), n,
                                same_items(in, out));
      auto source = operands_of<T, Options...>(stable.source());
      auto op = [&] {
        if constexpr (has<OperatorKind, Options...>) {
          return operator_of<T>(options...);
        } else {
          return SubtractFirst{};
        }
      }();
      Differences<looks_back, decltype(source), decltype(op)> const differences{
          source, op, neighbour.present ? neighbour : seed_of<T, void, false>(options...), n};
      map_neighbours<looks_back, Options...>(context, n, differences, sink_of(out));
    }
  }
};

}  // namespace Impl

/// `flag_heads(where, in, flags, options...)`: 1 for the first item of each run, else 0.
///
/// Neighbours are compared in their own type, by `==` or `equal`. `flags` may not overlap `in`.
UPSWEEP_IMPL_FUNCTION<Impl::Flag<true>, Impl::TeamFlag<true>> flag_heads{};

/// `flag_tails(where, in, flags, options...)`: 1 for the last item of each run, else 0.
UPSWEEP_IMPL_FUNCTION<Impl::Flag<false>, Impl::TeamFlag<false>> flag_tails{};

/// `flag_heads_and_tails(team, in, heads, tails, options...)`: both at once, inside a kernel.
UPSWEEP_IMPL_FUNCTION<Impl::TeamFlagHeadsAndTails> flag_heads_and_tails{};

/// `adjacent_difference(where, in, out, options...)`: `out[i] = in[i] - in[i - 1]`, or with
/// `backward`, `in[i] - in[i + 1]`. An operator gets the earlier of the two first.
///
/// The `init` is the missing neighbour; without one, that item is copied. `out` may be exactly
/// `in`, which takes a copy of it in scratch.
UPSWEEP_IMPL_FUNCTION<Impl::AdjacentDifference, Impl::TeamAdjacentDifference> adjacent_difference{};

}  // namespace Upsweep
