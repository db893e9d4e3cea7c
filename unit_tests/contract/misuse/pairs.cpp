// SPDX-License-Identifier: BSD-3-Clause
// Misuses of the search for pairs.

#include <contract/misuse/props.hpp>

namespace Misuse {

struct GivesFloat {
  float operator()(int, int) const;
};

void of_pairs(Kokkos::View<double* [3]> const& x, Box<3> const& box, OneToMany<int>& rows) {
  // error: a Box has 2 or 3 dimensions
  (void)sizeof(Box<4>);
  // error: the positions must be of float or double
  find_pairs(exec, matrix, box, 1, rows);
  // error: the positions are followed by a Box
  find_pairs(exec, x, 1, box, rows);
  // error: a position must have a coordinate for each
  sort_by_cell(exec, view<Kokkos::Array<float, 2>*>(), box, 1, ints);
  // error: padded_rows(counts, table) needs
  find_pairs(exec, x, box, 1, padded_rows(matrix, ints));
  // error: newton needs half
  find_pairs(exec, x, box, 1, rows, newton);
  // error: keep(f) needs
  find_pairs(exec, x, box, 1, rows, keep(TakesNothing{}));
  // error: store(f) needs
  find_pairs(exec, x, box, 1, rows, store(GivesFloat{}));
  // error: shifts(out) needs
  find_pairs(exec, x, box, 1, rows, shifts(ints));
}

}  // namespace Misuse
