#pragma once

// Moving items, or the rows of a matrix, by indices.

#include <bit>
#include <upsweep/algorithm/faults.hpp>
#include <upsweep/algorithm/function.hpp>
#include <upsweep/backend/map.hpp>
#include <upsweep/core/indexed.hpp>

namespace Upsweep {
namespace Impl {

template <class T>
concept Matrix = AnyView<T> &&(T::rank() == 2);

template <class T>
struct Grid {
  T* data;
  int64_t row_stride, column_stride;

  KOKKOS_FORCEINLINE_FUNCTION T* row(int64_t r) const { return data + r * row_stride; }
};

template <class T, Matrix View>
Grid<T> grid_of(View const& view) {
  return {view.data(), int64_t(view.stride(0)), int64_t(view.stride(1))};
}

/// Copies row `from(i)` to row `to(i)`. 2 to the power `shift` threads share a row.
template <class In, class From, class Out, class To>
struct MoveRow {
  Grid<In const> in;
  From from;
  Grid<Out> out;
  To to;
  int64_t columns;
  int shift;

  KOKKOS_FUNCTION void operator()(int64_t thread) const {
    In const* __restrict const source = in.row(int64_t(from(thread >> shift)));
    Out* __restrict const target = out.row(int64_t(to(thread >> shift)));
    for (int64_t c = thread & ((1 << shift) - 1); c < columns; c += 1 << shift) {
      target[c * out.column_stride] = static_cast<Out>(source[c * in.column_stride]);
    }
  }
};

template <class Exec, class In, class From, class Out, class To>
void move_rows(Exec const& exec, int64_t n, int64_t columns, Grid<In const> const& in,
               From const& from, Grid<Out> const& out, To const& to) {
  if (columns == 0) return;
  // On a GPU, neighbouring threads should write neighbouring items.
  bool const shares = !HostThreads<Exec> && out.column_stride < out.row_stride;
  int const shift = shares ? std::min<int>(std::bit_width(std::uint64_t(columns - 1)), 5) : 0;
  for_each_index("Upsweep::move rows", exec, n << shift,
                 MoveRow<In, From, Out, To>{in, from, out, to, columns, shift});
}

template <bool Gathers>
struct MoveByIndex {
  template <FromHost Where, class In, class Indices, class Out, class... Options>
  void operator()(Where const& where, In const& in, Indices const& indices, Out const& out,
                  Options const&... options) const {
    using Exec = ExecOf<Where>;
    require_one_device<Where>();
    require_input<Exec, Indices>();
    require_integers<Indices>();
    Accepts<Unchecked, UsePortable, Label>::check<Options...>();

    Call const call(Gathers ? "gather" : "scatter", options...);
    auto const picks = argument("indices", indices);
    int64_t const n = picks.used;
    int64_t const in_rows = rows_of(in);
    int64_t const out_rows = rows_of(out);
    call.require_size(picks, 0);
    // The rows of the indexed side may all be used; the other side has one for each index.
    auto const input = argument("input", in, Gathers || Matrix<In> ? INT64_MAX : n);
    auto const output = argument("output", out, !Gathers || Matrix<Out> ? INT64_MAX : n);
    call.require_size(input, 0);
    if (int64_t const rows = Gathers ? out_rows : in_rows; rows < n) {
      call.fail(Gathers ? output.name() : input.name(), " has a length of ", rows, ", but ",
                picks.name(), " has ", n);
    }
    if constexpr (Matrix<In> || Matrix<Out>) {
      static_assert(Matrix<In> && Matrix<Out> && !std::is_const_v<typename Out::value_type> &&
                        Reachable<In, Exec> && Reachable<Out, Exec>,
                    "Upsweep: rows move from a rank-2 View to a non-const one, both in memory that "
                    "the execution space can reach");
      if (in.extent(1) != out.extent(1)) {
        call.fail(input.name(), " has ", in.extent(1), " columns, but ", output.name(), " has ",
                  out.extent(1));
      }
    } else {
      require_items<Exec, In>();
      require_output<Exec, Out>();
    }
    call.require_apart_or_in_place(output, input);
    call.require_apart(output, picks);
    auto&& context = context_of(where);
    require_valid<Options...>(call, context, picks,
                              {.highest = (Gathers ? in_rows : out_rows) - 1});
    if (n > 0) move<Options...>(context, n, in, Gathers ? in_rows : n, source_of(indices), out);
  }

 private:
  template <class T>
  static int64_t rows_of(T const& x) {
    if constexpr (AnyView<T>) {
      return int64_t(x.extent(0));
    } else {
      return size_of(x);
    }
  }

  template <class... Options, class Exec, class In, class Indices, class Out>
  static void move(Context<Exec>& context, int64_t n, In const& in, int64_t in_rows,
                   Indices const& indices, Out const& out) {
    bool const in_place = same_items(in, out);
    if constexpr (Matrix<In>) {
      using T = ValueOf<In>;
      auto const columns = int64_t(in.extent(1));
      Multiples<int64_t> const in_order;
      Grid<T const> source = grid_of<T const>(in);
      Scratch<T, Exec> const scratch(context, in_place ? in_rows * columns : 0);
      if (in_place) {
        bool const by_rows = source.column_stride < source.row_stride;
        Grid<T> const held{scratch.data(), by_rows ? columns : 1, by_rows ? 1 : in_rows};
        move_rows(context.exec(), in_rows, columns, source, in_order, held, in_order);
        source = {held.data, held.row_stride, held.column_stride};
      }
      auto const target = grid_of<ValueOf<Out>>(out);
      if constexpr (Gathers) {
        move_rows(context.exec(), n, columns, source, indices, target, in_order);
      } else {
        move_rows(context.exec(), n, columns, source, in_order, target, indices);
      }
    } else {
      constexpr auto backend = pick_backend<Exec, 0, Options...>();
      StableSource const stable(backend, context, source_of(in), in_rows, in_place);
      if constexpr (Gathers) {
        copy(backend, context, n, indexed(stable.source(), indices), sink_of(out));
      } else {
        copy(backend, context, n, stable.source(), indexed(sink_of(out), indices));
      }
    }
  }
};

}  // namespace Impl

/// `gather(where, in, indices, out, options...)`: `out[i] = in[indices[i]]`. With Views of rank 2,
/// whole rows move.
///
/// `out` may be exactly `in`, which takes a copy of it in scratch. The call waits to check the
/// indices, unless `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::MoveByIndex<true>> gather{};

/// `scatter(where, in, indices, out, options...)`: `out[indices[i]] = in[i]`, which undoes a
/// `gather`. No index may occur twice.
UPSWEEP_IMPL_FUNCTION<Impl::MoveByIndex<false>> scatter{};

}  // namespace Upsweep
