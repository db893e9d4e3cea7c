#pragma once

// The periodic images in a halo's entries, and the option that moves positions by them.

#include <upsweep/mpi/box_frame.hpp>
#include <upsweep/mpi/delivery.hpp>
#include <upsweep/spatial/positions.hpp>

namespace Upsweep {
namespace Impl {

/// An entry has a field for each axis of space, which holds the image plus a bias. A box of two
/// dimensions has the axes 0 and 2, as in the search for pairs.
struct ImageField {
  static constexpr int bits = 11;
  static constexpr int bias = 1 << (bits - 1);

  /// What one more image along an axis adds to an entry.
  KOKKOS_FUNCTION static constexpr std::uint64_t unit(int axis) {
    return std::uint64_t(1) << (halo_item_bits + axis * bits);
  }

  KOKKOS_FUNCTION static constexpr std::uint64_t unshifted() {
    return bias * (unit(0) + unit(1) + unit(2));
  }

  KOKKOS_FORCEINLINE_FUNCTION static double of(int64_t entry, int axis) {
    return int(std::uint64_t(entry) / unit(axis) % (1 << bits)) - bias;
  }
};

struct ShiftedKind {};

template <int Dim>
struct ShiftedBy : ShiftedKind {
  Kokkos::Array<double, Dim> lengths;
  Kokkos::Array<double, 3> tilt;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, Dim> shift_of(int64_t entry) const {
    double const a = ImageField::of(entry, 0);
    double const c = ImageField::of(entry, 2);
    if constexpr (Dim == 2) {
      return {a * lengths[0] + c * tilt[0], c * lengths[1]};
    } else {
      double const b = ImageField::of(entry, 1);
      return {a * lengths[0] + b * tilt[0] + c * tilt[1], b * lengths[1] + c * tilt[2],
              c * lengths[2]};
    }
  }
};

/// What `shifted` moves of an input.
template <class In>
struct ShiftedField : std::type_identity<In> {};
template <class View, class... Others>
struct ShiftedField<FieldList<View, Others...>> : std::type_identity<View> {};

template <class In, class Option>
struct NeedsShiftable : std::true_type {};

template <class In, int Dim>
struct NeedsShiftable<In, ShiftedBy<Dim>> {
  using Positions = typename ShiftedField<In>::type;
  static constexpr bool value = requires {
    requires OneOf < CoordinateOf<Positions>,
    float, double > &&MatchesBox<Positions, Box<Dim>>;
  };
  static_assert(value,
                "Upsweep: shifted(box) moves the input, or the first of its fields(...), so that "
                "must be positions of float or double, with the dimensions of the Box");
};

template <class In, int Dim>
void require_shiftable(Call const& call, PlanFacts const& plan, [[maybe_unused]] In const& in,
                       ShiftedBy<Dim> const& option) {
  if (plan.dimensions == 0) call.fail("shifted(box) needs a plan from plan_halo");
  if (plan.dimensions != Dim) {
    call.fail("the halo has ", plan.dimensions, " dimensions, but the box has ", Dim);
  }
  require_volume(call, Box<Dim>{.high = option.lengths, .tilt = option.tilt});
  if constexpr (Matrix<typename ShiftedField<In>::type>) {
    FieldShape const shape = shapes_of(in)[0];
    if (shape.extents[0] == 0 || shape.extents[1] == Dim) return;
    call.fail(name_of("input", shape), " has ", shape.extents[1], " columns, but the box has ", Dim,
              " dimensions");
  }
}

/// As `MoveRow`, but the first field gets the shift of its entry's image.
template <int Dim, class In, class Out, class To>
struct MoveShiftedRow {
  using Shift = Kokkos::Array<double, Dim>;
  ShiftedBy<Dim> by;
  In in;
  ItemsOfEntries from;
  Out out;
  To to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t k, RowShare share) const {
    int64_t const entry = from.entry(k);
    move(in, entry & from.mask, out, to(k), by.shift_of(entry), share);
  }

 private:
  template <OneColumn A, class B>
  KOKKOS_FORCEINLINE_FUNCTION static void move(A const& source, int64_t a, B const& sink, int64_t b,
                                               Shift const& shift, RowShare share) {
    if (share.lane != 0) return;
    auto x = source(a);
    for (int c = 0; c < Dim; ++c) x[c] = typename decltype(x)::value_type(x[c] + shift[c]);
    sink(b, x);
  }

  template <class A, class B, int LastA, int LastB>
  KOKKOS_FORCEINLINE_FUNCTION static void move(Grid<A, 1, LastA> const& source, int64_t a,
                                               Grid<B, 1, LastB> const& sink, int64_t b,
                                               Shift const& shift, RowShare share) {
    A* const x = Spaced<A>{source.data, source.row_bytes}.address(a);
    B* const y = Spaced<B>{sink.data, sink.row_bytes}.address(b);
    // Constant indices keep the shift in registers.
    for (int c = 0; c < Dim; ++c) {
      if ((c & (share.lanes - 1)) != share.lane) continue;
      y[c * sink.strides[0]] = B(x[c * source.strides[0]] + shift[c]);
    }
  }

  template <class... As, class... Bs>
  KOKKOS_FORCEINLINE_FUNCTION static void move(SideBySide<As...> const& source, int64_t a,
                                               SideBySide<Bs...> const& sink, int64_t b,
                                               Shift const& shift, RowShare share) {
    move(source.first, a, sink.first, b, shift, share);
    if constexpr (is_wanted<decltype(source.rest)>) {
      for_each_column(source.rest, sink.rest, share,
                      [=](auto const& column, auto const& copy) { copy(b, column(a)); });
    }
  }
};

/// Queues the copy of the items of some entries to rows `to(k)` of a table.
template <class Backend, class Exec, class In, class Out, class To>
void move_entries(Backend backend, Context<Exec>& context, Absent, In const& in,
                  ItemsOfEntries const& from, Out const& out, To const& to) {
  move_rows(backend, context, from.part.count, in, from, out, to);
}

template <class Backend, class Exec, int Dim, class In, class Out, class To>
void move_entries(Backend backend, Context<Exec>& context, ShiftedBy<Dim> const& by, In const& in,
                  ItemsOfEntries const& from, Out const& out, To const& to) {
  if (from.part.count == 0) return;
  TableWidth width;
  width.add(out);
  for_each_row(backend, "Upsweep::move shifted rows", context.exec(), from.part.count, width,
               MoveShiftedRow<Dim, In, Out, To>{by, in, from, out, to});
}

}  // namespace Impl

/// For `migrate` with a halo: the input, or the first of its `fields`, holds positions, and each
/// arrives moved to its periodic image. The box may have changed since the halo was planned.
template <int Dim>
Impl::ShiftedBy<Dim> shifted(Box<Dim> const& box) {
  Impl::ShiftedBy<Dim> option{{}, {}, box.tilt};
  for (int a = 0; a < Dim; ++a) option.lengths[a] = box.high[a] - box.low[a];
  return option;
}

}  // namespace Upsweep
