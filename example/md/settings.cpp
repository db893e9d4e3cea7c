// SPDX-License-Identifier: BSD-3-Clause
#include "settings.hpp"

#include <getopt.h>

#include <charconv>
#include <cstring>

namespace Md {

char const* const usage = R"(Usage: [mpiexec -n RANKS] md [OPTION]...
Runs Lennard-Jones atoms in a periodic box, at constant energy. By default it melts an fcc crystal.

  --data FILE        start from a LAMMPS data file of atom style atomic, and not from a crystal
  --cells N          lattice cells along each side, with 4 atoms in each (20)
  --density X        atoms for each unit of volume (0.8442)
  --temperature X    at the start (1.44; with --data, that of its velocities)
  --droplet RADIUS   fill only a ball in the middle of the box
  --seed N           of the velocities (87287)
  --cutoff X         of the force (2.5)
  --skin X           how much further the neighbour lists reach (0.3)
  --timestep X       (0.005)
  --steps N          (100)
  --rebuild-every N  steps between neighbour lists (20)
  --report-every N   steps between lines of progress, and frames of the dump (20)
  --half             list each pair once, and send the forces on ghosts back
  --order-by-id      order neighbours by ID, for the same bits on any number of ranks
  --dump FILE        write the atoms in LAMMPS's text format, which OVITO reads
  --timers           wait after each phase, and print the time of each
  --help             print this

KOKKOS_NUM_THREADS and KOKKOS_DEVICE_ID choose the threads and the GPU.
)";

namespace {

constexpr option options[] = {{"cells", required_argument, nullptr, 'c'},
                              {"density", required_argument, nullptr, 'd'},
                              {"temperature", required_argument, nullptr, 'T'},
                              {"droplet", required_argument, nullptr, 'D'},
                              {"seed", required_argument, nullptr, 'S'},
                              {"cutoff", required_argument, nullptr, 'C'},
                              {"skin", required_argument, nullptr, 's'},
                              {"timestep", required_argument, nullptr, 't'},
                              {"steps", required_argument, nullptr, 'n'},
                              {"rebuild-every", required_argument, nullptr, 'b'},
                              {"report-every", required_argument, nullptr, 'r'},
                              {"data", required_argument, nullptr, 'f'},
                              {"timers", no_argument, nullptr, 'p'},
                              {"half", no_argument, nullptr, 'H'},
                              {"order-by-id", no_argument, nullptr, 'i'},
                              {"dump", required_argument, nullptr, 'o'},
                              {"help", no_argument, nullptr, 'h'},
                              {}};

/// Reads the value of the option that `getopt_long` has just found.
template <class T>
void read(option const& found, T& value, T lowest, T highest) {
  char const* const end = optarg + std::strlen(optarg);
  auto const [stop, error] = std::from_chars(optarg, end, value);
  if (error == std::errc() && stop == end && value >= lowest && value <= highest) return;
  throw BadInput("--", found.name, " needs a ", std::is_integral_v<T> ? "whole " : "",
                 "number from ", lowest, " to ", highest, ", not '", optarg, "'");
}

}  // namespace

Settings parse_settings(int argc, char** argv) {
  constexpr int many = 1'000'000'000;
  Settings settings;
  int index = 0;
  bool shapes_a_crystal = false;
  for (int key = 0, at = 1; (key = getopt_long(argc, argv, "+:", options, &index)) != -1;
       at = optind) {
    option const& found = options[index];
    shapes_a_crystal = shapes_a_crystal || key == 'c' || key == 'd' || key == 'D';
    // clang-format off
    switch (key) {
      case 'c': read(found, settings.cells, 1, 10'000); break;
      case 'd': read(found, settings.density, 1e-6, 100.0); break;
      case 'T': read(found, settings.temperature.emplace(), 0.0, 1e6); break;
      case 'D': read(found, settings.droplet, 0.0, 1e6); break;
      case 'S': read(found, settings.seed, 0, many); break;
      case 'C': read(found, settings.cutoff, 0.1, 100.0); break;
      case 's': read(found, settings.skin, 0.0, 100.0); break;
      case 't': read(found, settings.timestep, 0.0, 1.0); break;
      case 'n': read(found, settings.steps, 0, many); break;
      case 'b': read(found, settings.rebuild_every, 1, many); break;
      case 'r': read(found, settings.report_every, 1, many); break;
      case 'f': settings.data = optarg; break;
      case 'p': settings.timers = true; break;
      case 'H': settings.half = true; break;
      case 'i': settings.order_by_id = true; break;
      case 'o': settings.dump = optarg; break;
      case 'h': settings.help = true; break;
      case ':': throw BadInput(argv[at], " needs a value");
      default: throw BadInput("'", argv[at], "' is not an option: see --help");
    }
    // clang-format on
  }
  if (optind < argc) throw BadInput("'", argv[optind], "' is not an option: see --help");
  if (settings.half && settings.order_by_id) throw BadInput("--order-by-id needs full lists");
  if (!settings.data.empty()) {
    if (shapes_a_crystal)
      throw BadInput("--data leaves no use for --cells, --density or --droplet");
    return settings;
  }
  if (settings.box_side() < settings.reach()) {
    throw BadInput("the box (", settings.box_side(), ") is smaller than the cutoff plus the skin (",
                   settings.reach(), "): raise --cells");
  }
  return settings;
}

}  // namespace Md
