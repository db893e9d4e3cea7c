// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_OneToMany.hpp>
#include <support/rows.hpp>

namespace Testing {

using namespace Upsweep;

/// Row `r` lists the divisors of `r`, largest first, times a factor.
struct Divisors {
  int64_t factor;

  KOKKOS_FUNCTION void operator()(int64_t r, RowWriter<int>& add) const {
    for (int64_t d = r; d > 0; --d) {
      if (r % d == 0) add(d * factor);
    }
  }
};

TEST(BuildRows, KeepsTheFunctorsOrder) {
  OneToMany<int> rows;
  EXPECT_EQ(parts_of(build_rows(Exec(), 5, Divisors{1}, rows)), (Parts{5, 8, true}));
  Lists const expected{{}, {1}, {2, 1}, {3, 1}, {4, 2, 1}};
  EXPECT_EQ(lists_of(rows), expected);
  EXPECT_TRUE(
      throws([&] { build_rows(Exec(), 5, Divisors{1 << 30}, rows); }, {"build_rows", "Index"}));
  EXPECT_EQ(lists_of(rows), expected);
  build_rows(Exec(), 0, Divisors{1}, rows);
  EXPECT_EQ(lists_of(rows), Lists());

  OneToMany<int> lent(filled<int64_t>(5, 0), filled(4, 0));
  EXPECT_EQ(parts_of(build_rows(Exec(), 5, Divisors{1}, lent, what_fits)), (Parts{5, 8, false}));
  EXPECT_EQ(lists_of(lent), (Lists{{}, {1}, {2, 1}, {3}}));
}

/// The same rows as `Divisors`. What it does not keep would be too large.
struct DivisorsWithoutBranches {
  KOKKOS_FUNCTION void operator()(int64_t r, RowWriter<int>& add) const {
    for (int64_t d = r + 1; d > 0; --d) add(r % d == 0 ? d : INT64_MAX, r > 0 && r % d == 0);
    add(-1, false);
  }
};

TEST(BuildRows, AnItemThatIsNotKeptLeavesNoTrace) {
  OneToMany<int> expected, rows;
  build_rows(Exec(), 1003, Divisors{1}, expected);
  for (int length : {0, 4, 100}) {
    build_rows(Exec(), 1003, DivisorsWithoutBranches{}, rows, padded_to(length));
    EXPECT_EQ(lists_of(rows), lists_of(expected));
  }
}

TEST(BuildRows, AnyPaddingGivesTheSameRows) {
  Workspace const ws{Exec()};
  OneToMany<int> plain, padded;
  Parts const needed = parts_of(build_rows(ws, 1003, Divisors{1}, plain));
  for (int length : {0, 1, 4, 31, 32, 100}) {
    EXPECT_EQ(parts_of(build_rows(ws, 1003, Divisors{2}, padded, padded_to(length))), needed);
    build_rows(ws, 1003, Divisors{1}, padded, padded_to(length));
    EXPECT_EQ(lists_of(padded), lists_of(plain)) << length;
  }
  build_rows(ws, 0, Divisors{1}, padded, padded_to(4));
  EXPECT_EQ(lists_of(padded), Lists());
}

TEST(BuildRows, PaddedRowsAreCutOffWhereTheStorageEnds) {
  for (int length : {1, 3}) {
    auto const content = filled(5, 77);
    OneToMany<int> lent(filled<int64_t>(6, 0), slice(content, 0, 4));
    EXPECT_EQ(parts_of(build_rows(Exec(), 5, Divisors{1}, lent, padded_to(length), what_fits)),
              (Parts{5, 8, false}));
    EXPECT_EQ(lists_of(lent), (Lists{{}, {1}, {2, 1}, {3}, {}}));
    EXPECT_EQ(to_host(content).back(), 77);
  }
}

struct CountedDivisors {
  Vector<int> runs;

  KOKKOS_FUNCTION void operator()(int64_t r, RowWriter<int>& add) const {
    ++runs(r);
    Divisors{1}(r, add);
  }
};

TEST(BuildRows, OnlyRowsLongerThanThePaddingRunTwice) {
  auto const runs = filled(7, 0);
  OneToMany<int> rows;
  build_rows(Exec(), 7, CountedDivisors{runs}, rows, padded_to(2));
  EXPECT_TRUE(holds(runs, {1, 1, 1, 1, 2, 1, 2}));
}

TEST(BuildRows, BadPaddingThrows) {
  OneToMany<int> rows;
  for (int64_t length : {int64_t(-1), INT64_MAX / 4}) {
    EXPECT_TRUE(throws([&] { build_rows(Exec(), 5, Divisors{1}, rows, padded_to(length)); },
                       {"build_rows", "cannot be padded"}));
  }
}

}  // namespace Testing
