// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The scan of a tile, of which each member holds `N` consecutive items.

#include <upsweep/team/check.hpp>
#include <upsweep/team/exchange.hpp>
#include <upsweep/team/own.hpp>

namespace Upsweep::Impl::Collective {

/// `Other` goes with the tile `In`.
template <class In, class Other>
struct NeedsSameTile {
  static constexpr bool value = requires { requires Other::count == In::count; };
  static_assert(is_own<Other>,
                "Upsweep: with own(items) as the input, the outputs and flags need own(x) too");
  static_assert(!is_own<Other> || value,
                "Upsweep: each own(x) of a call must hold the same number of items");
};

/// A View, `generate` or `own` as a source.
template <class In>
KOKKOS_FORCEINLINE_FUNCTION auto reader_of(In const& in) {
  if constexpr (is_own<In>) {
    return Contiguous<ValueOf<In> const>{in.data};
  } else {
    return source_of(in);
  }
}

/// A View, `sink` or `own` as a sink.
template <class Out>
KOKKOS_FORCEINLINE_FUNCTION auto writer_of(Out const& out) {
  if constexpr (is_own<Out>) {
    static_assert(!std::is_const_v<typename Out::value_type>,
                  "Upsweep: own(x) as an output needs a variable that it can write");
    return Contiguous<ValueOf<Out>>{const_cast<ValueOf<Out>*>(out.data)};  // spares a second error
  } else {
    return sink_of(out);
  }
}

/// Which items of a tile exist.
template <int N, bool Partial>
struct TileShape {
  /// The items of the whole group, and those that come before this member's.
  int count, first;

  KOKKOS_FORCEINLINE_FUNCTION bool holds(int k) const { return !Partial || first + k < count; }
  KOKKOS_FORCEINLINE_FUNCTION bool empty() const { return Partial && count == 0; }
};

template <int N, class Group, class... Options>
KOKKOS_FORCEINLINE_FUNCTION auto shape_of([[maybe_unused]] char const* function, Group const& group,
                                          [[maybe_unused]] Options const&... options) {
  TileShape<N, has<Valid, Options...>> shape{group.size() * N, group.rank() * N};
  if constexpr (has<Valid, Options...>) {
    int64_t const count = Impl::get<Valid>(options...).count;
    Check check(function, count);
    if (count < shape.count) shape.count = check.passed() ? static_cast<int>(count) : 0;
  }
  return shape;
}

/// Scans a tile after `seed`. Every member gets the fold of the tile alone. A member reads all its
/// items before it writes one.
template <bool Inclusive, class Group, int N, bool Partial, class Steps, class Op, class T>
KOKKOS_FORCEINLINE_FUNCTION Maybe<T> scan_tile(Group const& group,
                                               TileShape<N, Partial> const& shape,
                                               Steps const& steps, Op const& op,
                                               [[maybe_unused]] Maybe<T> const& seed) {
  if (shape.empty()) return {};
  Slot<T> items[N];
  UPSWEEP_IMPL_UNROLL
  for (int k = 0; k < N; ++k) {
    if (shape.holds(k)) items[k].value = steps.load(k);
  }
  T sum = items[0].value;
  UPSWEEP_IMPL_UNROLL
  for (int k = 1; k < N; ++k) {
    if (shape.holds(k)) sum = op(sum, items[k].value);
  }

  int const active = Partial ? (shape.count + N - 1) / N : group.size();
  Prefix<T> const folded = prefix<Partial>(group, sum, active, op);
  if constexpr (Steps::writes) {
    Maybe<T> start = seed;
    Ceiling<T, Op> ceiling;
    if constexpr (RealSum<Op, T>) {
      start = {op(or_neutral(seed), or_neutral(folded.before)), true};
      ceiling = {op(start.value, sum), op(or_neutral(seed), folded.through)};
    } else {
      append(op, start, folded.before);
    }
    BlockFold<T, Op> fold(start, ceiling);
    UPSWEEP_IMPL_UNROLL
    for (int k = 0; k < N; ++k) {
      if (!shape.holds(k)) break;
      T const before = RealSum<Op, T> && k == 0 && group.rank() == 0 ? seed.value : fold.value();
      fold.add(op, items[k].value);
      steps.emit(k, items[k].value, Inclusive ? fold.value() : before);
    }
  }
  return {folded.total, true};
}

}  // namespace Upsweep::Impl::Collective
