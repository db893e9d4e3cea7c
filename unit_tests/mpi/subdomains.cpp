// SPDX-License-Identifier: BSD-3-Clause
#include <mpi/bricks.hpp>

namespace Testing {

template <int Dim>
struct FindOwner {
  Subdomains<Dim> parts;
  Vector<Kokkos::Array<double, Dim>> points;
  Vector<int> owners;

  KOKKOS_FUNCTION void operator()(int i) const { owners(i) = parts.owner(points(i)); }
};

template <int Dim>
void expect_owners(Subdomains<Dim> const& parts, Layout<Dim> const& layout) {
  auto const points = layout.points_of(rank_in(), 300, 2.5);
  std::vector<int> expected, on_host;
  for (auto const& x : points) {
    auto s = layout.fractions_of(x);
    for (int a = 0; a < Dim; ++a) {
      s[a] = layout.box.periodic[a] ? s[a] - std::floor(s[a]) : std::clamp(s[a], 1e-9, 1 - 1e-9);
    }
    for (int rank = 0; rank < world_size(); ++rank) {
      if (layout.is_in(rank, s)) expected.push_back(rank);
    }
    on_host.push_back(parts.owner(x));
  }
  auto const owners = filled(300, -2);
  Kokkos::parallel_for(300, FindOwner<Dim>{parts, to_device(points), owners});
  EXPECT_TRUE(holds(owners, expected));
  EXPECT_TRUE(same(on_host, expected));
}

TEST(Subdomains, EveryPointHasTheOwnerOfItsBrick) {
  auto const ranks = world();
  for (unsigned seed = 0; seed < 3; ++seed) {
    auto const parts = Layout(upright_box, seed).parts(ranks);
    expect_owners(parts, Layout(upright_box, seed));
    expect_owners(parts.with_box(tilted_box), Layout(tilted_box, seed));
    expect_owners(parts.with_box(half_open_box), Layout(half_open_box, seed));
    expect_owners(Layout(flat_box, seed).parts(ranks), Layout(flat_box, seed));
  }
}

TEST(Subdomains, AFaceBelongsToTheBrickAboveIt) {
  double const share = 1. / world_size(), side = 8. * world_size();
  // These faces differ by rounding.
  Subdomains<2> const parts(world(), {{0, 0}, {side, 1}, {true, false}},
                            {double(rank_in()) / world_size(), 0}, {rank_in() * share + share, 1});
  EXPECT_EQ(parts.owner({0, 0}), 0);
  EXPECT_EQ(parts.owner({side, 1}), 0);
  EXPECT_EQ(parts.owner({-1e-300, -1e300}), world_size() - 1);
  EXPECT_EQ(parts.owner({8. * rank_in() + 1e-9, 1e200}), rank_in());
  if (world_size() % 2 == 0) {
    EXPECT_EQ(parts.owner({side / 2, 0.5}), world_size() / 2);
  }
  for (double const bad : {NAN, INFINITY}) EXPECT_EQ(parts.owner({1, bad}), -1);
  EXPECT_EQ(Subdomains<2>().owner({0, 0}), -1);

  std::vector<int> near;
  for (int rank = 0; rank < world_size(); ++rank) {
    int const apart = std::abs(rank - rank_in());
    if (apart > 0 && std::min(apart, world_size() - apart) <= 2) near.push_back(rank);
  }
  EXPECT_TRUE(same(parts.neighbours(9), near));
}

template <int Dim>
struct WrapPoint {
  Subdomains<Dim> parts;
  Vector<Kokkos::Array<double, Dim>> points;
  Vector<int> is_inner;

  KOKKOS_FUNCTION void operator()(int i) const {
    points(i) = parts.wrapped(points(i));
    is_inner(i) = int(parts.is_inner(points(i), 0.4));
  }
};

template <int Dim>
void expect_wrapped_points(Layout<Dim> const& layout) {
  auto const parts = layout.parts(world());
  auto points = layout.points_of(rank_in(), 400, 2.5);
  // Half of them are on a face of the box or of one of its images.
  for (int i = 0; i < 200; ++i) {
    auto s = layout.fractions_of(points[i]);
    s[i % Dim] = std::round(s[i % Dim]);
    points[i] = layout.point_at(s);
  }
  WrapPoint<Dim> const wrap{parts, to_device(points), filled(400, -1)};
  Kokkos::parallel_for(400, wrap);
  auto const wrapped = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), wrap.points);
  auto inwards = layout.margins(0.4);
  decltype(inwards) rounding;
  for (int a = 0; a < Dim; ++a) inwards[a] *= -1, rounding[a] = 1e-12;
  std::vector<int> is_inner;
  for (int i = 0; i < 400; ++i) {
    auto const before = layout.fractions_of(points[i]), after = layout.fractions_of(wrapped(i));
    for (int a = 0; a < Dim; ++a) {
      double const moved = after[a] - before[a];
      EXPECT_NEAR(moved, layout.box.periodic[a] ? std::round(moved) : 0, 1e-13);
      EXPECT_EQ(parts.wrapped(parts.wrapped(points[i]))[a], parts.wrapped(points[i])[a]);
    }
    EXPECT_TRUE(layout.is_in(parts.owner(wrapped(i)), after, rounding));
    auto const &low = layout.low[rank_in()], &high = layout.high[rank_in()];
    bool has_volume = true;
    for (int a = 0; a < Dim; ++a) has_volume = has_volume && low[a] < high[a];
    is_inner.push_back(int(has_volume && layout.is_in(rank_in(), after, inwards)));
  }
  EXPECT_TRUE(holds(wrap.is_inner, is_inner));
}

TEST(Subdomains, AWrappedPointLiesInItsOwnersBrick) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    for (Box<3> const& box : {upright_box, tilted_box, half_open_box}) {
      expect_wrapped_points(Layout(box, seed));
    }
    expect_wrapped_points(Layout(flat_box, seed));
  }
  Subdomains<2> const parts(world(), {{0, 0}, {8, 1}, {true, false}});
  EXPECT_LT(parts.wrapped({-1e-300, 0})[0], 8);
  EXPECT_EQ(parts.wrapped({8, 0})[0], 0);
  EXPECT_EQ(parts.wrapped({-13, 1e300})[1], 1e300);
  for (double const bad : {1e10, double(NAN), double(INFINITY)}) {
    EXPECT_TRUE(std::isnan(parts.wrapped({bad, 0})[0]));
  }
}

template <int Dim>
void expect_own_brick(Layout<Dim> layout) {
  layout.make_regular();
  Layout const brick(layout.parts(world()).brick(), 0);
  for (int corner = 0; corner < 1 << Dim; ++corner) {
    Kokkos::Array<double, Dim> in_brick, in_box;
    for (int a = 0; a < Dim; ++a) {
      in_brick[a] = corner >> a & 1;
      in_box[a] = (in_brick[a] == 0 ? layout.low : layout.high)[rank_in()][a];
      EXPECT_FALSE(brick.box.periodic[a]);
    }
    for (int a = 0; a < Dim; ++a) {
      EXPECT_NEAR(brick.point_at(in_brick)[a], layout.point_at(in_box)[a], 1e-13);
    }
  }
}

TEST(Subdomains, ABrickIsABoxWithItsCorners) {
  expect_own_brick(Layout(tilted_box, 0));
  expect_own_brick(Layout(flat_box, 0));
}

TEST(Subdomains, TheDefaultGridHasTheLeastSurface) {
  auto const ranks = world();
  EXPECT_EQ(Subdomains<3>(ranks, {.high = {1, 90, 1}}).owner({0.1, 89.9, 0.1}), world_size() - 1);
  EXPECT_EQ(Subdomains<2>(ranks, {.high = {90, 1}}).owner({89.9, 0.1}), world_size() - 1);
  Box<3> const brick = Subdomains<3>(ranks, {.high = {8, 8, 8}}).brick();
  if (world_size() == 8) {
    for (int a = 0; a < 3; ++a) EXPECT_EQ(brick.low[a], 4 * (rank_in() >> a & 1));
  } else if (world_size() < 4) {
    EXPECT_NEAR(brick.high[2] - brick.low[2], 8. / world_size(), 1e-14);
  }
  EXPECT_TRUE(throws([&] { Subdomains<3>(ranks, {}); }, {"Subdomains", "no finite volume"}));
}

// No straight cut divides these five.
TEST(Subdomains, BricksMayFormAPinwheel) {
  if (world_size() != 5) GTEST_SKIP();
  Layout layout(flat_box, 0);
  layout.low = {{0, 0}, {0.7, 0}, {0.3, 0.7}, {0, 0.3}, {0.3, 0.3}};
  layout.high = {{0.7, 0.3}, {1, 0.7}, {1, 1}, {0.3, 1}, {0.7, 0.7}};
  expect_owners(layout.parts(world()), layout);
}

TEST(Subdomains, BadBricksAreAnErrorOnAllRanks) {
  auto const ranks = world();
  bool const is_last = rank_in() == world_size() - 1;
  double const low = double(rank_in()) / world_size(), high = (rank_in() + 1.) / world_size();
  auto const fails = [&](Box<3> const& box, double from, double top, char const* cause) {
    return throws(
        [&] {
          Subdomains<3>(ranks, box, {0, 0, is_last ? from : low}, {1, is_last ? top : 1, high});
        },
        {"Subdomains", cause});
  };
  EXPECT_TRUE(fails(upright_box, low + 1e-9, 1, "gap"));
  EXPECT_TRUE(fails(upright_box, low, 0.999, "gap"));
  EXPECT_TRUE(fails(upright_box, high, 1, "gap"));
  EXPECT_TRUE(fails(upright_box, low, 7, "fractions of the box"));
  EXPECT_TRUE(fails(upright_box, NAN, 1, "fractions of the box"));
  EXPECT_TRUE(fails({}, low, 1, "no finite volume"));
  if (world_size() == 1) return;
  EXPECT_TRUE(fails(upright_box, low - 1e-9, 1, "overlap"));
  EXPECT_TRUE(fails(is_last ? tilted_box : upright_box, low, 1, "the box"));
}

}  // namespace Testing
