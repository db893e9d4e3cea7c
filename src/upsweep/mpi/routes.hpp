// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// How many items a rank sends to each other rank, and receives from it.

#include <algorithm>
#include <upsweep/core/basics.hpp>
#include <vector>

namespace Upsweep::Impl {

/// The counts and displacements of a send or receive buffer, as for `MPI_Alltoallv`, but only of
/// the ranks that have items in it.
struct MessageLayout {
  struct Message {
    int rank;
    int64_t first, count;
  };

  MessageLayout() = default;

  /// From a count for every rank.
  explicit MessageLayout(std::vector<int64_t> const& counts) {
    for (int rank = 0; rank < int(counts.size()); ++rank) add(rank, counts[rank]);
  }

  /// Ranks come in increasing order. A layout that is only sent may start anywhere in that cycle.
  void add(int rank, int64_t count) {
    if (count > 0) list.push_back({rank, items, count});
    items += count;
  }

  /// The message to or from `rank`. If there is none, an empty one at the end of the buffer.
  Message of(int rank) const {
    auto const found = std::ranges::find(list, rank, &Message::rank);
    return found != list.end() ? *found : Message{rank, items, 0};
  }

  std::vector<Message> list;  // by rank
  int64_t items = 0;
};

struct Routes {
  MessageLayout sent, received;
};

}  // namespace Upsweep::Impl
