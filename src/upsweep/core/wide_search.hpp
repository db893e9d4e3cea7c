// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/basics.hpp>

namespace Upsweep::Impl {

/// The same as `partition_point`, in steps that each cut the range into so many `Ways`.
template <int Ways, class Predicate>
KOKKOS_FORCEINLINE_FUNCTION int64_t partition_point_by(int64_t begin, int64_t end,
                                                       Predicate const& is_before) {
  // The answer is one of `count` places. The steps depend only on that, so lanes stay together.
  for (auto count = std::uint64_t(end - begin + 1); count > 1;) {
    auto const step = int64_t((count + Ways - 1) / Ways);
    int passed = 0;
    for (int w = 1; w < Ways; ++w) {
      int64_t const i = begin + w * step - 1;
      passed += int(is_before(Kokkos::min(i, end - 1))) & int(i < end);
    }
    begin += passed * step;
    count = step;
  }
  return begin;
}

/// For data that is not in cache. A GPU's thread then spends its time waiting for one load after
/// another, so there each step makes several at once.
template <class Predicate>
KOKKOS_FORCEINLINE_FUNCTION int64_t wide_partition_point(int64_t begin, int64_t end,
                                                         Predicate const& is_before) {
  KOKKOS_IF_ON_DEVICE((return partition_point_by<8>(begin, end, is_before);))
  KOKKOS_IF_ON_HOST((return partition_point_by<2>(begin, end, is_before);))
}

}  // namespace Upsweep::Impl
