// SPDX-License-Identifier: BSD-3-Clause
// A program can name, without `Impl`, every type that its functions and members need.

#include <Upsweep.hpp>
#include <support/views.hpp>

namespace Testing::PublicTypes {

using Member = Kokkos::TeamPolicy<Exec>::member_type;

KOKKOS_INLINE_FUNCTION int sum_of(Upsweep::Lanes<Member> const& lanes,
                                  Upsweep::RowView<int> const& row) {
  return Upsweep::reduce(lanes, Upsweep::generate(row.size(), [&](int64_t k) { return row[k]; }));
}

struct SumRows {
  Upsweep::OneToMany<int> rows;
  Vector<int> sums;

  KOKKOS_FUNCTION void operator()(Member const& team) const {
    Upsweep::OneToMany<int>::row_type const row = rows.row(team.league_rank());
    sums(team.league_rank()) = sum_of(Upsweep::lanes(team), row);
  }
};

TEST(PublicTypes, AFunctionTakesARowAndLanes) {
  SumRows const sum{Upsweep::group_by_key(Exec(), to_device<int>({2, 0, 2, 0, 2}), 3),
                    filled(3, -1)};
  Kokkos::parallel_for(Kokkos::TeamPolicy<Exec>(3, 1), sum);
  EXPECT_TRUE(holds(sum.sums, {4, 0, 6}));
}

struct Square {
  KOKKOS_FUNCTION int operator()(int64_t i) const { return int(i * i); }
};

struct WriteNegated {
  int* out;
  KOKKOS_FUNCTION void operator()(int64_t i, int value) const { out[i] = -value; }
};

TEST(PublicTypes, AClassKeepsASourceAndASink) {
  struct Stage {
    Upsweep::Generated<Square> in;
    Upsweep::Sink<WriteNegated> out;
  };
  auto const results = filled(4, 7);
  Stage const stage{Upsweep::generate(4, Square{}), Upsweep::sink(WriteNegated{results.data()})};
  Upsweep::inclusive_scan(Exec(), stage.in, stage.out);
  EXPECT_TRUE(holds(results, {0, -1, -5, -14}));
}

TEST(PublicTypes, AFunctionTakesEitherBuffer) {
  auto const slots = [](Upsweep::KeyLists<int> const& lists) {
    return lists.num_lists() * lists.capacity();
  };
  EXPECT_EQ(slots(Upsweep::EraseBuffer<int>(Exec(), 2, 5)), 10);
  EXPECT_EQ(slots(Upsweep::InsertBuffer<int, double>(Exec(), 3, 4)), 12);
}

}  // namespace Testing::PublicTypes
