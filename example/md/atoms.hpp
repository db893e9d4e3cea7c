// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Upsweep_Pairs.hpp>

#include "vec3.hpp"
#include "vector.hpp"

namespace Md {

/// All that moves with an atom. Types count from 0.
struct Atom {
  Vec3 x, v;
  int64_t id;
  int type;
};

/// A rank's own atoms, and after them the ghosts, which have only positions and IDs. Copies are
/// shallow, so kernels capture it.
struct Atoms {
  KOKKOS_FUNCTION Atom get(int64_t i) const { return {x(i), v(i), id(i), type(i)}; }

  KOKKOS_FUNCTION void set(int64_t i, Atom const& atom) const {
    x(i) = atom.x, v(i) = atom.v, id(i) = atom.id, type(i) = atom.type;
  }

  auto fields() const { return Upsweep::fields(x, v, id, type); }

  /// Sets the counts, and makes room for them. The atoms keep their values.
  void resize(int64_t new_owned, int64_t new_ghosts = 0) {
    owned = new_owned, ghosts = new_ghosts;
    if (int64_t(x.size()) >= owned + ghosts) return;
    auto const room = std::size_t(with_spare(owned + ghosts));
    Kokkos::resize(x, room), Kokkos::resize(v, room);
    Kokkos::resize(id, room), Kokkos::resize(type, room);
  }

  int64_t owned = 0;
  int64_t ghosts = 0;
  Vector<Vec3> x{"positions", 0}, v{"velocities", 0};
  Vector<int64_t> id{"IDs", 0};
  Vector<int> type{"types", 0};
};

/// The atoms, on any ranks, and what all ranks know about them.
struct System {
  Upsweep::Box<3> box{.periodic = {true, true, true}};
  Vector<double> mass_of_type;
  Atoms atoms;
};

}  // namespace Md
