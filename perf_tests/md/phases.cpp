// SPDX-License-Identifier: BSD-3-Clause
#include "melt.hpp"
#include "usual.hpp"

namespace Bench {

void copy_atoms(Atoms const& from, Atoms& to) {
  to.resize(from.owned);
  Kokkos::parallel_for(
      from.owned, KOKKOS_LAMBDA(int i) { to.set(i, from.get(i)); });
}

/// A hash of the atoms and ghosts, and of their cells.
std::uint64_t fingerprint(Atoms const& atoms, Md::Grid const& grid) {
  std::uint64_t hash = 0;
  Kokkos::parallel_reduce(
      atoms.owned + atoms.ghosts,
      KOKKOS_LAMBDA(int i, std::uint64_t& sum) {
        sum += scramble(atoms.id(i) << 32 | grid.cell_of(atoms.x(i), i < atoms.owned));
      },
      hash);
  return hash;
}

bool are_in_order_of(Md::Grid const& grid, Atoms const& atoms) {
  return all_of(
      atoms.owned - 1, KOKKOS_LAMBDA(int64_t i) {
        return grid.cell_of(atoms.x(i), true) <= grid.cell_of(atoms.x(i + 1), true);
      });
}

/// Upsweep has cells of its own, and the inner atoms are in their order apart from the others.
bool are_in_upsweeps_order(Simulation const& md) {
  int64_t const n = md.atoms.owned, inner = md.distribution.inner;
  Vector<int> const order("order", n), places("places", n);
  Upsweep::sort_by_cell(md.process.local, Md::part(md.atoms.x, 0, n), md.distribution.parts.brick(),
                        md.distribution.width, order);
  Kokkos::parallel_for(
      n, KOKKOS_LAMBDA(int k) { places(order(k)) = k; });
  return all_of(
      n - 1, KOKKOS_LAMBDA(int64_t i) { return places(i) < places(i + 1) || i + 1 == inner; });
}

void redistribution(Race& race, int cells) {
  // The crystal has melted, and a rebuild is due.
  Simulation md = melt(race, cells, 39);
  Atoms start;
  copy_atoms(md.atoms, start);
  Md::Usual usual(md, false), tuned(md, true);
  md.redistribute();
  std::uint64_t const expected = fingerprint(md.atoms, usual.grid);

  race.prepare = [&] { copy_atoms(start, md.atoms); };
  race.enter("Upsweep", [&] { md.redistribute(); });
  race.enter(
      "the usual way", [&] { usual.redistribute(md.atoms); }, faster_by(2));
  race.enter("the usual way, tuned", [&] { tuned.redistribute(md.atoms); });
  race.run([&] {
    return fingerprint(md.atoms, usual.grid) == expected &&
           (are_in_order_of(usual.grid, md.atoms) || are_in_upsweeps_order(md));
  });
}

/// The most that Views and Upsweep's scratch hold at once during a short run.
double peak_megabytes(Race& race, int cells) {
  namespace Tools = Kokkos::Tools::Experimental;
  static int64_t live = 0;
  static int64_t peak = 0;
  live = peak = 0;
  Tools::set_allocate_data_callback([](auto, char const*, void const*, std::uint64_t bytes) {
    peak = std::max(peak, live += int64_t(bytes));
  });
  Tools::set_deallocate_data_callback(
      [](auto, char const*, void const*, std::uint64_t bytes) { live -= int64_t(bytes); });
  melt(race, cells, 2, 1);
  Tools::set_callbacks({});
  return race.largest(double(peak) / 1e6);
}

/// 56 cells along a side hold 9.99 times the atoms of 26.
void ten_times_the_atoms(Race& race, int scale) {
  double const large_memory = peak_megabytes(race, 56 * scale);
  double const small_memory = 10 * peak_megabytes(race, 26 * scale);
  Simulation large = melt(race, 56 * scale, 0, 1);
  Simulation small = melt(race, 26 * scale, 0, 1);
  if (large.process.is_first()) {
    double const ratio = large_memory / small_memory;
    std::printf("| peak memory, in MB | %.1f | a tenth, ten times | %.1f | %.3f | 1.1 %s |\n",
                large_memory, small_memory, ratio, ratio <= 1.1 ? "met" : "MISSED");
  }
  race.enter("Upsweep", [&] { large.advance(); });
  race.enter(
      "a tenth, ten times",
      [&] {
        small.advance();
        // A crystal is quicker to search than a liquid, so neither run may get ahead.
        small.settings.timestep = 0;
        for (int k = 1; k < 10; ++k) small.advance();
        small.settings.timestep = large.settings.timestep;
      },
      within(1.1));
  race.run(
      [&] { return std::abs(large.thermo().total_energy - small.thermo().total_energy) < 0.01; });
}

/// The steps from one rebuild to the next. The atoms stand still, so that their lists stay valid.
void between_rebuilds(Race& race, int cells) {
  constexpr int steps = 19;
  Simulation md = melt(race, cells, 100);
  md.settings.timestep = 0;
  md.settings.rebuild_every = INT_MAX;
  Md::Thermo const expected = md.thermo();
  race.enter("Upsweep", [&] {
    for (int k = 0; k < steps; ++k) md.advance();
  });
#ifdef KOKKOS_ENABLE_CUDA
  // Each rebuild changes the counts, so the time includes a new capture. Messages cannot be
  // captured.
  if (md.process.ranks.size() == 1) {
    race.enter("a CUDA graph", [&] {
      cudaStream_t const stream = Exec().cuda_stream();
      cudaGraph_t graph = nullptr;
      cudaGraphExec_t ready = nullptr;
      cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
      md.advance();
      cudaStreamEndCapture(stream, &graph);
      cudaGraphInstantiate(&ready, graph, 0);
      for (int k = 0; k < steps; ++k) {
        if (cudaGraphLaunch(ready, stream) != cudaSuccess) throw std::runtime_error("no graph");
      }
      cudaGraphExecDestroy(ready);
      cudaGraphDestroy(graph);
    });
  }
#endif
  race.run([&] { return md.thermo() == expected; });
}

void add_cases() {
  constexpr int cells = on_gpu ? 100 : 40;
  constexpr int scale = on_gpu ? 4 : 1;
  for (int along : {20, 40, 100}) {
    if (along > cells) break;
    add_case("migration, sort and ghosts" + of_atoms(along),
             [=](Race& race) { redistribution(race, along); });
    add_case("19 steps between rebuilds" + of_atoms(along),
             [=](Race& race) { between_rebuilds(race, along); });
  }
  add_pair_cases();
  add_case("a step with a rebuild" + of_atoms(56 * scale),
           [=](Race& race) { ten_times_the_atoms(race, scale); });
}

}  // namespace Bench
