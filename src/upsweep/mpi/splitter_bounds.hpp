// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the search for a sort's splitters knows so far. It holds only positions, so it is compiled
// once for all keys.

#include <algorithm>
#include <upsweep/core/basics.hpp>
#include <vector>

namespace Upsweep::Impl {

/// A lower and an upper bound for each splitter. Splitter `r` is where the keys of rank `r` end.
class SplitterBounds {
 public:
  /// A place in the sorted order: how many keys go before it, on all ranks and on this one.
  struct Cut {
    int64_t global, local;
  };

  /// The keys between two cuts, which enclose the splitters from `first` up to `end`.
  struct Window {
    Cut low, high;
    int first, end;
  };

  /// `targets[r]` keys go before splitter `r`, and this rank has `n`.
  SplitterBounds(std::vector<int64_t> targets, int64_t n)
      : targets_(std::move(targets)),
        lows_(targets_.size(), {0, 0}),
        highs_(targets_.size(), {targets_.back(), n}) {
    narrow();
  }

  /// Those that hold a splitter which is still unknown, in order. All ranks have the same, but for
  /// their local positions.
  std::vector<Window> const& windows() const { return windows_; }

  /// How many keys the windows of all ranks hold.
  int64_t open_keys() const {
    int64_t keys = 0;
    for (Window const& window : windows_) keys += window.high.global - window.low.global;
    return keys;
  }

  /// Notes a key of a window that comes right after the cut `before`, and whether this rank has it.
  void add(Window const& window, Cut before, bool is_own) {
    auto const targets = targets_.begin();
    auto const next =
        std::upper_bound(targets + window.first, targets + window.end, before.global) - targets;
    if (next < window.end) move_up(lows_[next], {before.global + 1, before.local + int(is_own)});
    if (next > window.first) move_down(highs_[next - 1], before);
  }

  /// Makes new windows from the keys that were added. Each bounded only the splitters next to it.
  void narrow() {
    int const size = int(targets_.size());
    for (int r = 1; r < size; ++r) move_up(lows_[r], lows_[r - 1]);
    for (int r = size - 1; r > 0; --r) move_down(highs_[r - 1], highs_[r]);
    windows_.clear();
    for (int r = 0; r < size; ++r) {
      if (highs_[r].global == targets_[r]) lows_[r] = highs_[r];
      if (lows_[r].global == targets_[r]) continue;
      if (windows_.empty() || windows_.back().low.global != lows_[r].global) {
        windows_.push_back({lows_[r], highs_[r], r, r});
      }
      windows_.back().end = r + 1;
    }
  }

  /// Once no window is left: how many of this rank's keys go to each rank.
  std::vector<int64_t> counts() const {
    std::vector<int64_t> counts(lows_.size());
    for (std::size_t r = 0; r < counts.size(); ++r) {
      counts[r] = lows_[r].local - (r > 0 ? lows_[r - 1].local : 0);
    }
    return counts;
  }

 private:
  static void move_up(Cut& bound, Cut cut) {
    if (cut.global > bound.global) bound = cut;
  }

  static void move_down(Cut& bound, Cut cut) {
    if (cut.global < bound.global) bound = cut;
  }

  std::vector<int64_t> targets_;
  std::vector<Cut> lows_, highs_;
  std::vector<Window> windows_;
};

}  // namespace Upsweep::Impl
