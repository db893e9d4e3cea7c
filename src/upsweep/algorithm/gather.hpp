// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Moving items by indices. An item may also be a row of a View of any rank, or one of fields.

#include <upsweep/algorithm/distinct.hpp>
#include <upsweep/algorithm/folding.hpp>
#include <upsweep/algorithm/movable.hpp>
#include <upsweep/algorithm/taken.hpp>

namespace Upsweep {

namespace Impl {

/// The indices below a count on the device, in order.
struct InOrderUpTo {
  using value_type = int64_t;
  static constexpr bool skips = true;
  Length length;

  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t i) const { return i < length() ? i : -1; }
};

template <class In, class... Options>
struct NeedsFoldable {
  static constexpr bool folds = has<OperatorKind, Options...>;
  static constexpr bool has_types = !folds || !is_run_time_fields<In>;
  static constexpr bool may_drop = folds || !has<DropNegative, Options...>;
  static_assert(has_types, "Upsweep: a Fields only moves bytes: to fold, use fields(...)");
  static_assert(may_drop, "Upsweep: scatter takes drop_negative only with an operator");
  static constexpr bool value = has_types && may_drop;
};

template <class Out, class... Options>
struct NeedsReadableOutput : std::bool_constant<!has<OperatorKind, Options...> || !is_sink<Out>> {
  static_assert(NeedsReadableOutput::value,
                "Upsweep: a scatter with an operator reads its output, so that must be a View");
};

template <bool Gathers>
struct MoveByIndex {
  static constexpr char const* name = Gathers ? "gather" : "scatter";

  template <FromHost Where, class In, class Indices, class Out, class... Options>
  void operator()(Where const& where, In const& in, Indices const& indices, Out const& out,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    using Known = std::conditional_t<
        Gathers, Accepts<Unchecked, Deferred, CountKind, UsePortable, Label>,
        Accepts<OperatorKind, DropNegative, Unchecked, Deferred, CountKind, UsePortable, Label>>;
    using Counts = CallCounts<!waits_to_check<Options...>, Where, Options...>;
    if constexpr (any_takes<In, Indices> && Gathers) {
      Counts const counts(name, where, indices, length_of(out), Absent{}, in);
      (*this)(where, counts.range(in), counts.items(indices), out, options..., counts.option());
    } else if constexpr (any_takes<In, Indices>) {
      Counts const counts(name, where, indices, INT64_MAX, in);
      (*this)(where, counts.items(in), counts.items(indices), out, options..., counts.option());
    } else if constexpr (passes<NeedsOneDevice<Where>, NeedsIntegers<Role::indices, Exec, Indices>,
                                NeedsMovable<Exec, In, Out>,
                                typename Known::template Given<Options...>,
                                NeedsFoldable<In, Options...>, NeedsReadableOutput<Out, Options...>,
                                NeedsDeferrable<Where, Options...>>) {
      constexpr bool folds = has<OperatorKind, Options...>;
      Call const call(name, options...);
      auto const picks = argument("indices", indices);
      int64_t const n = picks.used;
      call.require_size(picks, 0);
      // The rows of the indexed side may all be used; the other side has one for each index.
      auto const input = items_argument("input", in, Gathers ? INT64_MAX : n);
      auto const output = items_argument("output", out, Gathers ? n : INT64_MAX);
      if (input.used < 0) call.require_size(input, 0);
      if (int64_t const rows = Gathers ? length_of(out) : length_of(in); rows < n) {
        call.fail(Gathers ? name_of_shortest(output) : name_of_shortest(input), " has a length of ",
                  rows, ", but ", picks.name(), " has ", n);
      }
      require_same_rows(call, input, output);
      bool const in_place = require_items_apart<!folds>(call, output, input, picks);
      auto&& context = context_of(where);
      Length const length = length_with(n, options...);
      int64_t const range = Gathers ? length_of(in) : length_of(out);
      if constexpr (folds) {
        with_keys<Options...>(call, context, picks, length, keys_below<Options...>(range),
                              [&](auto keys, Finding found) {
                                run_fold<Options...>(
                                    context,
                                    fold_job(n, table_of<false>(in), keys, range,
                                             table_of<true>(out), operator_of<int>(options...)),
                                    found);
                              });
      } else if (n > 0) {
        with_indices<Options...>(call, context, picks, length, range, [&](auto const& checked) {
          move<Options...>(context, length, table_of<false>(in), checked, table_of<true>(out),
                           in_place && range > 0);
        });
      }
    }
  }

 private:
  /// Checks `n > 0` indices, and calls `work` with a source of those that are safe to use.
  template <class... Options, class Exec, class Indices, class Work>
  static void with_indices([[maybe_unused]] Call const& call, Context<Exec>& context,
                           Argument<Indices> const& picks, [[maybe_unused]] Length length,
                           int64_t range, Work const& work) {
    Constraint const constraint{.highest = range - 1};
    if constexpr (!defers<Options...> && !has<CountOnDevice, Options...>) {
      if constexpr (Gathers || has<Unchecked, Options...>) {
        require_valid<Options...>(call, context, picks, constraint);
      } else {
        require_distinct<Options...>(call, context, picks, range);
      }
      work(source_of(picks.value));
    } else if constexpr (Gathers || has<Unchecked, Options...>) {
      // A bad index gathers item 0, so that later work finds no stale item in the output.
      work(screened<Options...>(context, picks, length, constraint, Gathers && range > 0 ? 0 : -1));
    } else {
      auto const in_range = screened<Options...>(context, picks, length, constraint);
      with_first_places(context, picks.used, in_range, range,
                        [&]<class In>(FirstPlace<In> const& first) {
                          work(WithoutRepeats<In>{first, in_range.note.note});
                        });
    }
  }

  template <class... Options, class Exec, class In, class Indices, class Out>
  static void move(Context<Exec>& context, Length length, In const& in, Indices const& indices,
                   Out const& out, [[maybe_unused]] bool in_place) {
    constexpr auto backend = pick_backend<Exec, 0, Options...>();
    auto const run = [&](auto const& from, auto const& to) {
      if constexpr (!is_generated<In> && !is_sink<Out>) {
        if constexpr (has<CountOnDevice, Options...>) {
          if (in_place) {
            return move_rows_in_place(backend, context, length.most, in, from, out, to,
                                      InOrderUpTo{length});
          }
        } else {
          if (in_place) return move_rows_in_place(backend, context, length.most, in, from, out, to);
        }
      }
      move_rows(backend, context, length.most, in, from, out, to);
    };
    if constexpr (Gathers) {
      run(indices, InOrder{});
    } else {
      run(InOrder{}, indices);
    }
  }
};

}  // namespace Impl

/// `gather(where, in, indices, out, options...)`: `out[i] = in[indices[i]]`. With Views of a higher
/// rank, whole rows move. With `fields`, all their Views do.
///
/// `out` may be exactly `in`, which takes scratch for the items that move. The call waits to check
/// the indices, unless `deferred` or `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::MoveByIndex<true>> gather{};

/// `scatter(where, in, indices, out, options...)`: `out[indices[i]] = in[i]`, which undoes a
/// `gather`. The call waits to check that the indices are in range and distinct, unless `deferred`
/// or `unchecked`.
///
/// With an operator, `out[indices[i]] op= in[i]`, in the order of `i`. Indices may then repeat, and
/// the result has the bits of a serial loop.
UPSWEEP_IMPL_FUNCTION<Impl::MoveByIndex<false>> scatter{};

}  // namespace Upsweep
