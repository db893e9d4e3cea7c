// SPDX-License-Identifier: BSD-3-Clause
#include <mpi.h>

#include <mpi/simulated/fat_tree.hpp>

namespace Simulated {

namespace s4u = simgrid::s4u;

std::vector<s4u::Host*> build_fat_tree() {
  smpi_init_options();
  for (char const* setting : {
           // Only messages take time, so this machine's speed and load change nothing.
           "smpi/simulate-computation:no",
           "smpi/host-speed:1Gf",
           // Messages share links fairly. SimGrid's default corrections are for TCP on Ethernet.
           "network/model:CM02",
           "network/TCP-gamma:0",
           "network/crosstraffic:0",
           // A send takes its rank 0.2 us, and a poll 0.1 us.
           "smpi/os:0:2e-7:0",
           "smpi/ois:0:2e-7:0",
           "smpi/test:1e-7",
           "smpi/iprobe:1e-7",
           "smpi/grow-injected-times:no",
           // Events this close count as one, which keeps large simulations short.
           "surf/precision:1e-8",
           "smpi/bcast:binomial_tree",
           "smpi/allreduce:rdb",
           "smpi/allgather:bruck",
           "smpi/alltoall:bruck",
       }) {
    s4u::Engine::set_config(setting);
  }

  std::vector<s4u::Host*> nodes;
  auto const add_node = [&](s4u::NetZone* zone, std::vector<unsigned long> const&,
                            unsigned long id) {
    nodes.push_back(zone->create_host("node" + std::to_string(id), 1e9)->seal());
    return std::pair(nodes.back()->get_netpoint(),
                     static_cast<simgrid::kernel::routing::NetPoint*>(nullptr));
  };
  // A leaf has as many links up, one to each spine, as it has nodes.
  s4u::FatTreeParams const shape(2, {nodes_per_leaf, leaves}, {1, nodes_per_leaf}, {1, 1});
  double const bytes_per_second = 12.5e9;
  double const seconds_per_link = 0.5e-6;
  s4u::create_fatTree_zone("fat tree", nullptr, shape, s4u::ClusterCallbacks(add_node),
                           bytes_per_second, seconds_per_link,
                           s4u::Link::SharingPolicy::SPLITDUPLEX)
      ->seal();
  return nodes;
}

}  // namespace Simulated
