// SPDX-License-Identifier: BSD-3-Clause
// Several Views as one.

#include <Upsweep.hpp>
#include <support/sorting.hpp>

namespace Testing {

using namespace Upsweep;

/// Item `i` of each View is made from `tags[i]`.
struct Atoms {
  explicit Atoms(std::vector<int> const& tags) : n(std::ssize(tags)), id(to_device(tags, "id")) {
    std::vector<double> columns(3 * n);
    std::vector<short> blocks(4 * n);
    std::vector<char> spaced(2 * n);
    for (int64_t i = 0; i < n; ++i) {
      for (int k = 0; k < 3; ++k) columns[k * n + i] = tags[i] + 0.25 * k;
      for (int k = 0; k < 4; ++k) blocks[4 * i + k] = short(tags[i] + k);
      spaced[2 * i] = char(tags[i]);
    }
    x = to_device(columns), stress = to_device(blocks), type = to_device(spaced);
  }

  auto all() const {
    return fields(Kokkos::View<double**, Kokkos::LayoutLeft>(x.data(), n, 3),
                  Kokkos::View<short* [2][2], Kokkos::LayoutRight>(stress.data(), n),
                  every(type, 0, 2), id);
  }

  /// The same, and then `id` in other memory so often that one launch is not enough.
  Fields<> listed() {
    Fields<> list;
    std::apply([&](auto const&... views) { (list.add(views), ...); }, all().views);
    for (int k = 0; k < 12; ++k) list.add(more.emplace_back(to_device(to_host(id))));
    return list;
  }

  void expect(std::vector<int> const& tags) const {
    Atoms const expected(tags);
    EXPECT_TRUE(holds(x, to_host(expected.x)));
    EXPECT_TRUE(holds(stress, to_host(expected.stress)));
    EXPECT_TRUE(holds(type, to_host(expected.type)));
    EXPECT_TRUE(holds(id, tags));
    for (auto const& copy : more) EXPECT_TRUE(holds(copy, tags));
  }

  int64_t n;
  Vector<int> id;
  Vector<double> x;
  Vector<short> stress;
  Vector<char> type;
  std::vector<Vector<int>> more;
};

TEST(Fields, OfAnyRankAndLayoutFollowTheirKeys) {
  auto const keys = random_items(30001, 0, 999);
  auto const order = stable_order(keys);
  Atoms typed(indices_below(30001)), listed(indices_below(30001)), back(keys);
  sort_by_key(Exec(), to_device(keys), typed.all());
  typed.expect(order);
  sort_by_key(Exec(), to_device(keys), listed.listed());
  listed.expect(order);
  scatter(Exec(), typed.all(), to_device(order), back.all());
  back.expect(indices_below(30001));
}

TEST(Fields, FoldColumnByColumn) {
  auto const force = to_device<double>({1, 2, 3, 4, 5, 6}), sum = filled(4, 0.5);
  auto const hits = filled(2, 0);
  using Pairs = Kokkos::View<double* [2], Kokkos::LayoutRight>;
  scatter(Exec(), fields(Pairs(force.data(), 3), filled(3, 1)), to_device<int>({1, 0, 1}),
          fields(Pairs(sum.data(), 2), hits), Sum{});
  EXPECT_TRUE(holds(sum, {3.5, 4.5, 6.5, 8.5}));
  EXPECT_TRUE(holds(hits, {1, 2}));
}

TEST(Fields, ThatDoNotMatchAreRefusedByName) {
  auto const a = filled(3, 1, "a"), b = filled(3, 2, "b"), few = filled(2, 3, "few");
  auto const order = to_device<int>({2, 1, 0});
  auto const refused = [&](auto const& in, auto const& out, char const* cause) {
    return throws([&] { gather(Exec(), in, order, out); }, {cause});
  };
  EXPECT_TRUE(refused(fields(a, b), fields(b, few), "output \"few\" has a length of 2"));
  EXPECT_TRUE(refused(fields(a, few), fields(a, b), "the highest allowed is 1"));
  EXPECT_TRUE(refused(fields(a, b), fields(b, b), "output \"b\" overlaps output \"b\""));
  EXPECT_TRUE(
      refused(Fields<>().add(a).add(b), Fields<>().add(a), "has 2 fields, but output has 1"));
  EXPECT_TRUE(refused(Fields<>().add(a), Fields<>().add(filled(3, 0.F)), "type of their items"));
  EXPECT_TRUE(refused(Fields<>().add(a), Fields<>().add(Vector<int const>(b)), "const items"));
  EXPECT_TRUE(holds(a, {1, 1, 1}));
  EXPECT_TRUE(holds(b, {2, 2, 2}));

  gather(Exec(), fields(a, b), order, fields(b, a));
  EXPECT_TRUE(holds(a, {2, 2, 2}));
  EXPECT_TRUE(holds(b, {1, 1, 1}));
}

}  // namespace Testing
