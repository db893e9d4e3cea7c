#include "thermo.hpp"

namespace Md {
namespace {

template <class Terms>
double sum(Process const& process, Terms const& terms) {
  return Upsweep::reduce(process.ranks, terms, Upsweep::reproducible);
}

int64_t sum_of_counts(Process const& process, int64_t count) {
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_SUM, process.comm);
  return count;
}

}  // namespace

int64_t count_atoms(Process const& process, Atoms const& atoms) {
  return sum_of_counts(process, atoms.owned);
}

Vec3 momentum(Process const& process, Atoms const& atoms) {
  Vec3 result;
  for (int axis = 0; axis < 3; ++axis) {
    auto const of_atom = KOKKOS_LAMBDA(int64_t i) { return atoms.v(i)[axis]; };
    result[axis] = sum(process, Upsweep::generate(atoms.owned, of_atom));
  }
  return result;
}

double kinetic_energy(Process const& process, Atoms const& atoms) {
  auto const of_atom = KOKKOS_LAMBDA(int64_t i) { return squared(atoms.v(i)) / 2; };
  return sum(process, Upsweep::generate(atoms.owned, of_atom));
}

Thermo measure(Process const& process, Settings const& settings, Atoms const& atoms,
               Rows const& neighbours, Forces const& forces) {
  int64_t const count = count_atoms(process, atoms);
  double const kinetic = kinetic_energy(process, atoms);
  double const pair = sum(process, part(forces.energy, 0, atoms.owned));
  double const virial = sum(process, part(forces.virial, 0, atoms.owned));
  return {.atoms = count,
          .pairs = sum_of_counts(process, int64_t(neighbours.content().size())) /
                   (settings.half ? 1 : 2),
          .temperature = temperature(kinetic, count),
          .pair_energy = pair / double(count),
          .total_energy = (pair + kinetic) / double(count),
          .pressure = (2 * kinetic + virial) / (3 * std::pow(settings.box_side(), 3))};
}

}  // namespace Md
