// SPDX-License-Identifier: BSD-3-Clause
// Moving the arrays of atoms, beside one fused kernel, and the cost of having no workspace.

#include <Upsweep_Scan.hpp>
#include <Upsweep_Select.hpp>
#include <Upsweep_Sort.hpp>
#include <support/by_hand.hpp>
#include <support/sizes.hpp>

namespace Bench {

struct Atoms {
  using Points = Kokkos::View<double* [3], Kokkos::LayoutRight, Exec::memory_space>;

  explicit Atoms(int64_t n)
      : coordinates(small_items<double>(6 * n)),
        numbers(small_items<int>(3 * n)),
        x(coordinates.data(), n),
        v(coordinates.data() + 3 * n, n),
        id(numbers.data(), n),
        type(numbers.data() + n, n),
        mask(numbers.data() + 2 * n, n) {}

  auto fields() const { return Upsweep::fields(x, v, id, type, mask); }

  Vector<double> coordinates;
  Vector<int> numbers;
  Points x, v;
  Vector<int> id, type, mask;
};

/// Atoms change places within each 64.
Vector<int> local_order(int64_t n) {
  return tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return i ^ (scramble(i >> 6) & 63); });
}

void gather_fused(Atoms const& from, Vector<int> const& order, Atoms const& to) {
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(0, order.size()), KOKKOS_LAMBDA(int i) {
        int const j = order(i);
        for (int d = 0; d < 3; ++d) to.x(i, d) = from.x(j, d), to.v(i, d) = from.v(j, d);
        to.id(i) = from.id(j), to.type(i) = from.type(j), to.mask(i) = from.mask(j);
      });
}

void gather(Race& race, int64_t n) {
  Atoms const from(n), to(n);
  auto const order = local_order(n);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep",
             [&] { Upsweep::gather(ws, from.fields(), order, to.fields(), Upsweep::deferred); });
  race.enter("checked", [&] { Upsweep::gather(ws, from.fields(), order, to.fields()); });
  race.enter(
      "one kernel", [&] { gather_fused(from, order, to); }, within(1.1));
  race.enter_copy(124 * n);
  run_agreeing(race, to.coordinates, to.numbers);
}

/// The order undoes itself, so a second call must restore the atoms.
void gather_in_place(Race& race, int64_t n) {
  Atoms const atoms(n), first(n), moved(n);
  auto const order = local_order(n);
  Upsweep::Workspace const ws{Exec()};
  auto const call = [&] {
    Upsweep::gather(ws, atoms.fields(), order, atoms.fields(), Upsweep::deferred);
  };
  auto const same = [&](Atoms const& other) {
    return digest(atoms.coordinates) == digest(other.coordinates) &&
           digest(atoms.numbers) == digest(other.numbers);
  };
  gather_fused(first, order, moved);
  race.enter("Upsweep", call);
  race.enter_unverified(
      "one kernel", [&] { gather_fused(first, order, moved); }, within(2));
  race.run([&] { return same(moved) && (call(), same(first)); });
}

struct IsPositive {
  KOKKOS_FUNCTION bool operator()(int x) const { return x > 0; }
};

/// `call(where, in, out)` is timed after a fence, which is when a pool may give its memory back.
template <class Call>
void without_workspace(Race& race, int64_t n, Call const& call) {
  auto const in = small_items<int>(n);
  Vector<int> const out("out", n);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { call(Exec(), in, out); });
  race.enter(
      "with one", [&] { call(ws, in, out); }, Target{1, false, 10});
  run_agreeing(race, out);
}

void add_cases() {
  for (Shape shape : rank_sizes) {
    int64_t const n = shape.items;
    std::string const size = ", " + std::to_string(n);
    add_case("gather of five fields" + size, [=](Race& race) { gather(race, n); });
    add_case("gather of five fields in place" + size,
             [=](Race& race) { gather_in_place(race, n); });
    add_case("scan with no workspace" + size, [=](Race& race) {
      without_workspace(race, n, [](auto const&... x) { Upsweep::inclusive_scan(x...); });
    });
    add_case("select with no workspace" + size, [=](Race& race) {
      without_workspace(race, n, [](auto const&... x) { Upsweep::select(x..., IsPositive{}); });
    });
  }
}

}  // namespace Bench
