// SPDX-License-Identifier: BSD-3-Clause
#include "dump.hpp"

#include <algorithm>
#include <ostream>

namespace Md {

std::vector<Atom> collect(Process const& process, Atoms const& atoms) {
  auto const plan = Upsweep::plan_migration(process.ranks, Vector<int>("zeros", atoms.owned));
  Vector<Atom> const arrived("all atoms", plan.size());
  auto const get = KOKKOS_LAMBDA(int64_t i) { return atoms.get(i); };
  Upsweep::migrate(process.ranks, plan, Upsweep::generate(atoms.owned, get), arrived);

  auto const on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), arrived);
  std::vector<Atom> all(on_host.data(), on_host.data() + on_host.size());
  std::ranges::sort(all, {}, &Atom::id);
  return all;
}

void write_frame(std::ostream& out, int step, Upsweep::Box<3> const& box,
                 std::vector<Atom> const& atoms) {
  out.precision(17);
  out << "ITEM: TIMESTEP\n" << step << "\nITEM: NUMBER OF ATOMS\n" << atoms.size() << '\n';
  // The format gives the bounds of a tilted box's corners.
  auto const [xy, xz, yz] = box.tilt;
  bool const is_tilted = xy != 0 || xz != 0 || yz != 0;
  Vec3 const low = box.low + Vec3{std::min({0., xy, xz, xy + xz}), std::min(0., yz), 0};
  Vec3 const high = box.high + Vec3{std::max({0., xy, xz, xy + xz}), std::max(0., yz), 0};
  out << "ITEM: BOX BOUNDS " << (is_tilted ? "xy xz yz " : "") << "pp pp pp\n";
  for (int axis = 0; axis < 3; ++axis) {
    out << low[axis] << ' ' << high[axis];
    if (is_tilted) out << ' ' << box.tilt[axis];
    out << '\n';
  }
  out << "ITEM: ATOMS id type x y z vx vy vz\n";
  for (Atom const& atom : atoms) {
    out << atom.id << ' ' << atom.type + 1;
    for (Vec3 const& u : {atom.x, atom.v}) out << ' ' << u[0] << ' ' << u[1] << ' ' << u[2];
    out << '\n';
  }
}

}  // namespace Md
