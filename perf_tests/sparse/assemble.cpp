// SPDX-License-Identifier: BSD-3-Clause
#include <KokkosSparse_coo2crs.hpp>
#include <Upsweep_Sparse.hpp>
#include <support/data.hpp>

namespace Bench {

using Matrix = KokkosSparse::CrsMatrix<double, int, Exec::device_type>;

/// Of `layers` of `side` by `side` cubic elements, each with eight nodes.
struct Triplets {
  int side, layers;
  int nodes = (side + 1) * (side + 1) * (layers + 1);
  int64_t n = 64LL * side * side * layers;
  Vector<int> rows = tabulate<int>(n, NodeOf{side, 8});
  Vector<int> columns = tabulate<int>(n, NodeOf{side, 1});
  Vector<double> values = small_items<double>(n);

  struct NodeOf {
    int side, period;

    KOKKOS_FUNCTION int64_t operator()(int64_t t) const {
      int64_t const e = t / 64;
      int64_t const corner = t / period % 8;
      return ((e / side / side + corner / 4) * (side + 1) + e / side % side + corner / 2 % 2) *
                 (side + 1) +
             e % side + corner % 2;
    }
  };
};

/// Does not depend on the order within a row, which the peer leaves open.
template <class AnyMatrix>
std::uint64_t digest_of(AnyMatrix const& matrix) {
  int const nodes = matrix.numRows();
  std::uint64_t sum = 0;
  Kokkos::parallel_reduce(
      Range(0, nodes),
      KOKKOS_LAMBDA(int64_t r, std::uint64_t & partial) {
        for (auto k = matrix.graph.row_map(r); k < matrix.graph.row_map(r + 1); ++k) {
          partial +=
              scramble((r * nodes + matrix.graph.entries(k)) * 64 + int64_t(matrix.values(k)));
        }
      },
      sum);
  return sum;
}

void assemble(Race& race, Triplets const& t) {
  int const nodes = t.nodes;
  Upsweep::Workspace const ws{Exec()};
  Matrix ours;
  decltype(KokkosSparse::coo2crs(nodes, nodes, t.rows, t.columns, t.values)) theirs;
  race.enter("Upsweep",
             [&] { Upsweep::assemble(ws, t.rows, t.columns, t.values, nodes, nodes, ours); });
  race.enter(
      "coo2crs", [&] { theirs = KokkosSparse::coo2crs(nodes, nodes, t.rows, t.columns, t.values); },
      faster_by(5));
  race.run([&] { return theirs.nnz() == 0 || digest_of(theirs) == digest_of(ours); });
}

void reassemble(Race& race, Triplets const& t) {
  int const nodes = t.nodes;
  Upsweep::Workspace const ws{Exec()};
  Matrix first, again;
  Upsweep::AssemblyPlan plan;
  Upsweep::assemble(ws, t.rows, t.columns, t.values, nodes, nodes, again, plan);
  std::uint64_t const expected = digest_of(again);
  Kokkos::deep_copy(again.values, 77);
  race.enter("Upsweep", [&] { Upsweep::reassemble(ws, plan, t.values, again); });
  race.enter_unverified(
      "assemble", [&] { Upsweep::assemble(ws, t.rows, t.columns, t.values, nodes, nodes, first); },
      faster_by(3));
  race.run([&] { return digest_of(again) == expected; });
}

void add_cases() {
  for (int layers = 1, power = 4; layers <= (on_gpu ? 100 : 10); layers *= 10, ++power) {
    std::string const size = " 10^" + std::to_string(power) + " elements";
    add_case("assemble" + size, [=](Race& race) { assemble(race, {100, layers}); });
    if (layers < (on_gpu ? 100 : 10)) continue;
    add_case("reassemble" + size, [=](Race& race) { reassemble(race, {100, layers}); });
  }
  // These sizes count triplets.
  add_small_sizes("assemble", [](Race& race) { assemble(race, {16, int(race.size >> 14)}); });
  add_small_sizes("reassemble", [](Race& race) { reassemble(race, {16, int(race.size >> 14)}); });
}

}  // namespace Bench
