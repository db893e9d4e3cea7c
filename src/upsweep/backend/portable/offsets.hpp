#pragma once

#include <upsweep/backend/portable/for_each.hpp>

namespace Upsweep::Impl {

/// Each item writes the offsets of the groups from its predecessor's up to its own. Since many
/// groups in a row may be empty, it skips whole chunks of them, and further calls take one each.
template <class Parents, class Offsets>
struct WriteOffsets {
  static constexpr int64_t chunk = 32;
  Parents parents;
  int64_t n;
  int64_t groups;
  Offsets offsets;

  int64_t calls() const { return n + 1 + (groups + 1) / chunk; }

  KOKKOS_FUNCTION int64_t parent(int64_t i) const { return i < n ? int64_t(parents(i)) : groups; }

  KOKKOS_FUNCTION void fill(int64_t begin, int64_t end, int64_t offset) const {
    for (int64_t g = begin; g < end; ++g) offsets(g, offset);
  }

  KOKKOS_FUNCTION void operator()(int64_t k) const {
    if (k <= n) {
      int64_t const begin = k > 0 ? parent(k - 1) + 1 : 0;
      int64_t const end = parent(k) + 1;
      if (begin == end) return;
      int64_t const skip_from = Kokkos::min(ceil_div(begin, chunk) * chunk, end);
      fill(begin, skip_from, k);
      fill(Kokkos::max(end / chunk * chunk, skip_from), end, k);
    } else {
      int64_t const begin = (k - n - 1) * chunk;
      int64_t const i = partition_point(0, n, [&](int64_t j) { return parent(j) < begin; });
      if (parent(i) >= begin + chunk - 1) fill(begin, begin + chunk, i);
    }
  }
};

/// Writes the `groups + 1` offsets of `n` valid parents that do not decrease.
template <class Exec, class Parents, class Offsets>
void offsets_kernel(Exec const& exec, int64_t n, Parents const& parents, int64_t groups,
                    Offsets const& offsets) {
  WriteOffsets<Parents, Offsets> const write{parents, n, groups, offsets};
  for_each_index("Upsweep::offsets from parents", exec, write.calls(), write);
}

}  // namespace Upsweep::Impl
