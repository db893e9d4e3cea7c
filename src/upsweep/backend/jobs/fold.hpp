// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/accumulator.hpp>
#include <upsweep/core/table.hpp>

namespace Upsweep::Impl {

/// What `held op= item` leaves in `held`.
template <class Op, class Held, class Item>
KOKKOS_FORCEINLINE_FUNCTION Held folded(Op const& op, Held const& held, Item const& item) {
  using T = Accumulator<Item, Held, Op>;
  return static_cast<Held>(op(to_operand<T, Op>(held), to_operand<T, Op>(item)));
}

/// A fold that atomics can do, since no one can tell in which order they came.
template <class Op, class In, class Out>
concept FoldsAtomically = OneOf<Op, Sum, Min, Max, BitAnd, BitOr, BitXor> && OneColumn<In> &&
                          OneOf<Out, Contiguous<ValueOf<Out>>, Strided<ValueOf<Out>>> &&
                          std::is_integral_v<ValueOf<Out>> &&
                          (sizeof(ValueOf<Out>) == 4 || sizeof(ValueOf<Out>) == 8) &&
                          std::is_same_v<Accumulator<ValueOf<In>, ValueOf<Out>, Op>, ValueOf<Out>>;

/// Folds each of the `n > 0` rows of the table `in` into the row of `out` that its key names, with
/// the result of a serial loop. An item whose key is not below `rows > 0` is dropped.
template <class In, class Keys, class Out, class Op>
struct FoldJob {
  static constexpr bool is_atomic = FoldsAtomically<Op, In, Out>;

  int64_t n;
  In in;
  Keys keys;
  int64_t rows;
  Out out;
  Op op;

  KOKKOS_FORCEINLINE_FUNCTION bool is_row(int64_t key) const {
    return std::uint64_t(key) < std::uint64_t(rows);
  }

  /// For the only thread that writes this row.
  KOKKOS_FORCEINLINE_FUNCTION void fold(int64_t i, int64_t row) const {
    for_each_column(in, out, RowShare{}, [&](auto const& source, auto const& sink) {
      sink(row, folded(op, sink(row), source(i)));
    });
  }
};

template <class In, class Keys, class Out, class Op>
FoldJob<In, Keys, Out, Op> fold_job(int64_t n, In const& in, Keys const& keys, int64_t rows,
                                    Out const& out, Op const& op) {
  return {n, in, keys, rows, out, op};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* address_of(Contiguous<T> const& items, int64_t i) {
  return items.data + i;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* address_of(Strided<T> const& items, int64_t i) {
  return items.data + i * items.stride;
}

template <class Op, class T>
KOKKOS_FORCEINLINE_FUNCTION void fold_atomically(Op, T* held, T item) {
  if constexpr (std::is_same_v<Op, Sum>) {
    Kokkos::atomic_add(reinterpret_cast<UnsignedOf<T>*>(held), UnsignedOf<T>(item));
  } else if constexpr (std::is_same_v<Op, Min>) {
    Kokkos::atomic_min(held, item);
  } else if constexpr (std::is_same_v<Op, Max>) {
    Kokkos::atomic_max(held, item);
  } else if constexpr (std::is_same_v<Op, BitAnd>) {
    Kokkos::atomic_and(held, item);
  } else if constexpr (std::is_same_v<Op, BitOr>) {
    Kokkos::atomic_or(held, item);
  } else {
    (void)Kokkos::atomic_fetch_xor(held, item);
  }
}

}  // namespace Upsweep::Impl
