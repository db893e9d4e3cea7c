#pragma once

// Moving items, or the rows of a View of any rank, by indices.

#include <upsweep/algorithm/distinct.hpp>
#include <upsweep/algorithm/function.hpp>
#include <upsweep/algorithm/grid.hpp>
#include <upsweep/core/indexed.hpp>

namespace Upsweep {
namespace Impl {

template <bool Gathers>
struct MoveByIndex {
  template <FromHost Where, class In, class Indices, class Out, class... Options>
  void operator()(Where const& where, In const& in, Indices const& indices, Out const& out,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (passes<NeedsOneDevice<Where>, NeedsIntegers<Role::indices, Exec, Indices>,
                         NeedsMovable<Exec, In, Out>,
                         Accepts<Unchecked, UsePortable, Label>::Given<Options...>>) {
      Call const call(Gathers ? "gather" : "scatter", options...);
      auto const picks = argument("indices", indices);
      int64_t const n = picks.used;
      call.require_size(picks, 0);

      // The rows of the indexed side may all be used; the other side has one for each index.
      auto const input = items_argument("input", in, Gathers ? INT64_MAX : n);
      auto const output = items_argument("output", out, Gathers ? n : INT64_MAX);
      if (input.used < 0) call.require_size(input, 0);
      if (int64_t const rows = Gathers ? length_of(out) : length_of(in); rows < n) {
        call.fail(Gathers ? output.name() : input.name(), " has a length of ", rows, ", but ",
                  picks.name(), " has ", n);
      }
      require_same_rows(call, input, output);
      call.require_apart_or_in_place(output, input);
      call.require_apart(output, picks);

      auto&& context = context_of(where);
      if constexpr (Gathers) {
        require_valid<Options...>(call, context, picks, Constraint{.highest = length_of(in) - 1});
      } else if constexpr (!has<Unchecked, Options...>) {
        require_distinct<Options...>(call, context, picks, length_of(out));
      }
      if (n > 0)
        move<Options...>(context, n, in, Gathers ? length_of(in) : n, source_of(indices), out);
    }
  }

 private:
  template <class... Options, class Exec, class In, class Indices, class Out>
  static void move(Context<Exec>& context, int64_t n, In const& in, int64_t in_rows,
                   Indices const& indices, Out const& out) {
    bool const in_place = same_items(in, out);
    if constexpr (HasRows<In>) {
      Multiples<int64_t> const in_order{};
      auto source = grid_of(in);
      Scratch<ValueOf<In>, Exec> const scratch(context,
                                               in_place ? in_rows * source.row_items() : 0);
      if (in_place) {
        auto const held = source.packed(scratch.data(), in_rows, source.keeps_rows_together());
        move_rows(context, in_rows, source, in_order, held, in_order);
        source = {held.data, held.row_stride, held.extents, held.strides};
      }
      if constexpr (Gathers) {
        move_rows(context, n, source, indices, grid_of(out), in_order);
      } else {
        move_rows(context, n, source, in_order, grid_of(out), indices);
      }
    } else {
      constexpr auto backend = pick_backend<Exec, 0, Options...>();
      StableSource const stable(backend, context, source_of(in), in_rows, in_place);
      if constexpr (Gathers) {
        transform(backend, context, n, indexed(stable.source(), indices), sink_of(out));
      } else {
        transform(backend, context, n, stable.source(), indexed(sink_of(out), indices));
      }
    }
  }
};

}  // namespace Impl

/// `gather(where, in, indices, out, options...)`: `out[i] = in[indices[i]]`. With Views of a higher
/// rank, whole rows move.
///
/// `out` may be exactly `in`, which takes a copy of it in scratch. The call waits to check the
/// indices, unless `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::MoveByIndex<true>> gather{};

/// `scatter(where, in, indices, out, options...)`: `out[indices[i]] = in[i]`, which undoes a
/// `gather`. The call waits to check that the indices are in range and distinct, unless
/// `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::MoveByIndex<false>> scatter{};

}  // namespace Upsweep
