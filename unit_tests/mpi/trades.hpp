// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Plans whose every rank's part each rank can work out, and so check by brute force.

#include <mpi/shares.hpp>

namespace Testing {

/// An item that tells where it comes from.
inline int name_of_item(int rank, int64_t i) { return 1000000 * rank + int(i); }

inline std::vector<int> names_of_items(int64_t n, int rank = rank_in()) {
  std::vector<int> names(n);
  for (int64_t i = 0; i < n; ++i) names[i] = name_of_item(rank, i);
  return names;
}

/// Rank `from` sends its item `items[k]` to rank `destinations[k]`. Rank 1 sends nothing.
struct Sending {
  Sending(int from, int64_t entries, int length)
      : destinations(random_items(from == 1 ? 0 : entries, 0, world_size() - 1, 10 + from)),
        items(random_items(std::ssize(destinations), 0, length - 1, 50 + from)) {}

  MigrationPlan<> plan(Ranks<Exec> const& ranks) const {
    return plan_migration(ranks, to_device(destinations), of_items(to_device(items)));
  }

  std::vector<int> destinations, items;
};

/// The names of what arrives at rank `to` by such a plan.
inline std::vector<int> arrivals_at(int to, int64_t entries, int length) {
  std::vector<int> names;
  for (int from = 0; from < world_size(); ++from) {
    Sending const sending(from, entries, length);
    for (std::size_t k = 0; k < sending.items.size(); ++k) {
      if (sending.destinations[k] == to) names.push_back(name_of_item(from, sending.items[k]));
    }
  }
  return names;
}

inline int rank_after(int steps) { return (rank_in() + steps + world_size()) % world_size(); }

/// The items of a View of rank 2, row by row.
template <class View, class T = typename View::non_const_value_type>
std::vector<T> rows_of(View const& view) {
  std::vector<T> memory(view.span()), items;
  copy_bytes<Kokkos::HostSpace, Exec::memory_space>(memory.data(), view.data(),
                                                    memory.size() * sizeof(T));
  for (std::size_t i = 0; i < view.extent(0); ++i) {
    for (std::size_t c = 0; c < view.extent(1); ++c) {
      items.push_back(memory[i * view.stride(0) + c * view.stride(1)]);
    }
  }
  return items;
}

/// The reverse.
template <class Layout, class T>
auto matrix_of(std::vector<T> const& items, std::size_t columns) {
  Kokkos::View<T**, Layout, Exec::memory_space> view("matrix", items.size() / columns, columns);
  std::vector<T> memory(view.span());
  for (std::size_t k = 0; k < items.size(); ++k) {
    memory[k / columns * view.stride(0) + k % columns * view.stride(1)] = items[k];
  }
  copy_bytes<Exec::memory_space, Kokkos::HostSpace>(view.data(), memory.data(),
                                                    memory.size() * sizeof(T));
  return view;
}

}  // namespace Testing
