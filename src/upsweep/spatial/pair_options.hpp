// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/container/padded_rows.hpp>
#include <upsweep/spatial/positions.hpp>

namespace Upsweep {
namespace Impl {

struct HalfList {};
struct Newton {};
struct KeepKind {};
struct StoredKind {};
struct ShiftsKind {};

struct Owned {
  int64_t count;
};

template <class Kind, class T>
struct PairOption : Kind {
  T value;
};

/// What an option of a kind holds, or `Absent`.
template <class Kind, class... Options>
auto value_of([[maybe_unused]] Options const&... options) {
  if constexpr (has<Kind, Options...>) {
    return Impl::get<Kind>(options...).value;
  } else {
    return Absent{};
  }
}

template <class Kind, class... Options>
using ValueOfOption = decltype(value_of<Kind>(std::declval<Options>()...));

template <class... Options>
inline constexpr Sides sides_of =
    !has<HalfList, Options...>                           ? Sides::both
    : has<Owned, Options...> && !has<Newton, Options...> ? Sides::upper_and_ghosts
                                                         : Sides::upper;

template <class F>
concept GivesEntries = requires(F const& f) {
  requires Integral<std::remove_cvref_t<decltype(f(0, 0))>>;
};

/// A View with `Rank` axes for the entries, and then an axis or a `Kokkos::Array` for the shift.
template <class Out, int Rank>
concept HoldsShifts =
    AnyView<Out> && !std::is_const_v<typename Out::value_type> &&
    ((Out::rank() == Rank + 1 && SignedInteger<ValueOf<Out>>) ||
     (Out::rank() == Rank && SignedInteger<typename ArrayShape<ValueOf<Out>>::Item>));

template <class Exec, bool IsPadded, class... Options>
struct NeedsPairOptions {
  using Shifts = ValueOfOption<ShiftsKind, Options...>;
  static constexpr bool newton_has_half = !has<Newton, Options...> || has<HalfList, Options...>;
  static constexpr bool can_keep =
      !has<KeepKind, Options...> ||
      std::is_invocable_r_v<bool, ValueOfOption<KeepKind, Options...> const&, int, int, double>;
  static constexpr bool can_store =
      !has<StoredKind, Options...> || GivesEntries<ValueOfOption<StoredKind, Options...>>;
  static constexpr bool has_shifts = !has<ShiftsKind, Options...> || HoldsShifts < Shifts,
                        IsPadded ? 2 : 1 > ;
  static_assert(newton_has_half, "Upsweep: newton needs half");
  static_assert(can_keep, "Upsweep: keep(f) needs an f(i, j, r2) const that returns a bool");
  static_assert(can_store, "Upsweep: store(f) needs an f(i, j) const that returns an integer");
  static_assert(has_shifts,
                "Upsweep: shifts(out) needs a non-const View of signed integers: out(entry, axis), "
                "or for padded_rows out(i, k, axis)");
  static constexpr bool value =
      passes<std::bool_constant<newton_has_half && can_keep && can_store && has_shifts>,
             NeedsWritable<Exec, Shifts>>;
};

/// The output of `shifts`, as a kernel writes it. Rows in CSR form have a `row_stride` of 0.
template <class T>
struct ShiftTable {
  T* data;
  int64_t row_stride, entry_stride, axis_stride;
  int64_t entries;
  int columns;
  bool is_flat;
  FaultNote note;

  KOKKOS_FUNCTION void operator()(int i, int64_t entry, Image image) const {
    if (entry >= entries) return;
    if (is_flat) image = {image[0], image[2], 0};
    for (int a = 0; a < 3; ++a) {
      if (a >= columns) break;
      if (!survives_as<T>(image[a])) note(Fault::too_narrow, i, image[a]);
      data[i * row_stride + entry * entry_stride + a * axis_stride] = static_cast<T>(image[a]);
    }
  }
};

/// Checks the output of `shifts` for so many `rows`, and returns its table, with no `note` yet.
template <bool IsPadded, class Out>
auto shift_table_of(Call const& call, Out const& out, int dimensions,
                    [[maybe_unused]] int64_t rows) {
  using Shape = ArrayShape<ValueOf<Out>>;
  using T = std::conditional_t<Shape::size == 0, ValueOf<Out>, typename Shape::Item>;
  constexpr int entry_axis = IsPadded ? 1 : 0;
  constexpr int64_t scale = std::max(Shape::size, 1);
  ShiftTable<T> table{reinterpret_cast<T*>(out.data()),
                      IsPadded ? scale * int64_t(out.stride(0)) : 0,
                      scale * int64_t(out.stride(entry_axis)),
                      1,
                      int64_t(out.extent(entry_axis)),
                      Shape::size,
                      dimensions == 2,
                      {}};
  if constexpr (Shape::size == 0) {
    table.axis_stride = int64_t(out.stride(entry_axis + 1));
    table.columns = int(out.extent(entry_axis + 1));
  }
  if (table.entries > 0 && (table.columns < dimensions || table.columns > 3)) {
    call.fail(argument("shifts", out).name(), " has ", table.columns,
              " integers for each entry, but the box has ", dimensions, " dimensions");
  }
  if (IsPadded && table.entries > 0 && int64_t(out.extent(0)) < rows) {
    call.fail(argument("shifts", out).name(), " has ", out.extent(0), " rows, but ", rows,
              " are needed");
  }
  return table;
}

}  // namespace Impl

/// For `find_pairs`: each pair stands in one row only.
inline constexpr Impl::HalfList half{};

/// With `half` and `owned`: a pair with a ghost is kept only if the ghost lies above, so that one
/// of the two ranks that hold it keeps it.
inline constexpr Impl::Newton newton{};

/// Only the first `count` points get rows. The others are ghosts.
inline Impl::Owned owned(std::int64_t count) { return {count}; }

/// A pair also needs `f(i, j, r2)`, where `r2` is its squared distance. `f` must be pure.
template <class F>
Impl::PairOption<Impl::KeepKind, F> keep(F const& f) {
  static_assert(Impl::is_closure<F>());
  return {{}, f};
}

/// Row `i` gets `f(i, j)` in place of `j`.
template <class F>
Impl::PairOption<Impl::StoredKind, F> store(F const& f) {
  static_assert(Impl::is_closure<F>());
  return {{}, f};
}

/// Gets each entry's periodic image: point `j` plus so many of each edge is near point `i`.
template <class Out>
Impl::PairOption<Impl::ShiftsKind, Out> shifts(Out const& out) {
  return {{}, out};
}

}  // namespace Upsweep
