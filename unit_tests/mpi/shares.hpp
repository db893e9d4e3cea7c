// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Dividing an array that every rank knows among the ranks.

#include <Upsweep_MPI.hpp>
#include <support/segments.hpp>

namespace Testing {

using namespace Upsweep;

inline int rank_in(MPI_Comm comm = MPI_COMM_WORLD) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

inline int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

/// On an MPI that reads device memory, the tests use that.
inline Ranks<Exec> world() { return {Exec(), MPI_COMM_WORLD, gpu_aware_if_supported}; }

/// One rank's part of an array.
struct Share {
  int64_t begin, end;

  int64_t size() const { return end - begin; }

  template <class T>
  std::vector<T> of(std::vector<T> const& all, int64_t extra = 0) const {
    return {all.begin() + begin, all.begin() + end + extra};
  }
};

/// Ways to divide `n` items: unevenly among all ranks, with the first, the last or every other rank
/// empty, all on the first, middle or last rank, and a single item on all but one.
inline std::vector<Share> divisions(int64_t n, MPI_Comm comm = MPI_COMM_WORLD) {
  int const size = world_size();
  int const rank = rank_in(comm);
  std::vector<Share> shares;
  int const all = (1 << size) - 1;
  for (int holders : {all, all - 1, all / 2, all & 0x55555555, 1, 1 << size / 2, all / 2 + 1}) {
    if (holders == 0) continue;
    std::vector<int64_t> edges{0};
    for (int r = 0; r < size; ++r) edges.push_back(edges[r] + (holders >> r) % 2 * (3 + r * r % 5));
    shares.push_back({n * edges[rank] / edges[size], n * edges[rank + 1] / edges[size]});
  }
  shares.push_back(
      {std::min<int64_t>(rank, n), rank + 1 < size ? std::min<int64_t>(rank + 1, n) : n});
  return shares;
}

/// Calls `test(comm)` on a communicator whose ranks are those of the world in reverse.
template <class Test>
void on_reversed_ranks(Test const& test) {
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank_in(), &reversed);
  test(reversed);
  MPI_Comm_free(&reversed);
}

/// Every other item of a new View.
template <class T>
auto strided(std::vector<T> const& items) {
  std::vector<T> twice;
  for (T const& item : items) twice.insert(twice.end(), 2, item);
  using Pairs = Kokkos::View<T**, Kokkos::LayoutRight, Exec::memory_space>;
  Pairs const pairs(Kokkos::view_alloc(Kokkos::WithoutInitializing, "pairs"), items.size(), 2);
  copy_bytes<Exec::memory_space, Kokkos::HostSpace>(pairs.data(), twice.data(),
                                                    twice.size() * sizeof(T));
  return Kokkos::subview(pairs, Kokkos::ALL, 0);
}

template <class View, class T = typename View::non_const_value_type>
std::vector<T> from_strided(View const& view) {
  auto const twice = to_host(Vector<T>(view.data(), 2 * view.size()));
  std::vector<T> items;
  for (std::size_t i = 0; i < twice.size(); i += 2) items.push_back(twice[i]);
  return items;
}

struct IsOdd {
  KOKKOS_FUNCTION bool operator()(int64_t x) const { return x % 2 != 0; }
};

}  // namespace Testing
