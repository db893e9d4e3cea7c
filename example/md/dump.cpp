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

void write_frame(std::ostream& out, int step, double box_side, std::vector<Atom> const& atoms) {
  out.precision(17);
  out << "ITEM: TIMESTEP\n" << step << "\nITEM: NUMBER OF ATOMS\n" << atoms.size() << '\n';
  out << "ITEM: BOX BOUNDS pp pp pp\n";
  for (int axis = 0; axis < 3; ++axis) out << "0 " << box_side << '\n';
  out << "ITEM: ATOMS id type x y z vx vy vz\n";
  for (Atom const& atom : atoms) {
    out << atom.id << " 1";
    for (double x : atom.x.axes) out << ' ' << x;
    for (double v : atom.v.axes) out << ' ' << v;
    out << '\n';
  }
}

}  // namespace Md
