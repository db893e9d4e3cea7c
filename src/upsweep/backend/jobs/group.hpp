// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <limits>
#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl {

/// Puts the `values` of `n > 0` items into `content`, in the order of their keys and then of the
/// input, and writes the offsets of `rows > 0` rows. An item whose key is no row is dropped.
/// `values` and `content` may both be `Discard`.
template <class Keys, class Values, class Offsets, class Content>
struct GroupJob {
  /// A key as kernels hold it. Those that are dropped are `rows` or more.
  using Row = std::conditional_t<sizeof(ValueOf<Keys>) <= 4, std::uint32_t, std::uint64_t>;
  using Value = ValueOf<Values>;
  static constexpr bool fills = is_wanted<Content>;

  int64_t n;
  Keys keys;
  Values values;
  int64_t rows;
  Offsets offsets;
  Content content;

  /// The last row that a key can name.
  Row last_row() const {
    constexpr std::uint64_t highest = std::numeric_limits<ValueOf<Keys>>::max();
    return Row(std::min<std::uint64_t>(rows - 1, highest));
  }
};

template <class Keys, class Values, class Offsets, class Content>
GroupJob<Keys, Values, Offsets, Content> group_job(int64_t n, Keys const& keys,
                                                   Values const& values, int64_t rows,
                                                   Offsets const& offsets, Content const& content) {
  return {n, keys, values, rows, offsets, content};
}

}  // namespace Upsweep::Impl
