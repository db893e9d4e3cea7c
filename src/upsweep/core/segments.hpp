// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The options that cut an input into segments or runs.

#include <upsweep/core/sequences.hpp>

namespace Upsweep {
namespace Impl {

struct SegmentsKind {};
struct EqualKind {};

template <class In>
struct ByOffsets : SegmentsKind {
  In offsets;
};

template <class Begins, class Ends>
struct ByRanges : SegmentsKind {
  Begins begins;
  Ends ends;
};

template <class In>
struct ByFlags : SegmentsKind {
  In flags;
};

template <class In>
struct ByKeys : SegmentsKind {
  In keys;
};

template <class In>
struct ByParents : SegmentsKind {
  In parents;
  int64_t groups;
};

struct Along : SegmentsKind {
  int axis;
};

template <class... Options>
concept SegmentedByOffsets = requires(OptionOf<SegmentsKind, Options...> by) {
  by.offsets;
};

template <class... Options>
concept SegmentedByRanges = requires(OptionOf<SegmentsKind, Options...> by) {
  by.begins;
};

template <class... Options>
concept SegmentedByFlags = requires(OptionOf<SegmentsKind, Options...> by) {
  by.flags;
};

template <class... Options>
concept SegmentedByKeys = requires(OptionOf<SegmentsKind, Options...> by) {
  by.keys;
};

template <class... Options>
concept SegmentedByParents = requires(OptionOf<SegmentsKind, Options...> by) {
  by.parents;
};

struct EqualTo : EqualKind {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(T const& a, T const& b, int64_t) const {
    return is_equal(a, b);
  }
};

template <class F>
struct UserEqual : EqualKind {
  static_assert(is_closure<F>());
  F f;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(T const& a, T const& b,
                                              [[maybe_unused]] int64_t index_of_b) const {
    if constexpr (std::is_invocable_v<F const&, T const&, T const&>) {
      return f(a, b);
    } else if constexpr (std::is_invocable_v<F const&, T const&, T const&, int64_t>) {
      return f(a, b, index_of_b);
    } else {
      static_assert(sizeof(T) == 0, "Upsweep: equal(f) needs f(a, b) or f(a, b, index_of_b)");
      return false;
    }
  }
};

/// The call's `equal`, as a function of `(a, b, index_of_b)`.
template <class... Options>
KOKKOS_FUNCTION auto equal_of(Options const&... options) {
  return Impl::get<EqualKind>(options..., EqualTo{});
}

}  // namespace Impl

/// Segment `s` holds the items from `offsets[s]` up to `offsets[s + 1]`.
template <class In>
KOKKOS_FUNCTION Impl::ByOffsets<In> by_offsets(In const& offsets) {
  return {{}, offsets};
}

/// Segment `s` holds the items from `begins[s]` up to `ends[s]`. Ranges ascend and do not overlap,
/// and the items between them are not touched.
template <class Begins, class Ends>
Impl::ByRanges<Begins, Ends> by_ranges(Begins const& begins, Ends const& ends) {
  return {{}, begins, ends};
}

/// A segment starts at item 0 and at each item whose flag is not zero.
template <class In>
KOKKOS_FUNCTION Impl::ByFlags<In> by_flags(In const& flags) {
  return {{}, flags};
}

/// Each run of equal keys is a segment.
template <class In>
KOKKOS_FUNCTION Impl::ByKeys<In> by_keys(In const& keys) {
  return {{}, keys};
}

/// For reductions: item `i` belongs to group `parents[i]`, of `groups`, in any order.
template <class In>
Impl::ByParents<In> by_parents(In const& parents, std::int64_t groups) {
  return {{}, parents, groups};
}

/// The input has rank 2 or 3, and each line along the axis is a segment.
inline Impl::Along along(int axis) { return {{}, axis}; }

/// Neighbours `a` and `b` are in one run if `f(a, b)`, or `f(a, b, index_of_b)`.
template <class F>
KOKKOS_FUNCTION Impl::UserEqual<F> equal(F const& f) {
  return {{}, f};
}

}  // namespace Upsweep
