// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/shares.hpp>

namespace Testing {

TEST(SelectOverRanks, CountsAreLocalAndTotalsGlobal) {
  auto const ranks = world();
  for (int64_t n : {0, 40001}) {
    auto const items = random_items(n, 0, 99);
    for (Share const& share : divisions(n)) {
      auto kept = share.of(items);
      std::erase_if(kept, std::not_fn(IsOdd{}));
      auto const v = to_device(share.of(items));
      Scalar<int> const all("all");
      int64_t first = -1;
      EXPECT_EQ(select(ranks, v, v, IsOdd{}, total(all), rank_offset(first)), std::ssize(kept));
      EXPECT_TRUE(holds(slice(v, 0, std::ssize(kept)), kept));
      EXPECT_TRUE(holds(all, {int(std::ranges::count_if(items, IsOdd{}))}));
      EXPECT_EQ(first, std::count_if(items.begin(), items.begin() + share.begin, IsOdd{}));
    }
  }
}

TEST(SelectOverRanks, IndicesAreLocal) {
  auto const out = filled(2, -1);
  int first = -1;
  EXPECT_EQ(select_indices(world(), 6, out, IsOdd{}, rank_offset(first), what_fits), 3);
  EXPECT_TRUE(holds(out, {1, 3}));
  EXPECT_EQ(first, 3 * rank_in());
}

struct WriteSource {
  int* out;
  KOKKOS_FUNCTION void operator()(int64_t i, int64_t k, int64_t position) const {
    out[position] = int(10 * i + k);
  }
};

TEST(SelectOverRanks, ExpandEmitsNothingUnlessAllCountsAreGood) {
  auto const ranks = world();
  int const rank = rank_in();
  auto const out = filled(3, -1);
  WriteSource const emit{out.data()};
  std::string const where = "on rank " + std::to_string(world_size() - 1);
  auto const bad = to_device<int>({2, rank + 1 == world_size() ? -1 : 1});
  EXPECT_TRUE(throws([&] { expand(ranks, bad, emit); }, {"-1 at index 1", where.c_str()}));
  EXPECT_TRUE(holds(out, {-1, -1, -1}));

  bool const is_empty = rank == 1;
  int64_t all = -1;
  int64_t first = -1;
  EXPECT_EQ(expand(ranks, slice(to_device<int>({2, 0, 1}), 0, is_empty ? 0 : 3), emit, total(all),
                   rank_offset(first)),
            is_empty ? 0 : 3);
  EXPECT_TRUE(holds(out, is_empty ? std::vector{-1, -1, -1} : std::vector{0, 1, 20}));
  EXPECT_EQ(all, 3 * std::max(world_size() - 1, 1));
  EXPECT_EQ(first, 3 * (rank > 1 ? rank - 1 : rank));
}

struct Always {
  KOKKOS_FUNCTION bool operator()(int64_t) const { return true; }
};

TEST(SelectOverRanks, OnlyTheGlobalCountPassesTwoToThe31) {
  if (world_size() != 2) GTEST_SKIP();
  auto const ranks = world();
  int64_t const n = (1 << 30) + 5;
  auto const out = filled(1, -1);
  int64_t all = -1;
  int64_t first = -1;
  EXPECT_EQ(select_indices(ranks, n, out, Always{}, total(all), rank_offset(first), what_fits), n);
  EXPECT_EQ(all, 2 * n);
  EXPECT_EQ(first, rank_in() * n);
  int narrow = -1;
  EXPECT_TRUE(throws([&] { select_indices(ranks, n, out, Always{}, total(narrow), what_fits); },
                     {"too narrow for 2147483658"}));
}

}  // namespace Testing
