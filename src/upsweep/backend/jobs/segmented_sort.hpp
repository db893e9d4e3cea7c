// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/backend/jobs/entries.hpp>
#include <upsweep/backend/jobs/segmented.hpp>

namespace Upsweep::Impl {

/// The segments of a sort. If they have gaps, only those with an even number are sorted.
template <class Offsets, bool HasGaps>
struct SortBounds : Bounds<Offsets> {
  static constexpr bool has_gaps = HasGaps;

  KOKKOS_FORCEINLINE_FUNCTION static bool is_gap(int64_t s) { return HasGaps && Impl::is_gap(s); }
};

/// A `SortJob` for each segment alone. The order sees no key outside the segments.
template <class Sort, class Segments>
struct SegmentedSortJob : Sort {
  Segments bounds;
};

/// A kernel that has a `window_shape` is fastest if a segment starts at each multiple of `step`, or
/// up to `reach` items before it.
struct WindowShape {
  int step, reach;
};

template <class Backend, class Job>
concept SortsInWindows = requires(Backend backend, Job job) {
  window_shape(backend, job);
};

}  // namespace Upsweep::Impl
