#pragma once

// Each item writes the offsets of the groups from its predecessor's up to its own. Since many
// groups in a row may be empty, it skips whole chunks of them, which a second kernel fills.

#include <upsweep/backend/portable/map.hpp>

namespace Upsweep::Impl {

template <class Parents, class Offsets>
struct WriteOffsets {
  static constexpr int64_t chunk = 32;
  Parents parents;
  int64_t n;
  int64_t groups;
  Offsets offsets;

  /// The groups that start at an item.
  struct Starting {
    int64_t begin, end;
  };

  KOKKOS_FORCEINLINE_FUNCTION int64_t parent(int64_t i) const {
    return i < n ? int64_t(parents(i)) : groups;
  }

  KOKKOS_FORCEINLINE_FUNCTION Starting operator()(int64_t i) const {
    return {i > 0 ? parent(i - 1) + 1 : 0, parent(i) + 1};
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, Starting const& starting) const {
    auto const [begin, end] = starting;
    if (begin + 1 == end) offsets(begin, i);
    if (begin + 1 < end) fill_ends(begin, end, i);
  }

  KOKKOS_FUNCTION void fill(int64_t begin, int64_t end, int64_t offset) const {
    for (int64_t g = begin; g < end; ++g) offsets(g, offset);
  }

  KOKKOS_FUNCTION void fill_ends(int64_t begin, int64_t end, int64_t offset) const {
    int64_t const skip_from = Kokkos::min(ceil_div(begin, chunk) * chunk, end);
    fill(begin, skip_from, offset);
    fill(Kokkos::max(end / chunk * chunk, skip_from), end, offset);
  }

  struct Skipped {
    WriteOffsets all;

    KOKKOS_FUNCTION void operator()(int64_t k) const {
      int64_t const begin = k * chunk;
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
  copy(backend, context, n + 1, write, write);
  if (int64_t const chunks = (groups + 1) / Write::chunk; chunks > 0) {
    for_each_index("Upsweep::offsets of empty groups", context.exec(), chunks,
                   typename Write::Skipped{write});
  }
}

}  // namespace Upsweep::Impl
