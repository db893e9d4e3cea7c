#pragma once

#include "vec3.hpp"
#include "vector.hpp"

namespace Md {

/// All that moves with an atom.
struct Atom {
  Vec3 x, v;
  int64_t id;
};

/// A rank's own atoms, and after them the ghosts: copies of the atoms near its brick, without
/// velocities. Copies are shallow, so kernels capture it.
struct Atoms {
  using Matrix = Kokkos::View<double* [3], Kokkos::LayoutRight, Exec::memory_space>;

  KOKKOS_FUNCTION Atom get(int64_t i) const { return {x(i), v(i), id(i)}; }

  KOKKOS_FUNCTION void set(int64_t i, Atom const& atom) const {
    x(i) = atom.x;
    v(i) = atom.v;
    id(i) = atom.id;
  }

  /// So many positions from `first` on, as the matrix that Upsweep's spatial calls take.
  Matrix positions(int64_t first, int64_t n) const {
    return Matrix(reinterpret_cast<double*>(x.data() + first), n);
  }

  /// Sets the counts, and makes room for them. Own atoms that are still counted keep their values.
  void resize(int64_t new_owned, int64_t new_ghosts = 0);

  int64_t owned = 0;
  int64_t ghosts = 0;
  Vector<Vec3> x, v;
  Vector<int64_t> id;
};

}  // namespace Md
