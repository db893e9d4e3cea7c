// SPDX-License-Identifier: BSD-3-Clause
// Calls over `Ranks` against every rank making the local call.

#include <mpi/world.hpp>

namespace Bench {

/// Runs of 1 to 7 items, but for the two items of the last run of a rank and the first of the next.
Segments runs_of(World const& world, int64_t size) {
  Segments runs = segments_between(size - 4, 1, 7);
  auto const inner = runs.keys;
  int const last = int(runs.count) + 1;
  int const first_key = world.rank * last;
  runs.keys = tabulate<int>(
      size, KOKKOS_LAMBDA(int64_t i) {
        return first_key + (i < 2 ? 0 : i >= size - 2 ? last : inner(i - 2) + 1);
      });
  runs.count += 2;
  return runs;
}

/// Races `call(where)`. `verify(joined)` is told whether the call was over ranks.
template <class Call, class Verify>
void race_local_call(Race& race, World const& world, Call const& call, Verify const& verify) {
  bool joined = false;
  race.enter("Upsweep", [&] {
    call(world.ranks);
    joined = true;
  });
  race.enter(
      "local call",
      [&] {
        call(world.local);
        joined = false;
      },
      within(1.6));
  race.run([&] { return verify(joined); });
}

bool counts_within_runs(Vector<int> const& keys, Vector<int> const& out, int carry) {
  return all_of(
      keys.size(), KOKKOS_LAMBDA(int64_t i) {
        return out(i) == 1 + (i == 0 ? carry : keys(i) == keys(i - 1) ? out(i - 1) : 0);
      });
}

Vector<int> ones(int64_t size) {
  Vector<int> v("ones", size);
  Kokkos::deep_copy(v, 1);
  return v;
}

void segmented_scan(Race& race) {
  int64_t const size = race.size;
  World const world(race);
  auto const keys = runs_of(world, size).keys;
  auto const in = ones(size);
  Vector<int> const out("out", size);
  race_local_call(
      race, world,
      [&](auto const& where) { Upsweep::inclusive_scan(where, in, out, Upsweep::by_keys(keys)); },
      [&](bool joined) {
        return spoil(counts_within_runs(keys, out, joined && world.rank > 0 ? 2 : 0), out);
      });
}

bool are_lengths(Segments const& runs, int first_key, int skipped, int last_length,
                 Vector<int> const& names, Vector<int> const& sums) {
  return all_of(
      runs.count - skipped, KOKKOS_LAMBDA(int64_t k) {
        int64_t const s = k + skipped;
        int const length = s == 0                ? 2
                           : s == runs.count - 1 ? last_length
                                                 : runs.offsets(s) - runs.offsets(s - 1);
        return names(k) == first_key + s && sums(k) == length;
      });
}

void reduce_by_key(Race& race) {
  int64_t const size = race.size;
  World const world(race);
  Segments const runs = runs_of(world, size);
  auto const in = ones(size);
  Vector<int> const names("names", runs.count);
  Vector<int> const sums("sums", runs.count);
  int64_t count = 0;
  race_local_call(
      race, world,
      [&](auto const& where) { count = Upsweep::reduce_by_key(where, runs.keys, in, names, sums); },
      [&](bool joined) {
        int const skipped = int(joined && world.rank > 0);
        int const last_length = joined && world.rank + 1 < world.size ? 4 : 2;
        int const first_key = world.rank * int(runs.count - 1);
        return spoil(count == runs.count - skipped &&
                         are_lengths(runs, first_key, skipped, last_length, names, sums),
                     names, sums);
      });
}

struct IsEven {
  KOKKOS_FUNCTION bool operator()(int x) const { return x % 2 == 0; }
};

bool holds_even_items(Vector<int> const& in, Vector<int> const& out) {
  auto const places = prefix_sums(tabulate<int>(
      in.size(), KOKKOS_LAMBDA(int64_t i) { return IsEven{}(in(i)); }));
  return all_of(
      in.size(), KOKKOS_LAMBDA(int64_t i) { return !IsEven{}(in(i)) || out(places(i)) == in(i); });
}

void select_half(Race& race) {
  int64_t const size = race.size;
  World const world(race);
  auto const in = tabulate<int>(
      size, KOKKOS_LAMBDA(int64_t i) { return scramble(i); });
  Vector<int> const out("out", size);
  race_local_call(
      race, world, [&](auto const& where) { Upsweep::select(where, in, out, IsEven{}); },
      [&](bool) { return spoil(holds_even_items(in, out), out); });
}

/// The sizes are those of each rank.
void add_runs(std::string const& suffix) {
  add_sizes("scan by_keys" + suffix, 1 << 24, segmented_scan);
  add_sizes("reduce_by_key" + suffix, 1 << 24, reduce_by_key);
  add_sizes("select" + suffix, 1 << 24, select_half);
}

}  // namespace Bench
