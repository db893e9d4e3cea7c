// SPDX-License-Identifier: BSD-3-Clause
// `find_pairs` against all pairs by brute force.

#include <map>
#include <support/pairs.hpp>

namespace Testing {

using namespace Upsweep;

template <class Position, class AnyBox, class... Options>
Lists pairs_of(std::vector<Position> const& x, AnyBox const& box, double cutoff,
               Options const&... options) {
  OneToMany<int> rows;
  find_pairs(Exec(), to_device(x), box, cutoff, rows, options...);
  return lists_of(rows);
}

/// The same with the images, sorted.
template <class Position, class AnyBox, class... Options>
Neighbours images_of(std::vector<Position> const& x, AnyBox const& box, Options const&... options) {
  using Shifts = Vector<Kokkos::Array<int, 3>>;
  auto const positions = to_device(x);
  OneToMany<int> rows;
  Needed const needed =
      find_pairs(Exec(), positions, box, 1, rows, shifts(Shifts()), what_fits, options...);
  EXPECT_EQ(needed.fits, needed.items == 0);
  Shifts const out("shifts", needed.items);
  EXPECT_TRUE(find_pairs(Exec(), positions, box, 1, rows, shifts(out), what_fits, options...).fits);
  auto const images = to_host(out);
  Neighbours found;
  std::size_t k = 0;
  for (auto const& list : lists_of(rows)) {
    auto& row = found.emplace_back();
    for (int j : list) row.push_back({j, images[k][0], images[k][1], images[k][2]}), ++k;
    std::sort(row.begin(), row.end());
  }
  return found;
}

/// Each pair of owned points in its other row too.
Neighbours both_ways(Neighbours const& halves) {
  Neighbours rows = halves;
  for (int i = 0; i < std::ssize(halves); ++i) {
    for (Neighbour const& j : halves[i]) {
      if (j[0] < std::ssize(rows)) rows[j[0]].push_back({i, -j[1], -j[2], -j[3]});
    }
  }
  for (auto& row : rows) std::sort(row.begin(), row.end());
  return rows;
}

template <int Dim, class T>
void expect_all_pairs(unsigned seed) {
  SCOPED_TRACE(seed);
  std::mt19937_64 engine(seed);
  auto const box = random_box<Dim>(engine, engine() % 3 == 0 ? 25 : 6);
  auto const x = random_cloud<Dim, T>(engine, box, int64_t(engine() % 200));
  auto const m = int64_t(engine() % (x.size() + 1));
  Neighbours const expected = all_pairs(x, box, 1, m);
  Lists const found = pairs_of(x, box, 1, owned(m));
  ASSERT_EQ(each_sorted(found), without_images(expected));
  EXPECT_EQ(images_of(x, box, owned(m)), expected);
  EXPECT_EQ(both_ways(images_of(x, box, owned(m), Upsweep::half)), expected);
  if constexpr (std::is_same_v<T, double>) {
    EXPECT_EQ(pairs_of(x, box, 1, owned(m), portable), found);
    EXPECT_EQ(both_ways(images_of(x, box, Upsweep::half)), all_pairs(x, box, 1, std::ssize(x)));
  }
}

TEST(Pairs, AreThoseOfBruteForceInRandomBoxes) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    expect_all_pairs<3, double>(seed);
    expect_all_pairs<2, float>(seed);
  }
}

/// At this density, a build in CSR form keeps the words of its count, and cells are sliced.
TEST(Pairs, OfALiquidAreThoseOfBruteForce) {
  std::mt19937_64 engine(1);
  for (Box<3> const& box :
       {Box<3>{.high = {5.1, 4.2, 4.3}, .periodic = {true, true, true}},
        Box<3>{.high = {2, 5.2, 4.3}, .periodic = {false, true, true}, .tilt = {0, 0.4, 1}}}) {
    auto const x = random_cloud<3>(engine, box, 1300);
    Lists const expected = without_images(all_pairs(x, box, 1, 300));
    EXPECT_EQ(each_sorted(pairs_of(x, box, 1, owned(300))), expected);
    EXPECT_EQ(each_sorted(pairs_of(x, box, 1, owned(300), portable)), expected);
    EXPECT_EQ(each_sorted(pairs_of(x, box, 1, owned(300), Upsweep::half)),
              without_images(images_of(x, box, owned(300), Upsweep::half)));
  }
}

TEST(Pairs, RowsRepeat) {
  std::mt19937_64 engine(1);
  Box<3> const box{.high = {11, 12, 13}, .periodic = {true, true, false}, .tilt = {1, 2, 3}};
  auto const x = to_device(random_cloud<3>(engine, box, 40000));
  OneToMany<int> first, second;
  find_pairs(Exec(), x, box, 1, first);
  find_pairs(Exec(), x, box, 1, second, portable);
  EXPECT_TRUE(holds(second.content(), to_host(first.content())));
  print_hash(to_host(first.content()));
}

/// `side`^3 points, `spacing` apart.
Cloud<3> lattice(int side, double spacing, double first = 0) {
  Cloud<3> x;
  for (int k = 0; k < side * side * side; ++k) {
    int const along[] = {k % side, k / side % side, k / side / side};
    x.push_back(
        {first + spacing * along[0], first + spacing * along[1], first + spacing * along[2]});
  }
  return x;
}

void expect_rows_of(std::size_t length, Lists const& rows) {
  for (auto const& row : rows) ASSERT_EQ(row.size(), length);
}

TEST(Pairs, TheLastBitOfTheCutoffDecides) {
  for (double first : {0., -4096., 0x1p30}) {
    Box<3> const box{{first, first, first}, {first + 8, first + 8, first + 8}, {true, true, true}};
    auto const x = lattice(8, 1, first);
    expect_rows_of(0, pairs_of(x, box, 1));
    expect_rows_of(6, pairs_of(x, box, std::nextafter(1., 2.)));
    expect_rows_of(26, pairs_of(x, box, 2));
    expect_rows_of(32, pairs_of(x, box, std::nextafter(2., 3.)));
    expect_rows_of(16, pairs_of(x, box, std::nextafter(2., 3.), Upsweep::half));
  }
}

TEST(Pairs, DoNotDependOnTheUnitOfLength) {
  for (double unit : {0x1p-300, 0x1p300}) {
    Box<3> const box{.high = {4 * unit, 4 * unit, 4 * unit}, .periodic = {true, true, true}};
    expect_rows_of(18, pairs_of(lattice(4, unit), box, 1.5 * unit));
  }
}

TEST(Pairs, OnePointMeetsItsOwnImages) {
  Box<3> const box{
      .high = {0.3, 0.4, 0.5}, .periodic = {true, true, true}, .tilt = {0.1, -0.1, 0.2}};
  Cloud<3> const x{{7, 7, 7}};
  EXPECT_EQ(images_of(x, box), all_pairs(x, box, 1, 1));
  EXPECT_EQ(both_ways(images_of(x, box, Upsweep::half)), all_pairs(x, box, 1, 1));
}

TEST(Pairs, PointsFarOutsideAnOpenBoxFindEachOther) {
  Cloud<3> const x{
      {1e30, 0, 0}, {0, 0, 0},      {1e30, 0.5, 0}, {-1e300, 2, 5e12}, {-1e300, 2, 5e12 + 0.75},
      {2e30, 0, 0}, {1e30, 0.25, 1}};
  EXPECT_EQ(pairs_of(x, Box<3>{.high = {1, 1, 1}}, 1), (Lists{{2}, {}, {0}, {4}, {3}, {}, {}}));
}

TEST(Pairs, MemoryFollowsThePointsAndNotTheBox) {
  Box<3> const vast{.high = {1e6, 1e6, 1e6}, .periodic = {true, true, true}};
  Cloud<3> slab;
  for (int k = 0; k < 200 * 200; ++k) slab.push_back({5e5, 0.75 * (k % 200), 0.75 * int(k / 200)});
  Workspace const ws{Exec()};
  OneToMany<int> rows;
  // This droplet lies across all three faces.
  EXPECT_EQ(find_pairs(ws, to_device(lattice(34, 0.75, -12)), vast, 1, rows).items,
            6 * 33 * 34 * 34);
  EXPECT_EQ(find_pairs(ws, to_device(slab), vast, 1, rows).items, 4 * 199 * 200);
  EXPECT_LT(ws.bytes(), 150 * 40000 + (1 << 20));
}

TEST(Pairs, AnOpenBoxMayBeAsGoodAsEndless) {
  auto const x = lattice(8, 1);
  auto const order = filled(512, 0);
  sort_by_cell(Exec(), to_device(x), Box<3>{{-1e30, -1e30, -1e30}, {1e30, 1e30, 1e30}}, 1, order);
  EXPECT_NE(to_host(order), indices_below(512)) << "all points are in one cell";
  Box<3> const sheet{{0, 0, -1e10}, {8, 8, 1e10}, {true, true, false}, {4, 0, 0}};
  EXPECT_EQ(each_sorted(pairs_of(x, sheet, 1.1)), without_images(all_pairs(x, sheet, 1.1, 512)));
}

TEST(Pairs, TheTiltOfAnEndlessEdgeDoesNotMatter) {
  auto const x = lattice(8, 1);
  Box<3> const upright{{0, -1e30, -1e30}, {8, 1e30, 1e30}, {true, false, false}};
  Box<3> const tilted{upright.low, upright.high, upright.periodic, {3, -2, 1}};
  EXPECT_EQ(each_sorted(pairs_of(x, tilted, 1.5)), without_images(all_pairs(x, upright, 1.5, 512)));
}

TEST(Pairs, AFarDropletKeepsItsCells) {
  Box<3> const box{{-1e30, -1e30, -1e30}, {1e30, 1e30, 1e30}};
  std::mt19937_64 engine(1);
  // The first and the last lie where the cells widen, and where they end.
  for (double place : {0x1p32 * (1 + 0x1p-10), -1e10, 1e12, -3e14, 0x1p49 * (1 + 0x1p-10)}) {
    SCOPED_TRACE(place);
    auto x = random_cloud<3>(engine, Box<3>{{-3, -3, -3}, {3, 3, 3}}, 400);
    for (auto& point : x) point = {point[0] + place, point[1] - place, point[2] + place};
    Neighbours const expected = all_pairs(x, box, 1, 400);
    EXPECT_EQ(images_of(x, box), expected);
    EXPECT_EQ(both_ways(images_of(x, box, Upsweep::half)), expected);
    auto const order = filled(400, 0);
    sort_by_cell(Exec(), to_device(x), box, 1, order);
    EXPECT_NE(to_host(order), indices_below(400)) << "all points are in one cell";
  }
}

TEST(Pairs, ThousandsFitInOneCell) {
  auto x = lattice(13, 0.01);
  x.resize(2500, {0.05, 0.05, 0.05});
  Box<3> const box{.high = {9, 9, 9}};
  Lists const rows = each_sorted(pairs_of(x, box, 1));
  for (int i : {0, 1234, 2499}) {
    auto others = indices_below(2500);
    others.erase(others.begin() + i);
    EXPECT_EQ(rows[i], others);
  }
  OneToMany<int> halves;
  EXPECT_EQ(find_pairs(Exec(), to_device(x), box, 1, halves, Upsweep::half).items, 2500 * 2499 / 2);
}

TEST(Pairs, MoreThanTwoToThe31) {
  constexpr int64_t n = 46400;
  Vector<Kokkos::Array<double, 3>> const x("at one place", n);
  OneToMany<int> rows(Vector<int64_t>("offsets", n + 1), Vector<int>("content", n));
  EXPECT_EQ(find_pairs(Exec(), x, Box<3>{.high = {1, 1, 1}}, 1, rows, what_fits).items,
            n * (n - 1));
  EXPECT_EQ(to_host(rows.offsets())[1], n - 1);
}

/// Splits a perfect lattice in a tilted, periodic box between two ranks along `axis`. Each holds
/// all images near the box as ghosts, whose coordinates have rounded.
template <class T>
void expect_each_pair_once(int axis) {
  constexpr int side = 5;
  constexpr double cutoff = 1.83;
  Box<3> const box{{-1.1, 0.3, 0.7}, {4.2, 5.9, 6.1}, {true, true, true}, {1.06, -1.06, 1.12}};
  Cloud<3, T> all;
  for (auto const& k : lattice(side, 1. / side)) {
    auto const x = point_in(box, {k[0], k[1], k[2]});
    all.push_back({T(x[0]), T(x[1]), T(x[2])});
  }
  std::map<std::pair<int, int>, int> kept;
  for (bool is_first : {true, false}) {
    Cloud<3, T> x;
    std::vector<int> ids;
    int64_t own = 0;
    for (int pass = -1; pass < 27; ++pass) {
      std::array const image{pass % 3 - 1., int(pass / 3) % 3 - 1., int(pass / 9) - 1.};
      for (int id = 0; id < std::ssize(all); ++id) {
        bool const is_own =
            (std::array{id % side, id / side % side, id / side / side}[axis] < 2) == is_first;
        if (pass < 0 ? !is_own : pass == 13 && is_own) continue;
        x.push_back(all[id]);
        ids.push_back(id);
        for (int a = 0; a < 3 && pass >= 0; ++a)
          x.back()[a] += T(point_in(box, image)[a] - box.low[a]);
      }
      if (pass < 0) own = std::ssize(x);
    }
    Lists const rows = pairs_of(x, Box<3>{box.low, box.high, {}, box.tilt}, cutoff, Upsweep::half,
                                newton, owned(own));
    for (int i = 0; i < own; ++i) {
      for (int j : rows[i]) ++kept[{ids[i], ids[j]}], ++kept[{ids[j], ids[i]}];
    }
  }
  std::map<std::pair<int, int>, int> expected;
  Neighbours const rows = all_pairs(all, box, cutoff, std::ssize(all));
  for (int i = 0; i < std::ssize(rows); ++i) {
    for (Neighbour const& j : rows[i]) ++expected[{i, j[0]}];
  }
  EXPECT_EQ(expected.size(), 20 * all.size());
  EXPECT_EQ(kept, expected);
}

TEST(Pairs, WithNewtonTwoRanksKeepEachPairOnce) {
  for (int axis = 0; axis < 3; ++axis) expect_each_pair_once<double>(axis);
  expect_each_pair_once<float>(0);
}

}  // namespace Testing
