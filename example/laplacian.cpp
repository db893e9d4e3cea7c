// SPDX-License-Identifier: BSD-3-Clause
// Solves -div grad u = 2 pi^2 sin(pi x) sin(pi y) on the unit square, with u = 0 on its edge, by
// bilinear finite elements and conjugate gradients. The exact solution is sin(pi x) sin(pi y).

#include <KokkosSparse_spmv.hpp>
#include <Upsweep_Scan.hpp>
#include <Upsweep_Sparse.hpp>
#include <cstdio>

using Exec = Kokkos::DefaultExecutionSpace;
using Matrix = KokkosSparse::CrsMatrix<double, int, Exec::device_type>;
using Vector = Kokkos::View<double*, Kokkos::LayoutLeft, Exec::device_type>;
using Workspace = Upsweep::Workspace<Exec>;
using std::int64_t;

constexpr int side = 64;  // in elements
constexpr int unknowns = (side - 1) * (side - 1);
constexpr double h = 1. / side;
constexpr double pi = Kokkos::numbers::pi;

/// The unknown at a corner of an element. On the edge it is -1, and the triplet is dropped.
KOKKOS_INLINE_FUNCTION int unknown_at(int64_t element, int64_t corner) {
  int const x = int(element % side + corner % 2);
  int const y = int(element / side + corner / 2);
  return x % side == 0 || y % side == 0 ? -1 : (y - 1) * (side - 1) + x - 1;
}

KOKKOS_INLINE_FUNCTION double exact(int64_t unknown) {
  int const x = int(unknown % (side - 1)) + 1;
  int const y = int(unknown / (side - 1)) + 1;
  return Kokkos::sin(pi * h * x) * Kokkos::sin(pi * h * y);
}

/// Each element gives a triplet for each pair of its corners.
Matrix stiffness(Workspace const& ws) {
  auto const row = KOKKOS_LAMBDA(int64_t t) { return unknown_at(t / 16, t / 4 % 4); };
  auto const column = KOKKOS_LAMBDA(int64_t t) { return unknown_at(t / 16, t % 4); };
  auto const value = KOKKOS_LAMBDA(int64_t t) {
    int64_t const apart = (t / 4 ^ t) % 4;
    return (apart == 0 ? 4 : apart == 3 ? -2 : -1) / 6.;
  };
  constexpr int triplets = 16 * side * side;
  Matrix matrix;
  Upsweep::assemble(ws, Upsweep::generate(triplets, row), Upsweep::generate(triplets, column),
                    Upsweep::generate(triplets, value), unknowns, unknowns, matrix,
                    Upsweep::drop_negative);
  return matrix;
}

double dot(Workspace const& ws, Vector const& a, Vector const& b) {
  return Upsweep::reduce(ws, Upsweep::generate(
                                 unknowns, KOKKOS_LAMBDA(int64_t i) { return a(i) * b(i); }));
}

/// y = a x + b y
void update(double a, Vector const& x, double b, Vector const& y) {
  Kokkos::parallel_for(
      unknowns, KOKKOS_LAMBDA(int i) { y(i) = a * x(i) + b * y(i); });
}

bool run() {
  Workspace const ws;
  Matrix const matrix = stiffness(ws);
  Vector const u("u", unknowns), residual("residual", unknowns), p("p", unknowns), q("q", unknowns);
  // The load is an eigenvector, so from zero the solver would be done in one step.
  Kokkos::parallel_for(
      unknowns, KOKKOS_LAMBDA(int i) {
        u(i) = i % 3;
        residual(i) = 2 * pi * pi * h * h * exact(i);
      });
  KokkosSparse::spmv("N", -1., matrix, u, 1., residual);

  int steps = 0;
  double norm = dot(ws, residual, residual);
  for (double before = norm; norm > 1e-24 && steps < unknowns; ++steps) {
    update(1, residual, norm / before, p);
    KokkosSparse::spmv("N", 1., matrix, p, 0., q);
    double const step = norm / dot(ws, p, q);
    update(step, p, 1, u);
    update(-step, q, 1, residual);
    before = std::exchange(norm, dot(ws, residual, residual));
  }

  auto const error_at = KOKKOS_LAMBDA(int64_t i) { return Kokkos::abs(u(i) - exact(i)); };
  double const error = Upsweep::reduce(ws, Upsweep::generate(unknowns, error_at), Upsweep::Max{});
  std::printf("%d entries, %d steps, largest error %.2e\n", int(matrix.nnz()), steps, error);
  return error < 3 * h * h;  // the elements' own error is pi^2 h^2 / 4
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return run() ? 0 : 1;
}
