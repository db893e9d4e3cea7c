// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Turns the sorted group numbers of items, their parents, into the offsets of the groups. An item
// whose parent differs from the one before it writes the offset of its own group, and of the empty
// groups between the two. There may be very many of those, so it skips whole chunks of them, and a
// second kernel fills each such chunk after a binary search.

#include <upsweep/backend/portable/map.hpp>

namespace Upsweep::Impl {

template <class Parents, class Offsets>
struct WriteOffsets {
  static constexpr int64_t chunk = 32;
  Parents parents;
  int64_t n;
  int64_t groups;
  Offsets offsets;

  /// The parents of an item and of the one before it.
  struct Step {
    std::remove_cvref_t<decltype(parents(0))> from, to;
  };

  KOKKOS_FUNCTION int64_t parent(int64_t i) const { return i < n ? int64_t(parents(i)) : groups; }

  KOKKOS_FORCEINLINE_FUNCTION Step operator()(int64_t i) const {
    return {parents(i - 1), parents(i)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, Step const& step) const {
    if (step.from == step.to) return;
    if (step.from + 1 == step.to) return offsets(int64_t(step.to), i);
    start_at(i, int64_t(step.from), int64_t(step.to));
  }

  KOKKOS_FUNCTION void fill(int64_t begin, int64_t end, int64_t offset) const {
    for (int64_t g = begin; g < end; ++g) offsets(g, offset);
  }

  /// The groups after `from`, up to `to`, start at item `i`.
  KOKKOS_FUNCTION void start_at(int64_t i, int64_t from, int64_t to) const {
    int64_t const skip_from = Kokkos::min(ceil_div(from + 1, chunk) * chunk, to + 1);
    fill(from + 1, skip_from, i);
    fill(Kokkos::max((to + 1) / chunk * chunk, skip_from), to + 1, i);
  }

  /// Call 0 writes for both ends of the input, and each other call for a chunk.
  struct Rest {
    WriteOffsets all;

    KOKKOS_FUNCTION void operator()(int64_t k) const {
      if (k == 0) {
        all.start_at(0, -1, all.parent(0));
        if (all.n > 0) all.start_at(all.n, all.parent(all.n - 1), all.groups);
        return;
      }
      int64_t const begin = (k - 1) * chunk;
      int64_t const i = partition_point(0, all.n, [&](int64_t j) { return all.parent(j) < begin; });
      if (all.parent(i) >= begin + chunk - 1) all.fill(begin, begin + chunk, i);
    }
  };
};

/// Writes the `groups + 1` offsets of `n` valid parents that do not decrease.
template <class Backend, class Exec, class Parents, class Offsets>
void offsets_kernel(Backend backend, Context<Exec>& context, int64_t n, Parents const& parents,
                    int64_t groups, Offsets const& offsets) {
  using Write = WriteOffsets<Parents, Offsets>;
  Write const write{parents, n, groups, offsets};
  if (n > 1) map_kernel(backend, context, MapJob<Write, Write>{1, n, write, write});
  for_each_index("Upsweep::offsets of empty groups", context.exec(),
                 1 + (groups + 1) / Write::chunk, typename Write::Rest{write});
}

}  // namespace Upsweep::Impl
