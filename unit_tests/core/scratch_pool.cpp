// SPDX-License-Identifier: BSD-3-Clause
// The pool on its own, since only a GPU's kernels use the tile status.

#include <Upsweep_Scan.hpp>
#include <support/events.hpp>

namespace Testing::Pools {

using Host = Kokkos::DefaultHostExecutionSpace;
using Pool = Upsweep::Impl::ScratchPool<Host>;

/// A kernel that takes nested arrays of these sizes, and then a tile status.
struct Use {
  std::vector<std::size_t> arrays;
  std::size_t status;
};

/// Fills each array with its depth, and the status with a mark that no array has.
void run(Pool& pool, Use const& use) {
  constexpr unsigned char mark = 0xff;
  std::vector<Pool::Entry> entries;
  for (std::size_t const bytes : use.arrays) {
    entries.push_back(pool.push(bytes));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(entries.back().data) % 256, 0U);
    std::fill_n(static_cast<unsigned char*>(entries.back().data), bytes, entries.size());
  }
  auto* const status = static_cast<unsigned char*>(pool.tile_status(use.status));
  EXPECT_TRUE(std::all_of(status, status + use.status,
                          [](unsigned char x) { return x == 0 || x == mark; }));
  std::fill_n(status, use.status, mark);
  for (; !entries.empty(); entries.pop_back()) {
    auto const* const array = static_cast<unsigned char*>(entries.back().data);
    std::size_t const bytes = use.arrays[entries.size() - 1];
    EXPECT_EQ(std::size_t(std::count(array, array + bytes, entries.size())), bytes);
    pool.pop(entries.back());
  }
}

std::vector<Use> random_uses(unsigned seed) {
  std::mt19937 engine(seed);
  std::vector<Use> uses(6);
  for (Use& use : uses) {
    use.arrays.resize(engine() % 4);
    for (std::size_t& bytes : use.arrays) bytes = engine() % 5 == 0 ? 0 : engine() % 3000;
    use.status = 1 + engine() % 2000;
  }
  return uses;
}

std::size_t allocations_of(Pool& pool, std::vector<Use> const& uses) {
  return events_of([&] {
           for (Use const& use : uses) run(pool, use);
         })
      .allocations.size();
}

TEST(ScratchPool, AnArenaOfAWarmPoolsBytesServesTheSameUses) {
  Host const host;
  for (unsigned seed = 0; seed < 100; ++seed) {
    Pool warm(host), fresh(host);
    EXPECT_GT(allocations_of(warm, random_uses(seed)), 0U);
    fresh.reserve(warm.bytes());
    EXPECT_EQ(allocations_of(fresh, random_uses(seed)), 0U) << seed;
    EXPECT_EQ(fresh.bytes(), warm.bytes());
  }
}

TEST(ScratchPool, WithAnyArenaItIsWarmAfterOneRunAlsoForLessWork) {
  Host const host;
  for (unsigned seed = 0; seed < 200; ++seed) {
    Pool pool(host);
    pool.reserve(std::size_t(41) * seed);
    auto uses = random_uses(seed);
    allocations_of(pool, uses);
    EXPECT_EQ(allocations_of(pool, uses), 0U) << seed;
    for (Use& use : uses) {
      for (std::size_t& bytes : use.arrays) bytes -= bytes / 3;
    }
    EXPECT_EQ(allocations_of(pool, uses), 0U) << seed;
  }
}

TEST(ScratchPool, TheTileStatusStartsAsZerosAndKeepsWhatKernelsWrite) {
  Host const host;
  Pool pool(host);
  for (std::size_t const arena : {0, 4096, 8192}) {
    pool.reserve(arena);
    auto* const status = static_cast<char*>(pool.tile_status(1000));
    EXPECT_EQ(std::count(status, status + 1000, 0), 1000);
    status[0] = 1;
    EXPECT_EQ(*static_cast<char*>(pool.tile_status(500)), 1);
  }
}

}  // namespace Testing::Pools
