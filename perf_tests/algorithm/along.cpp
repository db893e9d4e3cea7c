// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Segmented.hpp>
#include <support/data.hpp>

namespace Bench {

using Matrix = Kokkos::View<int**, Kokkos::LayoutStride, Exec::memory_space>;

/// A row-major matrix whose rows are `pitch` apart.
struct Shape {
  int64_t rows, columns, pitch;

  Matrix view(Vector<int> const& items) const {
    return Matrix(items.data(), Kokkos::LayoutStride(rows, pitch, columns, 1));
  }
};

void along(Race& race, Shape shape, int axis, bool scan, Target target) {
  int64_t const n = shape.rows * shape.columns;
  int64_t const length = axis == 0 ? shape.rows : shape.columns;
  auto const items = small_items<int>(shape.rows * shape.pitch);
  Vector<int> const results("results", items.size());
  Vector<int> const sums("sums", n / length);
  Matrix const in = shape.view(items);
  Matrix const out = shape.view(results);
  Upsweep::Workspace const ws{Exec()};
  // The reduction is checked against this scan, which the scan's own case checks.
  Upsweep::inclusive_scan(ws, in, out, Upsweep::along(axis));
  race.enter("Upsweep", [&] {
    scan ? Upsweep::inclusive_scan(ws, in, out, Upsweep::along(axis))
         : Upsweep::segmented_reduce(ws, in, sums, Upsweep::along(axis));
  });
  race.enter_copy(4 * (scan ? 2 * n : n + n / length), target);
  auto const scan_is_right = KOKKOS_LAMBDA(int64_t i) {
    int64_t const r = i / shape.columns;
    int64_t const c = i % shape.columns;
    int const before = (axis == 0 ? r : c) == 0 ? 0 : out(r - 1 + axis, c - axis);
    return out(r, c) == before + in(r, c);
  };
  auto const sum_is_right = KOKKOS_LAMBDA(int64_t line) {
    return sums(line) == (axis == 0 ? out(length - 1, line) : out(line, length - 1));
  };
  race.run([&] {
    return scan ? spoil(all_of(n, scan_is_right), results)
                : spoil(all_of(n / length, sum_is_right), sums);
  });
}

void add_matrix(std::string const& name, Shape shape, Target target) {
  for (int axis : {0, 1}) {
    for (bool scan : {true, false}) {
      add_case((scan ? "scan along " : "reduce along ") + std::to_string(axis) + " of " + name,
               [=](Race& race) { along(race, shape, axis, scan, target); });
    }
  }
}

void add_cases() {
  constexpr int64_t side = on_gpu ? 1 << 14 : 1 << 13;
  constexpr int64_t quarter = side * side / 4;
  constexpr Target target = within(on_gpu ? 1.7 : 2);
  add_matrix("n/4 x 4", {quarter, 4, 4}, target);
  add_matrix("a square", {side, side, side}, target);
  add_matrix("4 x n/4", {4, quarter, quarter}, target);
  add_matrix("rows of 37 at pitch 40", {quarter / 10, 37, 40}, {});
  for (bool scan : {true, false}) {
    add_small_sizes(std::string(scan ? "scan" : "reduce") + " along 0 of n x 3", [=](Race& race) {
      along(race, {race.size, 3, 3}, 0, scan, {});
    });
  }
}

}  // namespace Bench
