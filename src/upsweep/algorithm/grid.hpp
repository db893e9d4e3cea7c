#pragma once

// Views of rank 2 or more, whose items are their rows: all that lies under one index of axis 0.

#include <bit>
#include <upsweep/backend/host/threads.hpp>
#include <upsweep/core/call.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

template <class T>
concept HasRows = AnyView<T> &&(T::rank() >= 2);

/// The rows of a View with so many `Axes` after the first.
template <class T, int Axes>
struct Grid {
  using value_type = std::remove_const_t<T>;
  T* data;
  int64_t row_stride;
  Kokkos::Array<int64_t, Axes> extents, strides;

  int64_t row_items() const {
    int64_t items = 1;
    for (int k = 0; k < Axes; ++k) items *= extents[k];
    return items;
  }

  bool keeps_rows_together() const { return strides[Axes - 1] < row_stride; }

  /// `n` rows of this shape in an array, with no gaps. Unless they stay `together`, each item of a
  /// row lies next to that of the next row.
  template <class U>
  Grid<U, Axes> packed(U* array, int64_t n, bool together = true) const {
    Grid<U, Axes> result{array, together ? row_items() : 1, extents, {}};
    int64_t stride = together ? 1 : n;
    for (int k = Axes - 1; k >= 0; stride *= extents[k--]) result.strides[k] = stride;
    return result;
  }
};

template <HasRows View>
auto grid_of(View const& view) {
  constexpr int axes = int(View::rank()) - 1;
  Grid<typename View::value_type, axes> grid{view.data(), int64_t(view.stride(0)), {}, {}};
  for (int k = 0; k < axes; ++k) {
    grid.extents[k] = int64_t(view.extent(k + 1));
    grid.strides[k] = int64_t(view.stride(k + 1));
  }
  return grid;
}

/// Copies row `from(i)` to row `to(i)`. 2 to the power `shift` threads share a row's last axis.
template <class In, class From, class Out, class To, int Axes>
struct MoveRow {
  Grid<In, Axes> in;
  From from;
  Grid<Out, Axes> out;
  To to;
  int shift;

  KOKKOS_FUNCTION void operator()(int64_t thread) const {
    move<0>(in.data + int64_t(from(thread >> shift)) * in.row_stride,
            out.data + int64_t(to(thread >> shift)) * out.row_stride, thread & ((1 << shift) - 1));
  }

  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION void move(In const* __restrict source, Out* __restrict target,
                                        int64_t first) const {
    if constexpr (Axis + 1 < Axes) {
      for (int64_t c = 0; c < in.extents[Axis]; ++c) {
        move<Axis + 1>(source + c * in.strides[Axis], target + c * out.strides[Axis], first);
      }
    } else {
      for (int64_t c = first; c < in.extents[Axis]; c += 1 << shift) {
        target[c * out.strides[Axis]] = static_cast<Out>(source[c * in.strides[Axis]]);
      }
    }
  }
};

template <class Exec, class In, class From, class Out, class To, int Axes>
void move_rows(Context<Exec>& context, int64_t n, Grid<In, Axes> const& in, From const& from,
               Grid<Out, Axes> const& out, To const& to) {
  if (in.row_items() == 0 || context.is_dry()) return;
  // On a GPU, neighbouring threads should write neighbouring items.
  bool const shares = !HostThreads<Exec> && out.keeps_rows_together();
  auto const last = std::uint64_t(in.extents[Axes - 1] - 1);
  int const shift = shares ? std::min<int>(std::bit_width(last), 5) : 0;
  for_each_index("Upsweep::move rows", context.exec(), n << shift,
                 MoveRow<In const, From, Out, To, Axes>{
                     {in.data, in.row_stride, in.extents, in.strides}, from, out, to, shift});
}

/// How many items or rows an input has, or an output has room for.
template <class T>
int64_t length_of(T const& x) {
  if constexpr (HasRows<T>) {
    return int64_t(x.extent(0));
  } else {
    return size_of(x);
  }
}

/// An argument of which a call touches the first `at_most` items. Rows count as touched in full.
template <class T>
Argument<T> items_argument(char const* role, T const& value, int64_t at_most = INT64_MAX) {
  return argument(role, value, HasRows<T> ? INT64_MAX : at_most);
}

template <class T>
void require_length(Call const& call, Argument<T> const& x, int64_t needed) {
  if constexpr (HasRows<T>) {
    if (length_of(x.value) >= needed) return;
    call.fail(x.name(), " has ", length_of(x.value), " rows, but ", needed, " are needed");
  } else {
    call.require_size(x, needed);
  }
}

template <class In, class Out>
void require_same_rows([[maybe_unused]] Call const& call, [[maybe_unused]] Argument<In> const& in,
                       [[maybe_unused]] Argument<Out> const& out) {
  if constexpr (HasRows<In>) {
    for (int k = 1; k < int(In::rank()); ++k) {
      if (in.value.extent(k) == out.value.extent(k)) continue;
      call.fail(in.name(), " has extent ", in.value.extent(k), " on axis ", k, ", but ", out.name(),
                " has ", out.value.extent(k));
    }
  }
}

template <class Exec, class In, class Out>
struct NeedsRows {
  static constexpr bool same_rank = requires {
    requires In::rank()
    == Out::rank();
  };
  static constexpr bool value =
      same_rank && Reachable<In, Exec> && Reachable<Out, Exec> && requires(Out out) {
    *out.data() = *out.data();
  };
  static_assert(
      value,
      "Upsweep: rows move from a View to a non-const one of the same rank, both in memory "
      "that the execution space can reach");
};

/// An input and an output between which items move as they are.
template <class Exec, class In, class Out>
using NeedsMovable = std::conjunction<
    std::conditional_t<HasRows<In> || HasRows<Out>, NeedsRows<Exec, In, Out>,
                       std::conjunction<NeedsInput<Exec, In>, NeedsOutput<Exec, Out>>>,
    NeedsPlainItems<In>>;

}  // namespace Upsweep::Impl
