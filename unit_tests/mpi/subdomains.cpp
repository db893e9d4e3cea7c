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
