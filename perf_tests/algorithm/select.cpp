// SPDX-License-Identifier: BSD-3-Clause
#include <Kokkos_StdAlgorithms.hpp>
#include <Upsweep_Select.hpp>
#include <support/by_hand.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>
#else
#include <algorithm>
#include <execution>
#include <numeric>
#endif

namespace Bench {

constexpr int64_t large = on_gpu ? 1 << 28 : 1 << 24;

struct NotNegative {
  KOKKOS_FUNCTION bool operator()(int x) const { return x >= 0; }
};

/// Half of them are negative, at random.
Vector<int> signed_items(int64_t n) {
  return tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return scramble(i); });
}

/// On the GPU, either of the two targets is enough.
template <class ByHand>
void enter_peers(Race& race, int64_t bytes, ByHand const& by_hand) {
  race.enter_copy(bytes, either(within(on_gpu ? 1.3 : 0)));
  enter_by_hand(race, on_gpu ? either(faster_by(3)) : faster_by(2), by_hand);
}

#ifndef KOKKOS_ENABLE_CUDA
/// Writes `item(i)` for each `i` that `keep` accepts. Every item is stored, and only a kept one
/// moves the place on. Several threads first count their shares.
template <class Keep, class Item>
void enter_branch_free(Race& race, int64_t n, Vector<int> const& out, Keep keep, Item item) {
  for (int const shares : {1, Exec().concurrency()}) {
    race.enter("branch-free loop", [=, starts = std::vector<int64_t>(shares)]() mutable {
      Kokkos::parallel_for(shares - 1, [&](int t) {
        int kept = 0;
        for (int64_t i = n * t / shares, end = n * (t + 1) / shares; i < end; ++i)
          kept += int(keep(i));
        starts[t + 1] = kept;
      });
      std::partial_sum(starts.begin(), starts.end(), starts.begin());
      Kokkos::parallel_for(shares, [&](int t) {
        int64_t i = n * t / shares, end = n * (t + 1) / shares;
        // A store after the last kept item would land in the next share.
        while (end > i && !keep(end - 1)) --end;
        for (int* to = out.data() + starts[t]; i < end; to += int(keep(i++))) *to = item(i);
      });
    });
  }
}
#endif

/// `target` is against CUB or the serial algorithm.
void select(Race& race, int64_t n, Target target, Target others) {
  auto const in = signed_items(n);
  Vector<int> const out("out", n);
  Counter const count("count");
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep",
             [&] { Upsweep::select(ws, in, out, NotNegative{}, Upsweep::total(count)); });
  race.enter_copy(6 * n);
  race.enter(
      "Kokkos copy_if", [&] { Kokkos::Experimental::copy_if(Exec(), in, out, NotNegative{}); },
      others);
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(
      race, "CUB",
      [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
        cub::DeviceSelect::If(scratch, bytes, in.data(), out.data(), count.data(), n, NotNegative{},
                              stream);
      },
      target);
#else
  int const* const first = in.data();
  enter_branch_free(
      race, n, out, [=](int64_t i) { return first[i] >= 0; }, [=](int64_t i) { return first[i]; });
  race.enter(
      "std", [&] { std::copy_if(first, first + n, out.data(), NotNegative{}); }, target);
  race.enter(
      "std with TBB",
      [&] { std::copy_if(std::execution::par_unseq, first, first + n, out.data(), NotNegative{}); },
      others);
#endif
  run_agreeing(race, out);
}

void select_indices(Race& race) {
  int64_t const size = race.size;
  auto const in = signed_items(size);
  Vector<int> const out("out", size);
  Counter const count("count");
  Upsweep::Workspace const ws{Exec()};
  auto const keep = KOKKOS_LAMBDA(int64_t i) { return in(i) >= 0; };
  race.enter("Upsweep",
             [&] { Upsweep::select_indices(ws, size, out, keep, Upsweep::total(count)); });
  auto const body = KOKKOS_LAMBDA(int i, int& rank, bool last_pass) {
    if (!keep(i)) return;
    if (last_pass) out(rank) = i;
    ++rank;
  };
  enter_peers(race, 6 * size, [&](auto const& loops) { loops.scan(size, body); });
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(race, "CUB", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DeviceSelect::FlaggedIf(scratch, bytes, thrust::counting_iterator<int>(0), in.data(),
                                 out.data(), count.data(), size, NotNegative{}, stream);
  });
#else
  enter_branch_free(race, size, out, keep, [](int64_t i) { return int(i); });
#endif
  run_agreeing(race, out);
}

/// The items that have a flag of one byte.
void select_flagged(Race& race) {
  int64_t const size = race.size;
  auto const in = signed_items(size);
  auto const flags = tabulate<char>(
      size, KOKKOS_LAMBDA(int64_t i) { return in(i)&1; });
  Vector<int> const out("out", size);
  Counter const count("count");
  Upsweep::Workspace const ws{Exec()};
  auto const keep = KOKKOS_LAMBDA(int64_t i) { return flags(i) != 0; };
  auto const copy = KOKKOS_LAMBDA(int64_t place, int64_t i) { out(place) = in(i); };
  race.enter("Upsweep", [&] {
    Upsweep::select_indices(ws, size, Upsweep::sink(copy), keep, Upsweep::total(count));
  });
  race.enter_copy(7 * size);
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(race, "CUB", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DeviceSelect::Flagged(scratch, bytes, in.data(), flags.data(), out.data(), count.data(),
                               size, stream);
  });
#else
  enter_branch_free(race, size, out, keep, [=](int64_t i) { return in(i); });
#endif
  run_agreeing(race, out);
}

void count_missing_before(Race& race) {
  int64_t const size = race.size;
  auto const index = signed_items(size);
  Vector<int> const out("out", size);
  Counter const count("count");
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep",
             [&] { Upsweep::count_missing_before(ws, index, out, Upsweep::total(count)); });
  auto const body = KOKKOS_LAMBDA(int i, int& rank, bool last_pass) {
    if (index(i) < 0) return;
    if (last_pass) out(rank) = i - rank;
    ++rank;
  };
  enter_peers(race, 6 * size, [&](auto const& loops) { loops.scan(size, body); });
  run_agreeing(race, out);
}

/// Counts the items that are not negative.
struct CountKept {
  Vector<int> in;

  KOKKOS_FUNCTION void operator()(int i, int& count) const { count += in(i) >= 0 ? 1 : 0; }
};

void partition(Race& race) {
  int64_t const size = race.size;
  auto const in = signed_items(size);
  Vector<int> const out("out", size);
  Counter const count("count");
  Kokkos::View<int, Exec> const kept("kept");
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep",
             [&] { Upsweep::partition(ws, in, out, NotNegative{}, Upsweep::total(count)); });
  auto const body = KOKKOS_LAMBDA(int i, int& rank, bool last_pass) {
    int const item = in(i);
    if (last_pass) out(item >= 0 ? rank : kept() + i - rank) = item;
    rank += item >= 0 ? 1 : 0;
  };
  enter_peers(race, 8 * size, [&](auto const& loops) {
    loops.count(size, CountKept{in}, kept);
    loops.scan(size, body);
  });
#ifdef KOKKOS_ENABLE_CUDA
  // CUB reverses the rejected items, which saves it a pass.
  auto const unstable = [&](void* scratch, std::size_t& bytes) {
    cub::DevicePartition::If(scratch, bytes, in.data(), out.data(), count.data(), int(size),
                             NotNegative{}, Exec().cuda_stream());
  };
  std::size_t bytes = 0;
  unstable(nullptr, bytes);
  Vector<char> const scratch("CUB", bytes);
  race.enter_unverified(
      "CUB", [&] { unstable(scratch.data(), bytes); }, within(1.1));
#endif
  run_agreeing(race, out);
}

void compact_index(Race& race) {
  int64_t const size = race.size;
  auto const index = signed_items(size);
  auto const parents = tabulate<int>(
      size, KOKKOS_LAMBDA(int64_t i) { return i / 4; });
  Vector<int> const carry("carry", size);
  Vector<int> const parents_out("parents", size);
  Vector<int> const positions("positions", size);
  Counter const count("count");
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] {
    Upsweep::compact_index(ws, index, parents, carry, parents_out, positions,
                           Upsweep::total(count));
  });
  auto const body = KOKKOS_LAMBDA(int i, int& rank, bool last_pass) {
    bool const present = index(i) >= 0;
    if (last_pass) positions(i) = present ? rank : -1;
    if (!present) return;
    if (last_pass) {
      carry(rank) = index(i);
      parents_out(rank) = parents(i);
    }
    ++rank;
  };
  enter_peers(race, 16 * size, [&](auto const& loops) { loops.scan(size, body); });
  run_agreeing(race, carry, parents_out, positions);
}

void backfill(Race& race) {
  int64_t const size = race.size;
  auto const in = signed_items(size);
  Vector<int> const leavers("leavers", size);
  Vector<int> const fillers("fillers", size);
  Counter const count("count");
  Kokkos::View<int, Exec> const leaving("leaving");
  Upsweep::Workspace const ws{Exec()};
  auto const leaves = KOKKOS_LAMBDA(int64_t i) { return in(i) >= 0; };
  race.enter("Upsweep",
             [&] { Upsweep::backfill(ws, size, leavers, fillers, leaves, Upsweep::total(count)); });
  auto const body = KOKKOS_LAMBDA(int i, int& rank, bool last_pass) {
    bool const goes = leaves(i);
    if (last_pass) {
      int const staying = int(size) - leaving();
      if (goes) leavers(rank) = i;
      if (i >= staying) fillers(goes ? rank : staying - 1 - (i - rank)) = goes ? -1 : i;
    }
    rank += goes ? 1 : 0;
  };
  enter_peers(race, 8 * size, [&](auto const& loops) {
    loops.count(size, CountKept{in}, leaving);
    loops.scan(size, body);
  });
  run_agreeing(race, leavers, fillers);
}

/// Writes `race.size` results, from counts between `low` and `high`.
void expand(Race& race, int low, int high) {
  int64_t const size = race.size;
  auto const offsets = segments_between(size, low, high).offsets;
  int64_t const n = int64_t(offsets.size()) - 1;
  auto const counts = tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return offsets(i + 1) - offsets(i); });
  Vector<int> const out("out", size);
  Counter const count("count");
  Upsweep::Workspace const ws{Exec()};
  auto const emit = KOKKOS_LAMBDA(int64_t i, int64_t k, int64_t position) {
    out(position) = int(i + k);
  };
  race.enter("Upsweep", [&] { Upsweep::expand(ws, counts, emit, Upsweep::total(count)); });
  auto const body = KOKKOS_LAMBDA(int i, int& position, bool last_pass) {
    int const own = counts(i);
    for (int k = 0; last_pass && k < own; ++k) emit(i, k, position + k);
    position += own;
  };
  enter_peers(race, 4 * (n + size), [&](auto const& loops) { loops.scan(n, body); });
  run_agreeing(race, out);
}

void add_cases() {
  add_case("select", [](Race& race) {
    on_gpu ? select(race, 1 << 28, faster_by(1.1), {})
           : select(race, 1 << 26, faster_by(7), faster_by(7));
  });
  add_sizes("select_indices", large, select_indices);
  add_sizes("select by flags", large, select_flagged);
  add_sizes("count_missing_before", large, count_missing_before);
  add_sizes("partition", large, partition);
  add_sizes("compact_index", large, compact_index);
  add_sizes("backfill", large, backfill);
  add_sizes("expand, counts 1 to 7", large, [](Race& race) { expand(race, 1, 7); });
  add_sizes("expand, counts of 1000", large, [](Race& race) { expand(race, 1000, 1000); });
  add_small_sizes("select", [](Race& race) { select(race, race.size, {}, {}); });
  add_sweep("select", [](Race& race, int64_t n) { select(race, n, never_slower, {}); });
}

}  // namespace Bench
