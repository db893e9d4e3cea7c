// SPDX-License-Identifier: BSD-3-Clause
// Runs every call over `Ranks` on SimGrid's SMPI, checks its results, and prints its simulated time
// as a line of CSV.

#include <cstdio>
#include <cstdlib>
#include <mpi/simulated/fat_tree.hpp>
#include <mpi/simulated/simulation.hpp>

namespace Simulated {
namespace {

int rank_count = 0;

struct Group {
  std::string_view name;
  void (*run)(Ranks const&);
};

std::vector<Group> groups{{"scans", run_scans}, {"runs", run_runs},   {"moves", run_moves},
                          {"halos", run_halos}, {"sorts", run_sorts}, {"splitters", run_splitters}};
simgrid::s4u::BarrierPtr barrier;
int finished_ranks = 0;
bool any_is_wrong = false;

void run_rank() {
  MPI_Init(nullptr, nullptr);
  {
    Ranks const ranks(Exec(), MPI_COMM_WORLD);
    for (Group const& group : groups) group.run(ranks);
  }
  MPI_Finalize();
  ++finished_ranks;
}

void simulate(simgrid::s4u::Engine const& engine) {
  auto const nodes = build_fat_tree();
  SMPI_init();
  SMPI_app_instance_register("Upsweep", nullptr, rank_count);
  barrier = simgrid::s4u::Barrier::create(rank_count);
  for (int rank = 0; rank < rank_count; ++rank) {
    auto const actor = simgrid::s4u::Actor::init("rank", nodes[rank]);
    actor->set_property("instance_id", "Upsweep");
    actor->set_property("rank", std::to_string(rank));
    actor->start(run_rank);
  }
  engine.run();
  barrier = nullptr;
  SMPI_finalize();
}

}  // namespace

void wait_for_all() { barrier->wait(); }

void measure(std::string const& name, std::function<void()> const& call,
             std::function<bool()> const& is_right) {
  wait_for_all();
  double const start = simgrid::s4u::Engine::get_clock();
  call();
  wait_for_all();
  double const seconds = simgrid::s4u::Engine::get_clock() - start;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    std::printf("%d,%s,%.1f\n", rank_count, name.c_str(), 1e6 * seconds);
    std::fflush(stdout);
  }
  if (is_right()) return;
  std::fprintf(stderr, "%s is wrong on rank %d of %d\n", name.c_str(), rank, rank_count);
  any_is_wrong = true;
}

}  // namespace Simulated

int main(int argc, char** argv) {
  using namespace Simulated;
  xbt_log_control_set("root.threshold:warning");
  simgrid::s4u::Engine const engine(&argc, argv);
  char* rest = nullptr;
  long const wanted = argc == 2 || argc == 3 ? std::strtol(argv[1], &rest, 10) : 0;
  std::string names;
  for (Group const& group : groups) names.append(" ").append(group.name);
  if (argc == 3) std::erase_if(groups, [&](Group const& group) { return group.name != argv[2]; });
  if (wanted < 2 || wanted > nodes_per_leaf * leaves || *rest != '\0' || groups.empty()) {
    std::fprintf(stderr, "usage: %s RANKS [GROUP]\nRANKS is from 2 to %d, and GROUP one of%s\n",
                 argv[0], nodes_per_leaf * leaves, names.c_str());
    return 2;
  }
  rank_count = int(wanted);
  Kokkos::ScopeGuard const kokkos(Kokkos::InitializationSettings().set_num_threads(1));
  simulate(engine);
  // After a deadlock SimGrid returns as usual, so only this count shows that a rank is stuck.
  return finished_ranks == rank_count && !any_is_wrong ? 0 : 1;
}
