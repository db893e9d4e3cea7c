// SPDX-License-Identifier: BSD-3-Clause
// Whole sorts, of few enough keys that one process can hold those of all ranks.

#include <mpi/simulated/simulation.hpp>
#include <numeric>

namespace Simulated {
namespace {

/// Keys, and what a serial stable sort makes of them and of their indices.
struct SerialSort {
  explicit SerialSort(std::vector<int64_t> unsorted)
      : keys(std::move(unsorted)), indices(keys.size()) {
    std::iota(indices.begin(), indices.end(), 0);
    order = indices;
    std::ranges::stable_sort(order, [&](int64_t a, int64_t b) { return keys[a] < keys[b]; });
    sorted = tabulate(std::ssize(keys), [&](int64_t i) { return keys[order[i]]; });
  }

  std::vector<int64_t> keys, indices, order, sorted;
};

}  // namespace

void run_sorts(Ranks const& ranks) {
  Share const few(ranks);
  static SerialSort const random(
      tabulate(few.all, [&](int64_t i) { return scramble(i) % (few.all / 8); }));
  auto const keys = few.of(random.keys);
  auto const values = few.of(random.indices);
  measure(
      "sort_by_key of a few random keys", [&] { Upsweep::sort_by_key(ranks, keys, values); },
      [&] { return few.is(keys, random.sorted) && few.is(values, random.order); });

  Share many = few;
  many.n = 1000;
  many.first = many.n * ranks.rank();
  many.all = many.n * ranks.size();
  static SerialSort const near(tabulate(many.all, [](int64_t i) { return i + scramble(i) % 20; }));
  auto const near_keys = many.of(near.keys);
  measure(
      "sort of 1000 keys nearly in place", [&] { Upsweep::sort(ranks, near_keys); },
      [&] { return many.is(near_keys, near.sorted); });

  // Every two ranks then trade a message, and more than these take too long to simulate.
  if (ranks.size() > 256) return;
  static SerialSort const mixed(tabulate(many.all, [](int64_t i) { return int64_t(scramble(i)); }));
  auto const mixed_keys = many.of(mixed.keys);
  measure(
      "sort of 1000 random keys", [&] { Upsweep::sort(ranks, mixed_keys); },
      [&] { return many.is(mixed_keys, mixed.sorted); });
}

}  // namespace Simulated
