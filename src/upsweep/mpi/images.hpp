// SPDX-License-Identifier: BSD-3-Clause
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

/// The shifts of the images from -1 to 1, which a CPU looks up faster than it works them out.
template <int Dim>
struct NearShifts {
  /// Room for four numbers each, so that an index needs no multiplication.
  struct alignas(32) Shift : Kokkos::Array<double, Dim> {};
  static constexpr int size = 64;
  Shift const* table;

  /// The two low bits of each field. One multiplication puts them side by side.
  KOKKOS_FORCEINLINE_FUNCTION static int place_of(std::uint64_t entry) {
    constexpr int step = ImageField::bits - 2;
    constexpr std::uint64_t low_bits = 3 * (ImageField::unshifted() / ImageField::bias);
    constexpr std::uint64_t copies = 1 + (1 << step) + (1 << 2 * step);
    return int((entry & low_bits) * copies >> (halo_item_bits + 2 * step) & (size - 1));
  }

  static NearShifts fill(Shift* shifts, ShiftedBy<Dim> const& by) {
    for (int k = 0; k < 27; ++k) {
      std::uint64_t const entry = ImageField::unshifted() + (k % 3 - 1) * ImageField::unit(0) +
                                  (k / 3 % 3 - 1) * ImageField::unit(1) +
                                  (k / 9 - 1) * ImageField::unit(2);
      shifts[place_of(entry)] = {by.shift_of(int64_t(entry))};
    }
    return {shifts};
  }

  KOKKOS_FORCEINLINE_FUNCTION Shift const& shift_of(int64_t entry) const {
    return table[place_of(entry)];
  }
};

/// As `CopyRow`, but the first field gets the shift of its entry's image.
template <int Dim, class Shifts>
struct ShiftRow {
  Shifts shifts;

  template <int Columns, class A, class From, class B>
  KOKKOS_FORCEINLINE_FUNCTION void dense(A const* x, From const& from, int64_t k, B* y) const {
    auto const& shift = shifts.shift_of(from.entry(k));
    B moved[Dim];
    for (int c = 0; c < Dim; ++c) moved[c] = B(std::remove_const_t<A>(x[c] + shift[c]));
    for (int c = 0; c < Dim; ++c) y[c] = moved[c];
  }

  template <OneColumn In, class From, class Out, class To>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(In const& in, From const& from, Out const& out,
                                              To const& to, int64_t k, RowShare share) const {
    if (share.lane != 0) return;
    ValueOf<In> moved;
    // A copy of the whole point would go through a CPU's stack.
    if constexpr (std::is_same_v<In, Contiguous<ValueOf<In> const>>) {
      dense<Dim>(in.data[from(k)].data(), from, k, moved.data());
    } else {
      dense<Dim>(in(from(k)).data(), from, k, moved.data());
    }
    out(to(k), moved);
  }

  template <class A, int LastA, class From, class B, int LastB, class To>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Grid<A, 1, LastA> const& in, From const& from,
                                              Grid<B, 1, LastB> const& out, To const& to, int64_t k,
                                              RowShare share) const {
    auto const& shift = shifts.shift_of(from.entry(k));
    A* const x = Spaced<A>{in.data, in.row_bytes}.address(from(k));
    B* const y = Spaced<B>{out.data, out.row_bytes}.address(to(k));
    // Constant indices keep the shift in registers.
    for (int c = 0; c < Dim; ++c) {
      if ((c & (share.lanes - 1)) != share.lane) continue;
      y[c * out.strides[0]] = B(std::remove_const_t<A>(x[c * in.strides[0]] + shift[c]));
    }
  }

  template <class... As, class From, class... Bs, class To>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(SideBySide<As...> const& in, From const& from,
                                              SideBySide<Bs...> const& out, To const& to, int64_t k,
                                              RowShare share) const {
    (*this)(in.first, from, out.first, to, k, share);
    if constexpr (is_wanted<decltype(in.rest)>) rest()(in.rest, from, out.rest, to, k, share);
  }

  KOKKOS_FORCEINLINE_FUNCTION CopyRow rest() const { return {}; }
};

/// Calls `work` with what a `migrate` does to a row, given its option `shifted` or none.
template <class Backend, class Work>
void with_row_move(Absent, PlanFacts const&, Work const& work) {
  work(CopyRow{});
}

template <class Backend, int Dim, class Work>
void with_row_move(ShiftedBy<Dim> const& by, [[maybe_unused]] PlanFacts const& plan,
                   Work const& work) {
  if constexpr (std::is_same_v<Backend, HostBackend>) {
    if (plan.has_near_images) {
      typename NearShifts<Dim>::Shift table[NearShifts<Dim>::size];
      return work(ShiftRow<Dim, NearShifts<Dim>>{NearShifts<Dim>::fill(table, by)});
    }
  }
  work(ShiftRow<Dim, ShiftedBy<Dim>>{by});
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
