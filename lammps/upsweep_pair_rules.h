// SPDX-License-Identifier: BSD-3-Clause
// Which pairs LAMMPS lists, and how it marks those within a molecule, as `keep` and `store` take
// them.

#pragma once

#include "kokkos_type.h"

namespace LAMMPS_NS {

/// The atoms that are one, two or three bonds away from each atom.
struct SpecialBonds {
  /// What LAMMPS does with the pairs of each of those levels.
  enum Treatment { dropped, ordinary, marked };

  DAT::t_x_array_const x;
  DAT::t_tagint_1d_const ids;
  DAT::t_tagint_2d_const partners;
  /// Where each level ends in an atom's `partners`.
  DAT::t_int_2d_const ends;
  /// By level. Level 0 is for atoms that are no partners.
  int treatments[4];
  /// Half of the box along a periodic axis, and otherwise endless.
  double nearest_image[3];

  KOKKOS_FUNCTION int level_of(int i, int j) const {
    if (partners.data() == nullptr) return 0;
    tagint const id = ids(j);
    int const count = ends(i, 2);
    int k = 0;
    while (k < count && partners(i, k) != id) ++k;
    if (k == count) return 0;
    // The other images of a partner are not bonded to this atom.
    for (int axis = 0; axis < 3; ++axis) {
      if (Kokkos::abs(x(i, axis) - x(j, axis)) > nearest_image[axis]) return 0;
    }
    return 1 + int(k >= ends(i, 0)) + int(k >= ends(i, 1));
  }
};

struct IsListed {
  DAT::t_int_1d_const types;
  DAT::t_xfloat_2d_const squared_reach;
  SpecialBonds bonds;

  KOKKOS_FUNCTION bool operator()(int i, int j, double r2) const {
    return r2 <= squared_reach(types(i), types(j)) &&
           bonds.treatments[bonds.level_of(i, j)] != SpecialBonds::dropped;
  }
};

struct MarkedIndex {
  SpecialBonds bonds;

  /// Pair styles read the level from the two highest bits.
  KOKKOS_FUNCTION int operator()(int i, int j) const {
    int const level = bonds.level_of(i, j);
    return bonds.treatments[level] == SpecialBonds::marked ? j | level << SBBITS : j;
  }
};

}  // namespace LAMMPS_NS
