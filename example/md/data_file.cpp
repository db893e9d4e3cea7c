// SPDX-License-Identifier: BSD-3-Clause
#include "data_file.hpp"

#include <map>
#include <set>
#include <unordered_map>

#include "lines.hpp"

namespace Md {
namespace {

struct DataFile {
  DataFile(std::string const& path, double cutoff_of_run) : line(path), cutoff(cutoff_of_run) {
    // The header's lines start with a number, and the sections with their names.
    for (; !line.words.empty() && std::isupper(int(line.words[0][0] & 0x7f)) == 0; line.next()) {
      read_header_line();
    }
    line.require(count >= 2, "the header must give at least 2 atoms");
    line.require(!masses.empty(), "the header lacks the number of atom types");
    line.require(!has_bounds || !has_edges,
                 "the header gives the box by its bounds and by its edges");
    if (has_edges) turn_box();
    for (int axis = 0; axis < 3; ++axis) {
      line.require(box.high[axis] > box.low[axis], "the box has no length along ", "xyz"[axis],
                   ", or is left-handed");
    }
    while (!line.words.empty()) read_section();
    line.require(!atoms.empty(), "the file has no section 'Atoms'");
  }

  void read_header_line() {
    std::string const bounds = line.text(2), edge = line.text(3);
    if (line.text(1) == "atoms") {
      count = line.number<int64_t>(0, 0, 1'000'000'000);
    } else if (line.text(1) == "atom types") {
      masses.assign(line.number<int>(0, 1, 10'000), 1);
    } else if (bounds == "xlo xhi" || bounds == "ylo yhi" || bounds == "zlo zhi") {
      box.low[bounds[0] - 'x'] = line.number<double>(0, -1e9, 1e9);
      box.high[bounds[0] - 'x'] = line.number<double>(1, -1e9, 1e9);
      has_bounds = true;
    } else if (edge == "xy xz yz") {
      box.tilt = line.vector(0);
      has_bounds = true;
    } else if (edge == "avec" || edge == "bvec" || edge == "cvec" || edge == "abc origin") {
      (edge == "abc origin" ? box.low : edges[edge[0] - 'a']) = line.vector(0);
      has_edges = true;
    } else {
      // Some programs write such lines as "0 bonds".
      std::string const text = line.text();
      bool is_none = false;
      for (char const* part : {"bond", "angle", "dihedral", "improper", "extra "}) {
        is_none = is_none || text.starts_with(std::string("0 ") + part);
      }
      line.require(is_none, "'", text, "' is no header line of atom style atomic");
    }
  }

  /// As LAMMPS does, this turns a box that is given by its edges about its corner, until the first
  /// edge lies along x and the second in the plane of x and y.
  void turn_box() {
    auto const unit = [](Vec3 const& u) { return 1 / std::sqrt(squared(u)) * u; };
    Vec3 const x = unit(edges[0]), y = unit(edges[1] - dot(edges[1], x) * x);
    axes = {
        x, y, {x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]}};
    Vec3 const a = turned(edges[0]), b = turned(edges[1]), c = turned(edges[2]);
    box.high = box.low + Vec3{a[0], b[1], c[2]};
    box.tilt = {b[0], c[0], c[1]};
    pivot = box.low;
  }

  Vec3 turned(Vec3 const& u) const { return {dot(axes[0], u), dot(axes[1], u), dot(axes[2], u)}; }

  void read_section() {
    std::string const name = line.text();
    auto const read = [&](int64_t lines, std::size_t words, std::size_t or_words, auto const& one) {
      line.require(sections.insert(name).second, "a second section '", name, "'");
      for (int64_t k = 0; line.next(), k < lines; ++k) {
        line.require(!line.words.empty(), "the file ends after ", k, " of the ", lines,
                     " lines of '", name, "'");
        line.require(line.words.size() == words || line.words.size() == or_words, "line ", k + 1,
                     " of the ", lines, " in '", name, "' needs ", words, " values, not '",
                     line.text(), "'");
        one();
      }
    };
    auto const require_style = [&](std::string const& style) {
      std::string const given = line.comment.empty() ? style : line.comment[0];
      line.require(given == style || given == style + "/kk" || given == style + "/omp" ||
                       given == style + "/opt" || given == style + "/gpu",
                   "the style is ", given, ", but only ", style, " is supported");
    };
    auto const types = int64_t(masses.size());
    if (name == "Atoms") {
      require_style("atomic");
      read(count, 5, 8, [&] { read_atom(); });
    } else if (name == "Velocities") {
      line.require(!atoms.empty(), "'Velocities' must come after 'Atoms'");
      read(count, 4, 4, [&] {
        auto const entry = place_of_id.extract(line.number<int64_t>(0));
        line.require(!entry.empty(), "no atom has the ID ", line.words[0],
                     ", or it has a velocity");
        atoms[entry.mapped()].v = turned(line.vector(1));
      });
    } else if (name == "Masses") {
      std::ranges::fill(masses, 0);
      read(types, 2, 2, [&] {
        line.require(masses[type(0)] == 0, "a second mass for type ", line.words[0]);
        masses[type(0)] = line.number<double>(1, 1e-30, 1e30);
      });
    } else if (name == "Atom Type Labels") {
      read(types, 2, 2, [&] {
        line.require(type_of_label.emplace(line.words[1], type(0)).second,
                     "a second type has the label ", line.words[1]);
      });
    } else {
      line.require(name == "Pair Coeffs" || name == "PairIJ Coeffs", "'", name,
                   "' is no section of atom style atomic, or the one before has too many lines");
      require_style("lj/cut");
      std::size_t const k = name == "Pair Coeffs" ? 1 : 2;
      read(k == 1 ? types : types * (types + 1) / 2, k + 2, k + 3, [&] {
        type(0), type(k - 1);
        line.require(line.number<double>(k) == 1 && line.number<double>(k + 1) == 1,
                     "only an epsilon and a sigma of 1 are supported");
        line.require(line.words.size() == k + 2 || line.number<double>(k + 2) == cutoff,
                     "this cutoff is not that of --cutoff, ", cutoff);
      });
    }
  }

  void read_atom() {
    auto const id = line.number<int64_t>(0, 1);
    line.require(place_of_id.emplace(id, atoms.size()).second, "a second atom has the ID ", id);
    // Image flags only count how often an atom has been wrapped.
    for (std::size_t k = 5; k < line.words.size(); ++k) line.number<int>(k);
    atoms.push_back({pivot + turned(line.vector(2) - pivot), {}, id, type(1)});
    line.require(squared(atoms.back().x - box.low) < 1e12 * squared(box.high - box.low),
                 "this atom is over a million boxes away");
  }

  int type(std::size_t k) const {
    auto const label = type_of_label.find(line.words[k]);
    if (label != type_of_label.end()) return label->second;
    return line.number<int>(k, 1, int(masses.size())) - 1;
  }

  Lines line;
  double cutoff;
  int64_t count = 0;
  bool has_bounds = false, has_edges = false;
  Upsweep::Box<3> box{.periodic = {true, true, true}};
  Kokkos::Array<Vec3, 3> edges{}, axes{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
  Vec3 pivot{};
  std::vector<double> masses;
  std::vector<Atom> atoms;
  std::set<std::string> sections;
  std::map<std::string, int> type_of_label;
  std::unordered_map<int64_t, std::size_t> place_of_id;
};

}  // namespace

System load_data_file(Process const& process, std::string const& path, double cutoff) {
  System system;
  std::vector<double> masses;
  Vector<Atom> all;
  process.on_first_rank([&] {
    DataFile const file(path, cutoff);
    system.box = file.box;
    masses = file.masses;
    all = to_device(file.atoms, "atoms of a data file");
  });
  MPI_Bcast(&system.box, sizeof system.box, MPI_BYTE, 0, process.ranks.comm());
  masses.resize(process.sum(int64_t(masses.size())));
  MPI_Bcast(masses.data(), int(masses.size()), MPI_DOUBLE, 0, process.ranks.comm());
  system.mass_of_type = to_device(masses, "masses");
  system.atoms.resize(int64_t(all.size()));
  Atoms const atoms = system.atoms;
  Kokkos::parallel_for(
      "place atoms", all.size(), KOKKOS_LAMBDA(int i) { atoms.set(i, all(i)); });
  return system;
}

}  // namespace Md
