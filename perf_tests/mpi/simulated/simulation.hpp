// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the cases share. Every rank is a fiber of one process, so all see the same static variables.
// A case keeps its global arrays and their serial results in those, and so computes them once.

#include <Upsweep_MPI.hpp>
#include <functional>
#include <string>
#include <vector>

namespace Simulated {

using std::int64_t;
using Exec = Kokkos::DefaultHostExecutionSpace;
using Ranks = Upsweep::Ranks<Exec>;
template <class T>
using Vector = Kokkos::View<T*, Kokkos::HostSpace>;

/// Starts `call` on all ranks at one instant, and prints the time until the last has returned.
/// Then `is_right` must hold on every rank. Collective.
void measure(std::string const& name, std::function<void()> const& call,
             std::function<bool()> const& is_right);

/// Collective, and takes no simulated time.
void wait_for_all();

void run_scans(Ranks const& ranks);
void run_runs(Ranks const& ranks);
void run_moves(Ranks const& ranks);
void run_halos(Ranks const& ranks);
void run_sorts(Ranks const& ranks);
void run_splitters(Ranks const& ranks);

inline std::uint32_t scramble(int64_t i) {
  auto x = std::uint64_t(i + 1) * 0x9e3779b97f4a7c15U;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93U;
  return std::uint32_t(x >> 32);
}

template <class F>
auto tabulate(int64_t n, F const& f) {
  std::vector<decltype(f(n))> items(n);
  for (int64_t i = 0; i < n; ++i) items[i] = f(i);
  return items;
}

/// Whether the `view` starts with the `n` items of `expected` from `first` on.
template <class T>
bool holds(Vector<T> const& view, std::vector<T> const& expected, int64_t first, int64_t n) {
  return n <= std::ssize(view) && first + n <= std::ssize(expected) &&
         std::equal(view.data(), view.data() + n, expected.begin() + first);
}

/// One rank's part of a global array. Ranks hold a few items each, and one in seven has none.
struct Share {
  explicit Share(Ranks const& ranks) {
    for (int r = 0; r < ranks.size(); ++r) {
      if (r == ranks.rank()) first = all;
      if (r == ranks.rank()) n = items_of(r);
      all += items_of(r);
    }
  }

  static int items_of(int rank) { return rank % 7 == 3 ? 0 : 5 + rank % 4; }

  template <class T>
  Vector<T> of(std::vector<T> const& items) const {
    Vector<T> view("items", n);
    std::copy_n(items.begin() + first, n, view.data());
    return view;
  }

  template <class T>
  bool is(Vector<T> const& view, std::vector<T> const& items) const {
    return holds(view, items, first, n);
  }

  int64_t first = 0;
  int64_t n = 0;
  int64_t all = 0;
};

}  // namespace Simulated
