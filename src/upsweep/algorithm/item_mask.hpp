// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A bit for each item, which tells whether it lies in a segment. It serves the sources and sinks
// that must leave the other items alone, and for which a search of the offsets would be too slow.

#include <upsweep/algorithm/gaps.hpp>

namespace Upsweep::Impl {

struct ItemMask {
  static constexpr int word_bits = 32;
  std::uint32_t const* words;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int64_t i) const {
    return (words[std::uint64_t(i) / word_bits] >> (i & (word_bits - 1)) & 1) != 0;
  }
};

/// Which items get a bit.
struct MaskRule {
  /// Whether odd segments are gaps.
  bool has_gaps;
  /// Whether the first item of a segment gets one, as the others do.
  bool has_heads;
};

/// Call `c` writes a chunk of words, after one search of the offsets.
template <class Offsets>
struct WriteItemMask {
  static constexpr int bits = ItemMask::word_bits;
  Bounds<Offsets> bounds;
  MaskRule rule;
  int64_t size, chunk;
  std::uint32_t* words;

  KOKKOS_FUNCTION bool is_real(int64_t s) const {
    return s >= 0 && s < bounds.count && !(rule.has_gaps && is_gap(s));
  }

  KOKKOS_FUNCTION void operator()(int64_t c) const {
    int64_t s = bounds.segment_at(c * chunk * bits - 1);
    for (int64_t w = c * chunk; w < Kokkos::min((c + 1) * chunk, size); ++w) {
      int64_t const first = w * bits;
      std::uint32_t word = -std::uint32_t(is_real(s));
      for (int steps = 0; s < bounds.count && bounds(s + 1) < first + bits; ++steps) {
        int64_t const head = bounds(s + 1);
        // Any number of empty segments may start in one place.
        s = steps < 4 * bits ? s + 1 : bounds.segment_at(head);
        std::uint32_t const rest = ~0U << (head - first);
        word = (word & ~rest) | (-std::uint32_t(is_real(s)) & rest << (rule.has_heads ? 0 : 1));
      }
      words[w] = word;
    }
  }
};

/// Queues the mask of `n` items, and calls `work(ItemMask)`. There must be a segment.
template <class Exec, class Offsets, class Work>
void with_item_mask(Context<Exec>& context, int64_t n, Bounds<Offsets> const& bounds, MaskRule rule,
                    Work const& work) {
  int64_t const size = ceil_div(n, ItemMask::word_bits);
  int64_t const chunk = RunsOnHost<Exec> ? 256 : 4;
  Scratch<std::uint32_t, Exec> const words(context, size);
  for_each_index("Upsweep::mask the items of segments", context.exec(), ceil_div(size, chunk),
                 WriteItemMask<Offsets>{bounds, rule, size, chunk, words.data()});
  work(ItemMask{words.data()});
}

}  // namespace Upsweep::Impl
