// SPDX-License-Identifier: BSD-3-Clause
// Sums of non-negative floating-point items do not step down from one rank to the next.

#include <mpi/shares.hpp>
#include <support/weights.hpp>

namespace Testing {

/// The items of all ranks, in order.
inline std::vector<float> joined(std::vector<float> const& own) {
  int const count = int(own.size());
  std::vector<int> counts(world_size()), starts(world_size());
  MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<float> all(starts.back() + counts.back());
  MPI_Allgatherv(own.data(), count, MPI_FLOAT, all.data(), counts.data(), starts.data(), MPI_FLOAT,
                 MPI_COMM_WORLD);
  return all;
}

/// Calls `test(items, share)` on inputs of many lengths, since each has only a few edges of ranks.
template <class Test>
void for_many_edges(int64_t width, Test const& test) {
  int pattern = 0;
  for (int64_t n : {20, 90, 150, 700, 1500, 3000, 9000, 100003}) {
    for (int round = 0; round < 3; ++round, n += 7) {
      auto const shares = divisions(n);
      test(weights<float>(n * width, pattern % 3), shares[round < 2 ? 0 : pattern % shares.size()]);
      ++pattern;
    }
  }
}

template <class... Options>
void expect_steady_over_ranks(Options... options) {
  constexpr bool reverse = is_backward<Options...>;
  auto const ranks = world();
  for_many_edges(1, [&](std::vector<float> const& items, Share share) {
    int const n = int(items.size());
    auto const in = to_device(share.of(items));
    auto const out = to_device(share.of(items));
    float sum = 0;
    inclusive_scan(ranks, in, out, init(0.1F), total(sum), options...);
    auto sums = joined(to_host(out));
    EXPECT_TRUE(rise_steadily(sums, items, Walk{0, n}.reversed_if(reverse), true, 0.1F));
    EXPECT_GE(sum, std::max(sums.front(), sums.back()));

    auto const offsets = offsets_from(n, {n / 5 + 1, n / 2});
    auto const keys = to_device(share.of(parents_of(offsets)));
    inclusive_scan(ranks, in, out, by_keys(keys), init(0.1F), options...);
    sums = joined(to_host(out));
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
      Walk const segment{offsets[s], offsets[s + 1] - offsets[s]};
      EXPECT_TRUE(rise_steadily(sums, items, segment.reversed_if(reverse), true, 0.1F));
    }
  });
}

TEST(SteadySums, OfAWholeInputAndOfSegments) {
  expect_steady_over_ranks();
  expect_steady_over_ranks(backward);
}

TEST(SteadySums, AlongAxisZero) {
  using Matrix = Kokkos::View<float**, Kokkos::LayoutStride, Exec::memory_space>;
  constexpr int64_t width = 5;
  auto const ranks = world();
  for_many_edges(width, [&](std::vector<float> const& items, Share share) {
    int64_t const n = int64_t(items.size()) / width;
    int64_t const rows = share.size();
    // Column `c` is items `c * n` and on. On a rank, the columns lie side by side or in a row.
    for (auto const& layout : {Kokkos::LayoutStride(rows, width, width, 1),
                               Kokkos::LayoutStride(rows, 1, width, rows)}) {
      auto const at = [&](int64_t r, int64_t c) {
        return r * layout.stride[0] + c * layout.stride[1];
      };
      std::vector<float> own(rows * width);
      for (int64_t k = 0; k < rows * width; ++k) {
        own[at(k % rows, k / rows)] = items[k / rows * n + share.begin + k % rows];
      }
      auto const memory = to_device(own);
      Matrix const matrix(memory.data(), layout);
      inclusive_scan(ranks, matrix, matrix, along(0));
      own = to_host(memory);
      for (int64_t c = 0; c < width; ++c) {
        std::vector<float> column(rows);
        for (int64_t r = 0; r < rows; ++r) column[r] = own[at(r, c)];
        EXPECT_TRUE(rise_steadily(joined(column), Share{c * n, c * n + n}.of(items), {0, n}, true));
      }
    }
  });
}

}  // namespace Testing
