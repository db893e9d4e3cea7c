// SPDX-License-Identifier: BSD-3-Clause
// Calls on tiles. Each test walks its row tile after tile, so that what it expects does not depend
// on the shape of the team. Every member and lane checks its own results.

#include <Upsweep_Flags.hpp>
#include <team/launch.hpp>

namespace Testing {

using Upsweep::own;

/// The tile that starts at item `first` of a row.
template <int N>
struct Tile {
  int64_t first, size, mine, n;

  template <class Where>
  KOKKOS_FUNCTION Tile(Where const& where, Task const& task) : first(0), n(task.n) {
    if constexpr (Kokkos::is_team_handle_v<Where>) {
      size = where.team_size() * N;
      mine = where.team_rank() * N;
    } else {
      size = where.size() * N;
      mine = where.rank() * N;
    }
  }

  /// A row of whole tiles ends with an empty one.
  KOKKOS_FUNCTION bool remains() const { return first <= n; }
  KOKKOS_FUNCTION void advance() { first += size; }
  KOKKOS_FUNCTION auto valid() const { return Upsweep::valid(n - first); }
  KOKKOS_FUNCTION int64_t end() const { return Kokkos::min(first + size, n); }
  KOKKOS_FUNCTION int64_t index(int k) const { return first + mine + k; }

  /// This member's items of `f`, and `missing` past the end of the row.
  template <class F, class T>
  KOKKOS_FUNCTION Kokkos::Array<T, N> load(F const& f, T const& missing) const {
    Kokkos::Array<T, N> items;
    for (int k = 0; k < N; ++k) items[k] = index(k) < n ? T(f(index(k))) : missing;
    return items;
  }
};

/// A host team meets at barriers several times in each tile, which is slow on a crowded machine.
Rows tile_rows() {
  return on_host ? Rows({0, 1, 2, 3, 10, 12, 13, 100})
                 : Rows({0, 1, 2, 3, 10, 32, 33, 96, 99, 100, 1024, 3073});
}

struct WalkIntervals {
  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... how) const {
    // The identity and the missing items are no intervals, so `Join` reports them.
    Interval const none{7, 7};
    auto const op = Upsweep::op(Join{task.faults}, none);
    Interval prefix{-1, 0};
    for (Tile<3> tile(where, task); tile.remains(); tile.advance()) {
      auto items = tile.load(UnitIntervals{}, none);
      auto through = items;
      Interval const whole =
          tile.first < task.n ? Interval{int(tile.first), int(tile.end())} : none;
      Interval aggregate{0, 0};
      task.expect(same_bits(Upsweep::reduce(where, own(items), op, tile.valid(), how...), whole));
      Upsweep::inclusive_scan(where, own(items), own(through), op, tile.valid(), how...);
      Upsweep::exclusive_scan(where, own(items), own(items), op, tile.valid(),
                              Upsweep::running(prefix), Upsweep::total(aggregate), how...);
      task.expect(same_bits(aggregate, whole) && same_bits(prefix, {-1, int(tile.end())}));
      task.expect(same_bits(items, tile.load([](int i) { return Interval{-1, i}; }, none)));
      auto const since_first = [&](int i) { return Interval{int(tile.first), i + 1}; };
      task.expect(same_bits(through, tile.load(since_first, none)));
    }
  }
};

TEST(TileScan, WalksWithOnlyRealItemsInOrder) {
  for_each_way([](Way const& way) { way.run(tile_rows(), WalkIntervals{}); });
}

struct Wide {
  int64_t padding[7], key;

  KOKKOS_FUNCTION bool operator==(Wide const& other) const { return key == other.key; }
};

struct WholeTiles {
  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... how) const {
    Tile<1> const tile(where, task);
    int const rank = int(tile.mine);
    int64_t wide = 0, sum = 0;
    Upsweep::exclusive_scan(where, own(INT32_MAX), own(wide), Upsweep::init(2), Upsweep::total(sum),
                            how...);
    task.expect(wide == 2 + int64_t(INT32_MAX) * rank && sum == 2 + INT32_MAX * tile.size);
    task.expect(Upsweep::reduce(where, own(rank % 2 == 0), how...) == (tile.size + 1) / 2);
    // A whole tile needs no identity.
    task.expect(Upsweep::reduce(where, own(rank), Upsweep::Last{}, how...) == tile.size - 1);

    Kokkos::Array<float, 2> halves{{0.5F, 0.5F}};
    Upsweep::inclusive_scan(where, own(halves), own(halves), how...);
    task.expect(halves[0] == float(rank) + 0.5F && halves[1] == float(rank) + 1);

    Interval mine{rank, rank + 1}, all{0, 0};
    Upsweep::inclusive_scan(where, own(mine), own(mine), Upsweep::op(Join{task.faults}),
                            Upsweep::total(all), how...);
    task.expect(same_bits(mine, {0, rank + 1}) && same_bits(all, {0, int(tile.size)}));

    // The largest items, which differ in their last word.
    bool head = false, tail = false;
    Upsweep::flag_heads_and_tails(where, own(Wide{{}, rank / 5}), own(head), own(tail), how...);
    task.expect(head == (rank % 5 == 0) && tail == (rank % 5 == 4 || rank == tile.size - 1));
  }
};

TEST(TileScan, TakesSingleItemsAndWidens) {
  for_each_way([](Way const& way) { way.run(Rows({0, 0, 0, 0, 0}), WholeTiles{}); });
}

struct WalkRuns {
  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... how) const {
    // Flags feed a scan, which numbers the items of each run from 100.
    int const length = 1 + 4 * task.row * task.row;
    auto const key = [&](int64_t i) { return int(i) / length; };
    int place = 0;
    for (Tile<2> tile(where, task); tile.remains(); tile.advance()) {
      auto places = tile.load([](int64_t) { return 1; }, -1);
      Kokkos::Array<bool, 2> heads{};
      Upsweep::flag_heads(where, own(tile.load(key, 0)), own(heads), tile.valid(),
                          Upsweep::before(key(tile.first - 1), tile.first > 0), how...);
      Upsweep::exclusive_scan(where, own(places), own(places), Upsweep::by_flags(own(heads)),
                              Upsweep::init(100), Upsweep::running(place), tile.valid(), how...);
      task.expect(same_bits(places, tile.load([&](int64_t i) { return 100 + i % length; }, -1)));
    }
    // Without a running prefix, the first item needs no flag.
    int rank = 1;
    Upsweep::inclusive_scan(where, own(rank), own(rank), Upsweep::by_flags(own(false)),
                            Upsweep::init(-1), how...);
    task.expect(rank == Tile<1>(where, task).mine);
  }
};

TEST(TileScan, CarriesASegmentFromTileToTile) {
  for_each_way([](Way const& way) { way.run(tile_rows(), WalkRuns{}); });
}

template <class T>
struct WalkFlags {
  Vector<T> all_items;

  template <class Where, class... Options>
  KOKKOS_FUNCTION void operator()(Where const& where, Task const& task, Options... how) const {
    auto const row = task.of(all_items);
    int64_t const n = task.n;
    auto const is_head = [&](int64_t i) { return i == 0 || i == n || row(i - 1) != row(i); };
    for (Tile<3> tile(where, task); tile.remains(); tile.advance()) {
      auto const items = tile.load(row, T(0));
      auto const earlier =
          Upsweep::before(tile.first > 0 ? row(tile.first - 1) : 0, tile.first > 0);
      auto const later = Upsweep::after(tile.end() < n ? row(tile.end()) : 0, tile.end() < n);
      Kokkos::Array<int, 3> heads{{9, 9, 9}}, tails = heads;
      Upsweep::flag_heads_and_tails(where, own(items), own(heads), own(tails), earlier, later,
                                    tile.valid(), how...);
      task.expect(same_bits(heads, tile.load(is_head, 9)));
      task.expect(same_bits(tails, tile.load([&](int64_t i) { return is_head(i + 1); }, 9)));

      // Without the next item, the last is a tail. The index counts from the tile's start.
      auto const same = [&](T a, T b, int64_t k) {
        int64_t const i = tile.first + k;
        task.expect(k > 0 && i < tile.end() && a == row(i - 1) && b == row(i));
        return a == b;
      };
      Upsweep::flag_tails(where, own(items), own(tails), Upsweep::equal(same), tile.valid(),
                          how...);
      auto const is_tail = [&](int64_t i) { return i + 1 == tile.end() || is_head(i + 1); };
      task.expect(same_bits(tails, tile.load(is_tail, 9)));

      auto left = items, right = items;
      Upsweep::adjacent_difference(where, own(left), own(left), earlier, tile.valid(), how...);
      Upsweep::adjacent_difference(where, own(right), own(right), later, Upsweep::backward,
                                   tile.valid(), how...);
      auto const rise = [&](int64_t i) { return i > 0 ? row(i) - row(i - 1) : row(i); };
      auto const fall = [&](int64_t i) { return i < n - 1 ? row(i) - row(i + 1) : row(i); };
      task.expect(same_bits(left, tile.load(rise, T(0))));
      task.expect(same_bits(right, tile.load(fall, T(0))));
    }
  }
};

template <class T>
void expect_flags(T step) {
  Rows const rows = tile_rows();
  std::vector<T> items;
  for (int draw : random_items(rows.size, 0, 1)) items.push_back(1 + step * draw);
  for_each_way([&](Way const& way) { way.run(rows, WalkFlags<T>{to_device(items)}); });
}

TEST(TileFlags, SeeDifferencesAboveBit32) { expect_flags(int64_t(1) << 33); }

TEST(TileFlags, SeeTinyDifferences) { expect_flags(1e-12); }

}  // namespace Testing
