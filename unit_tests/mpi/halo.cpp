// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/bricks.hpp>
#include <support/events.hpp>

namespace Testing {

/// What a rank should get, found by trying every image of every point.
template <int Dim>
struct Ghosts {
  using Place = Kokkos::Array<double, Dim>;

  Ghosts(Layout<Dim> const& layout, int n, double spread, double width) {
    Place const margins = layout.margins(width);
    int const far = int(*std::max_element(&margins[0], &margins[0] + Dim) + spread) + 1;
    int const along = 2 * far + 1;
    for (int from = 0; from < world_size(); ++from) {
      auto const points = layout.points_of(from, points_on(from, n), spread);
      for (int i = 0; i < std::ssize(points); ++i) {
        Place const s = layout.fractions_of(points[i]);
        for (int k = 0; k < std::pow(along, Dim); ++k) {
          Place image, moved;
          bool is_shifted = false, is_allowed = true;
          for (int a = 0, rest = k; a < Dim; ++a, rest /= along) {
            image[a] = rest % along - far;
            moved[a] = s[a] + image[a];
            is_shifted = is_shifted || image[a] != 0;
            is_allowed = is_allowed && (image[a] == 0 || layout.box.periodic[a]);
          }
          if (!is_allowed || (from == rank_in() && !is_shifted)) continue;
          if (!layout.is_in(rank_in(), moved, margins)) continue;
          names.push_back(name_of_item(from, i));
          sources.push_back(points[i]);
          images.push_back(image);
        }
      }
    }
  }

  static int points_on(int rank, int n) { return rank == 1 ? 0 : n; }

  /// `x` has the ghosts' coordinates, one ghost after another.
  template <class T>
  void expect_at(Layout<Dim> const& layout, std::vector<T> const& x) const {
    ASSERT_EQ(x.size(), Dim * names.size());
    double worst = 0;
    for (std::size_t k = 0; k < x.size(); ++k) {
      auto const a = k % Dim;
      double const shift = layout.point_at(images[k / Dim])[a] - layout.box.low[a];
      worst = std::max(worst, std::abs(x[k] - sources[k / Dim][a] - shift));
    }
    EXPECT_LT(worst, 1000 * std::numeric_limits<T>::epsilon());
  }

  std::vector<int> names;
  std::vector<Place> sources, images;
};

template <class T, std::size_t Dim>
std::vector<T> coordinates_of(std::vector<Kokkos::Array<double, Dim>> const& points) {
  std::vector<T> flat;
  for (auto const& x : points) flat.insert(flat.end(), x.data(), x.data() + Dim);
  return flat;
}

template <int Dim>
void expect_halos(Box<Dim> const& box, unsigned seed, bool is_regular = false) {
  auto const ranks = world();
  Layout layout(box, seed);
  if (is_regular) layout.make_regular();
  auto const parts = layout.parts(ranks);
  MigrationPlan<> halo;
  // Points lie in their bricks, a little outside, or boxes away. A width may pass the box.
  for (auto const& [n, spread, width] : {std::tuple(200, 0., 1.3),
                                         {200, 0.02, 1.3},
                                         {0, 0., 1.},
                                         {20, 1.5, 0.9},
                                         {50, 0.1, 0.},
                                         {5, 0., 13.}}) {
    SCOPED_TRACE(testing::Message() << n << " points, spread " << spread << ", width " << width);
    Ghosts const expected(layout, n, spread, width);
    auto const points = layout.points_of(rank_in(), expected.points_on(rank_in(), n), spread);
    auto const x = matrix_of<Kokkos::LayoutLeft>(coordinates_of<double>(points), Dim);
    plan_halo(ranks, parts, x, width, halo);

    auto const ghost_x = matrix_of<Kokkos::LayoutRight>(std::vector(Dim * halo.size(), 0.), Dim);
    auto const ghost_id = filled(halo.size(), -1);
    migrate(ranks, halo, fields(x, to_device(names_of_items(n))), fields(ghost_x, ghost_id),
            shifted(box));
    EXPECT_TRUE(holds(ghost_id, expected.names));
    expected.expect_at(layout, rows_of(ghost_x));
  }
}

TEST(Halo, HasEveryImageWithinTheWidth) {
  expect_halos(upright_box, 1);
  expect_halos(tilted_box, 2);
  expect_halos(half_open_box, 3);
  expect_halos(flat_box, 4);
  expect_halos(Box<2>{{0, 0}, {5, 5}}, 5);
  for (auto const& box : {upright_box, tilted_box, half_open_box}) expect_halos(box, 0, true);
  expect_halos(flat_box, 0, true);
}

TEST(Halo, ServesEveryFormOfPositionsAndABoxThatChanges) {
  auto const ranks = world();
  Layout const layout(tilted_box, 6);
  auto const parts = layout.parts(ranks);
  Ghosts const expected(layout, 3000, 0, 1.1);
  auto const points = layout.points_of(rank_in(), expected.points_on(rank_in(), 3000), 0);
  int64_t const n = std::ssize(points);
  auto roomy = points;
  roomy.resize(n + expected.names.size(), {NAN, NAN, NAN});
  auto const x = to_device(roomy);
  Scalar<int64_t> const count("count");
  Kokkos::deep_copy(count, n);
  auto const halo =
      plan_halo(ranks, parts, take(x, count), 1.1, among(parts.neighbours(1.1)), portable);
  auto const ghost_x = slice(x, n, std::ssize(roomy));
  migrate(ranks, halo, x, ghost_x, shifted(tilted_box), portable, deferred);
  expected.expect_at(layout, coordinates_of<double>(to_host(ghost_x)));

  // In place, as `float`s, and with the images of another box.
  auto const floats = matrix_of<Kokkos::LayoutRight>(coordinates_of<float>(roomy), 3);
  migrate(ranks, halo, floats, floats, shifted(half_open_box), nonblocking).wait();
  auto arrived = rows_of(floats);
  arrived.resize(3 * halo.size());
  expected.expect_at(Layout(half_open_box, 6), arrived);

  // The reverse sum counts the ghosts of each point.
  auto const copies = filled(n, 0), portably = filled(n, 0), seen = filled(halo.size(), 0);
  migrate_back(ranks, halo, filled(halo.size(), 1), copies);
  migrate_back(ranks, halo, filled(halo.size(), 1), portably, portable);
  EXPECT_TRUE(holds(portably, to_host(copies)));
  EXPECT_EQ(reduce(ranks, copies), reduce(ranks, filled(halo.size(), 1)));
  migrate(ranks, halo, copies, seen);
  auto const counts = to_host(seen);
  EXPECT_EQ(std::ranges::count(counts, 0), 0);
}

TEST(Halo, ARebuildFollowsTheBoxWithOneWaitAndNoAllocation) {
  Ranks const alone(Exec(), MPI_COMM_SELF);
  Box<2> const square{{0, 0}, {4, 4}, {true, true}};
  Subdomains<2> const parts(alone, square, {0, 0}, {1, 1});
  // The lower edge of a halo is in it, and the upper one is not.
  auto const x = to_device<Kokkos::Array<double, 2>>({{1, 2}, {3, 2}, {0, 0}});
  auto halo = plan_halo(alone, parts, x, 1);
  EXPECT_EQ(halo.size(), 0 + 1 + 3);
  Events const events = events_of([&] { plan_halo(alone, parts, x, 1, halo); });
  EXPECT_TRUE(events.allocations.empty());
  EXPECT_EQ(events.fences.size(), 1U);
  plan_halo(alone, parts.with_box({{0, 0}, {5, 4}, {true, false}}), x, 1, halo);
  EXPECT_EQ(halo.size(), 1);
}

TEST(Halo, BadInputIsAnErrorOnAllRanks) {
  auto const ranks = world();
  bool const is_last = rank_in() == world_size() - 1;
  auto const parts = Layout(upright_box, 0).parts(ranks);
  auto const with = [&](double bad) {
    return matrix_of<Kokkos::LayoutRight>(std::vector<double>{1, 3, 1, 1, is_last ? bad : 3, 1}, 3);
  };
  for (double const bad : {double(NAN), double(-INFINITY), 1e9}) {
    EXPECT_TRUE(throws([&] { plan_halo(ranks, parts, with(bad), 1); }, {"point at index 1"}));
  }
  auto const x = with(3);
  for (double const bad : {-1., double(NAN), 1e3, 1e300}) {
    EXPECT_TRUE(throws([&] { plan_halo(ranks, parts, x, is_last ? bad : 1); }, {"the width"}));
  }
  auto const wide = matrix_of<Kokkos::LayoutRight>(std::vector(400, 0.), is_last ? 4 : 2);
  EXPECT_TRUE(throws([&] { plan_halo(ranks, parts, wide, 1); }, {"columns"}));
  EXPECT_TRUE(throws([&] { plan_halo(ranks, is_last ? Subdomains<3>() : parts, x, 1); },
                     {"not made with these Ranks"}));
  if (world_size() > 1) {
    EXPECT_TRUE(throws([&] { plan_halo(ranks, parts, x, is_last ? 1 : 2); }, {"disagree"}));
  }

  auto const halo = plan_halo(ranks, parts, x, 1);
  auto const out = matrix_of<Kokkos::LayoutRight>(std::vector(600, 0.), 3);
  EXPECT_TRUE(
      throws([&] { migrate(ranks, plan_rebalance(ranks, 2), x, out, shifted(upright_box)); },
             {"needs a plan from plan_halo"}));
  EXPECT_TRUE(throws([&] { migrate(ranks, halo, x, out, shifted(flat_box)); }, {"3 dimensions"}));
  EXPECT_TRUE(throws([&] { migrate(ranks, halo, x, out, shifted(Box<3>{})); }, {"volume"}));
  EXPECT_TRUE(throws([&] { migrate(ranks, halo, wide, wide, shifted(upright_box)); }, {"columns"}));
}

}  // namespace Testing
