// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The forms in which a call takes positions, as one source of points.

#include <upsweep/spatial/box.hpp>

namespace Upsweep::Impl {

template <class T>
struct ArrayShape {
  using Item = void;
  static constexpr int size = 0;
};
template <class T, std::size_t N>
struct ArrayShape<Kokkos::Array<T, N>> {
  using Item = T;
  static constexpr int size = N;
};

template <class In>
struct CoordinateOfPositions : std::type_identity<void> {};
template <Matrix In>
struct CoordinateOfPositions<In> : std::type_identity<ValueOf<In>> {};
template <Input In>
struct CoordinateOfPositions<In> : std::type_identity<typename ArrayShape<ValueOf<In>>::Item> {};

template <class In>
using CoordinateOf = typename CoordinateOfPositions<In>::type;

template <class In, class AnyBox>
concept MatchesBox = Matrix<In> || ArrayShape<ValueOf<In>>::size == AnyBox::dimensions;

/// The arguments that every spatial call starts with.
template <class Exec, class In, class AnyBox, class Cutoff>
struct NeedsPositionsInBox {
  static constexpr bool has_positions = OneOf<CoordinateOf<In>, float, double>;
  static constexpr bool has_box = is_box<AnyBox> && std::is_arithmetic_v<Cutoff>;
  static_assert(has_positions,
                "Upsweep: the positions must be of float or double, in a View of rank 2 or in an "
                "input of Kokkos::Array");
  static_assert(!has_positions || has_box,
                "Upsweep: the positions are followed by a Box<2> or a Box<3>, and then the cutoff");
  static_assert(!has_positions || !has_box || MatchesBox<In, AnyBox>,
                "Upsweep: a position must have a coordinate for each dimension of the Box");
  static constexpr bool value =
      passes<std::bool_constant<has_positions && has_box && MatchesBox<In, AnyBox>>,
             NeedsReadable<Exec, In>>;
};

template <class T>
struct MatrixPoints {
  T const* data;
  int64_t point_stride, axis_stride;
  bool is_flat;

  KOKKOS_FORCEINLINE_FUNCTION Point operator()(int64_t i) const {
    T const* const x = data + i * point_stride;
    if (is_flat) return {double(x[0]), 0, double(x[axis_stride])};
    return {double(x[0]), double(x[axis_stride]), double(x[2 * axis_stride])};
  }
};

template <class Source>
struct ArrayPoints {
  Source source;

  KOKKOS_FORCEINLINE_FUNCTION Point operator()(int64_t i) const {
    auto const x = source(i);
    if constexpr (ArrayShape<ValueOf<Source>>::size == 2) {
      return {double(x[0]), 0, double(x[1])};
    } else {
      return {double(x[0]), double(x[1]), double(x[2])};
    }
  }
};

template <class In>
auto points_of(In const& in) {
  if constexpr (Matrix<In>) {
    return MatrixPoints<ValueOf<In>>{in.data(), int64_t(in.stride(0)), int64_t(in.stride(1)),
                                     in.extent(1) == 2};
  } else {
    return ArrayPoints<decltype(source_of(in))>{source_of(in)};
  }
}

/// A loop over candidates may step a little past the last.
inline constexpr int64_t most_points = INT32_MAX - 127;

/// Checks the positions' shape. The result has `used` points.
template <class In>
Argument<In> positions_argument(Call const& call, In const& in, [[maybe_unused]] int dimensions) {
  Argument<In> positions = argument("positions", in);
  if constexpr (Matrix<In>) {
    positions.used = int64_t(in.extent(0));
    if (positions.used > 0 && int64_t(in.extent(1)) != dimensions) {
      call.fail(positions.name(), " has ", in.extent(1), " columns, but the box has ", dimensions,
                " dimensions");
    }
  }
  call.require_size(positions, 0);
  if (positions.used > most_points) {
    call.fail("there are ", positions.used, " points, but a call takes ", most_points, " at most");
  }
  return positions;
}

}  // namespace Upsweep::Impl
